"""Teams' reports and code."""

from django.db import models
from django.utils import timezone

from competition.models.teams import Team


class HandIn(models.Model):
    """A file that a team has handed in. The server stores it, and never opens it."""

    team = models.ForeignKey(Team, models.CASCADE, related_name="hand_ins")
    name = models.CharField(max_length=200)
    file = models.CharField(max_length=200)
    size = models.BigIntegerField()
    sha256 = models.CharField(max_length=64)
    received_at = models.DateTimeField(default=timezone.now)
