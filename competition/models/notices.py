"""What people are told: announcements, notices and the audit log."""

from typing import Any, NoReturn

from django.db import models
from django.utils import timezone

from competition.models.accounts import User
from competition.models.competitions import Competition


class Announcement(models.Model):
    competition = models.ForeignKey(Competition, models.CASCADE, related_name="announcements")
    body = models.TextField(max_length=5000)
    created_at = models.DateTimeField(default=timezone.now)
    edited_at = models.DateTimeField(null=True)


class Notice(models.Model):
    """A line that tells one person what somebody else did to their team, until they dismiss it."""

    competition = models.ForeignKey(Competition, models.CASCADE, related_name="notices")
    user = models.ForeignKey(User, models.CASCADE, related_name="notices")
    text = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)


def _refuse_change() -> NoReturn:
    raise TypeError("the audit log is append-only")


class _AppendOnly(models.QuerySet["Event"]):
    def update(self, **fields: Any) -> NoReturn:
        _refuse_change()

    def delete(self) -> NoReturn:
        _refuse_change()


class Event(models.Model):
    """A line of the audit log. It goes only when its whole competition is deleted."""

    competition = models.ForeignKey(Competition, models.CASCADE, related_name="events")
    at = models.DateTimeField(default=timezone.now)
    # A name rather than a link, so that the line outlives the account.
    actor = models.CharField(max_length=150)
    action = models.CharField(max_length=30)
    detail = models.TextField(blank=True)
    affects_entrants = models.BooleanField(default=True)

    objects = _AppendOnly.as_manager()

    def save(self, *args: Any, **kwargs: Any) -> None:
        if not self._state.adding:
            _refuse_change()
        super().save(*args, **kwargs)

    def delete(self, *args: Any, **kwargs: Any) -> NoReturn:
        _refuse_change()
