"""Teams and the ways into them."""

from django.db import models
from django.db.models.functions import Lower
from django.utils import timezone

from competition.models.accounts import User
from competition.models.competitions import Competition


class Team(models.Model):
    class Standing(models.TextChoices):
        RANKED = "ranked"
        UNRANKED = "unranked"  # it has, or has had, an organiser in it
        REFERENCE = "reference"
        DISQUALIFIED = "disqualified"

    competition = models.ForeignKey(Competition, models.CASCADE, related_name="teams")
    name = models.CharField(max_length=160)
    standing = models.CharField(max_length=12, choices=Standing, default=Standing.RANKED)
    disqualified_for = models.CharField(max_length=500, blank=True)
    # The name of the reference model, for a team that is one.
    model = models.CharField(max_length=20, blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    # The id of its latest submission when it last merged. On a Ladder, verdicts up to that one are final.
    merged_after = models.BigIntegerField(default=0)

    # The team's place on the quiz board, kept here so that a page of the board is one indexed read.
    best = models.ForeignKey("competition.Submission", models.SET_NULL, null=True, related_name="+")
    best_loss = models.FloatField(null=True)
    entries = models.PositiveIntegerField(default=0)
    # Workers serve the team that has waited longest for a turn, so that a flood delays only its sender.
    served_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(Lower("name"), "competition", name="one_team_a_name")]
        indexes = [
            models.Index(fields=["competition", "best_loss", "best", "standing"], name="quiz_board"),
            models.Index(fields=["competition", "model"], name="reference_teams"),
        ]

    def __str__(self) -> str:
        return self.name


class Membership(models.Model):
    """A person in a competition. Having one means having accepted the rules."""

    competition = models.ForeignKey(Competition, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    team = models.ForeignKey(Team, models.CASCADE, related_name="memberships")
    joined_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["competition", "user"], name="one_team_a_person")]


class Invitation(models.Model):
    """An offer to merge: the guest team would become part of the host team."""

    host = models.ForeignKey(Team, models.CASCADE, related_name="invitations_sent")
    guest = models.ForeignKey(Team, models.CASCADE, related_name="invitations_received")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["host", "guest"], name="one_invitation_a_pair")]


class JoinRequest(models.Model):
    """A person who has accepted the rules and waits for an organiser's approval."""

    competition = models.ForeignKey(Competition, models.CASCADE, related_name="join_requests")
    user = models.ForeignKey(User, models.CASCADE, related_name="join_requests")
    declined = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["competition", "user"], name="one_request_a_person")]
