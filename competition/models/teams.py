"""Teams and the ways into them."""

from django.db import models
from django.utils import timezone

from competition.models.accounts import User
from competition.models.competitions import Competition
from competition.models.folding import FoldedField


class Team(models.Model):
    class Standing(models.TextChoices):
        RANKED = "ranked"
        UNRANKED = "unranked"  # it has, or has had, an organiser in it
        REFERENCE = "reference"
        DISQUALIFIED = "disqualified"

    NAMED_BASELINE = "(named)"

    competition = models.ForeignKey(Competition, models.CASCADE, related_name="teams")
    name = models.CharField(max_length=160)
    folded_name = FoldedField(source="name")
    standing = models.CharField(max_length=12, choices=Standing, default=Standing.RANKED)
    disqualified_for = models.CharField(max_length=500, blank=True)
    # It is unranked only because its last member went, so it is ranked again if one comes back.
    lost_rank_when_emptied = models.BooleanField(default=False)
    # The name of the reference model, for a team that is one; NAMED_BASELINE for one that an organiser uploaded.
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
        # Names that differ only in case are refused under the lock. A board that was revealed with two keeps them.
        constraints = [models.UniqueConstraint(fields=["competition", "name"], name="one_team_an_exact_name")]
        indexes = [
            models.Index(fields=["competition", "folded_name"], name="teams_by_name"),
            models.Index(fields=["competition", "best_loss", "best", "standing"], name="quiz_board"),
            models.Index(fields=["competition", "model"], name="reference_teams"),
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def is_ranked(self) -> bool:
        return self.standing == self.Standing.RANKED

    @property
    def is_disqualified(self) -> bool:
        return self.standing == self.Standing.DISQUALIFIED


class Membership(models.Model):
    """A person in a competition. Having one means having accepted the rules."""

    competition = models.ForeignKey(Competition, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    team = models.ForeignKey(Team, models.CASCADE, related_name="memberships")
    # The address of their row, if an import has dropped it. A later one that has it again ties it to them.
    dropped_address = models.CharField(max_length=254, blank=True, default="")
    joined_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["competition", "user"], name="one_team_a_person")]


class Invitation(models.Model):
    """An offer to merge the guest team into the host team. It lapses when the guest's members change."""

    host = models.ForeignKey(Team, models.CASCADE, related_name="invitations_sent")
    guest = models.ForeignKey(Team, models.CASCADE, related_name="invitations_received")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["host", "guest"], name="one_invitation_a_pair")]


class JoinRequest(models.Model):
    """A person who has accepted the rules and waits for an organiser's approval, or has been kept out."""

    competition = models.ForeignKey(Competition, models.CASCADE, related_name="join_requests")
    user = models.ForeignKey(User, models.CASCADE, related_name="join_requests")
    declined = models.BooleanField(default=False)
    # They had joined, and an organiser removed them. That holds under every kind of entry.
    removed = models.BooleanField(default=False)
    # The team to go back to. Cleared if it merges, as its new members never invited them.
    removed_from = models.ForeignKey(Team, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["competition", "user"], name="one_request_a_person")]
