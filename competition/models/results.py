"""The final board."""

from django.db import models

from competition.models.competitions import Competition
from competition.models.teams import Team
from competition.models.work import Submission


class Standing(models.Model):
    """A row of the final board. The reveal writes them all in one transaction."""

    competition = models.ForeignKey(Competition, models.CASCADE, related_name="standings")
    team = models.OneToOneField(Team, models.CASCADE, related_name="result")
    submission = models.OneToOneField(Submission, models.CASCADE, related_name="result")
    # The row's place on the board, from 0, unranked rows included.
    position = models.PositiveIntegerField()
    rank = models.PositiveIntegerField(null=True)
    quiz_rank = models.PositiveIntegerField(null=True)
    score = models.FloatField()
    extras = models.JSONField(default=dict)
    # The 95% interval, and what the paired bootstrap says of the first place.
    low = models.FloatField(null=True)
    high = models.FloatField(null=True)
    first_share = models.FloatField(null=True)
    tied_with_winner = models.BooleanField(default=False)
    # Every metric and the curves, filled in after the reveal.
    report = models.JSONField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["competition", "position"], name="one_row_a_position")]
