"""Deadlines before the close, teams as they stood at each, and more time for one team."""

from typing import Self

from django.db import models

from competition.models.accounts import User
from competition.models.competitions import Competition
from competition.models.leased import Submission
from competition.models.teams import Team


class Milestone(models.Model):
    """An earlier deadline. It has a board of its own, whose test scores wait for the reveal."""

    competition = models.ForeignKey(Competition, models.CASCADE, related_name="milestones")
    name = models.CharField(max_length=60)
    at = models.DateTimeField()
    # Every team without more time has its FrozenTeam.
    is_frozen = models.BooleanField(default=False)
    # What they had sent is scored, and their finals and quiz ranks follow from it.
    is_settled = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["competition", "name"], name="one_milestone_a_name")]

    def __str__(self) -> str:
        return self.name


class FrozenTeamQuerySet(models.QuerySet["FrozenTeam"]):
    def of(self, competition: Competition) -> Self:
        return self.filter(milestone__competition=competition)

    def final_ids(self) -> set[int]:
        return {pk for finals in self.values_list("finals", flat=True) for pk in finals}


class FrozenTeam(models.Model):
    """A team as it stood at a milestone, whatever has become of it since."""

    milestone = models.ForeignKey(Milestone, models.CASCADE, related_name="teams")
    # The team that now holds its submissions: after a merge, the host.
    team = models.ForeignKey(Team, models.SET_NULL, null=True, related_name="frozen")
    name = models.CharField(max_length=160)
    standing = models.CharField(max_length=12, choices=Team.Standing)
    is_baseline = models.BooleanField(default=False)  # a named one
    members = models.ManyToManyField(User, related_name="frozen_teams")
    # The milestone's time, or the team's own.
    deadline = models.DateTimeField()
    # Ids of submissions: all that it had sent, and those that it had chosen.
    sent = models.JSONField(default=list)
    chosen = models.JSONField(default=list)

    # Written when the milestone is settled.
    finals = models.JSONField(default=list)
    quiz_score = models.FloatField(null=True)
    quiz_rank = models.PositiveIntegerField(null=True)
    quiz_position = models.PositiveIntegerField(null=True)

    # Written by the reveal. A position is the row's place on the board, from 0, unranked rows included.
    best_final = models.ForeignKey(Submission, models.SET_NULL, null=True, related_name="+")
    test_score = models.FloatField(null=True)
    rank = models.PositiveIntegerField(null=True)
    position = models.PositiveIntegerField(null=True)

    objects = FrozenTeamQuerySet.as_manager()


class Extension(models.Model):
    """More time for one team, at one deadline."""

    class Deadline(models.TextChoices):
        CLOSE = "close", "the close"
        HAND_INS = "hand-ins", "hand-ins"
        MILESTONE = "milestone"

    team = models.ForeignKey(Team, models.CASCADE, related_name="extensions")
    deadline = models.CharField(max_length=10, choices=Deadline)
    milestone = models.ForeignKey(Milestone, models.CASCADE, null=True, related_name="extensions")
    until = models.DateTimeField()

    @property
    def deadline_name(self) -> str:
        return self.milestone.name if self.milestone else self.get_deadline_display()
