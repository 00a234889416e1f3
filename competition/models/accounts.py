"""People and their API tokens."""

from django.contrib.auth.models import AbstractUser
from django.db import models
from django.utils import timezone


class User(AbstractUser):
    """An account. An administrator (`is_superuser`) is an organiser of every competition."""

    full_name = models.CharField(max_length=150, blank=True)
    student_id = models.CharField(max_length=50, blank=True)
    may_create = models.BooleanField("may create competitions", default=False)

    @property
    def can_create(self) -> bool:
        return self.is_superuser or self.may_create


class Token(models.Model):
    """An API token. Only its hash is kept."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=60)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(default=timezone.now)
