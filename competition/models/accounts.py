"""People, their API tokens, and the attempts that rate limits count."""

from django.contrib.auth.models import AbstractUser
from django.db import models
from django.utils import timezone

from competition.models.folding import FoldedField


class User(AbstractUser):
    """An account. An administrator (`is_superuser`) is an organiser of every competition."""

    full_name = models.CharField(max_length=150, blank=True)
    student_id = models.CharField(max_length=50, blank=True)
    may_create = models.BooleanField("may create competitions", default=False)
    wants_news = models.BooleanField(default=True)
    folded_username = FoldedField(source="username")
    # Version 0.1.0 let `Émile` and `émile` both sign up. Such accounts are numbered; every other has 0.
    namesake_number = models.PositiveIntegerField(default=0, editable=False)
    # Reset links are signed with this count, so a new one ends those before it.
    reset_links_made = models.PositiveIntegerField(default=0, editable=False)

    class Meta:
        verbose_name = "user"
        verbose_name_plural = "users"
        constraints = [
            models.UniqueConstraint(fields=["folded_username", "namesake_number"], name="one_account_a_name")
        ]

    @property
    def can_create(self) -> bool:
        return self.is_superuser or self.may_create


class Token(models.Model):
    """An API token. Only its hash is kept."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=60)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(default=timezone.now)


class Attempt(models.Model):
    """One use of a rate limit. `key` is a hash of the limit's name and of whom it counts."""

    key = models.CharField(max_length=64)
    expires_at = models.DateTimeField()

    class Meta:
        indexes = [models.Index(fields=["key", "expires_at"], name="attempts_by_key")]
