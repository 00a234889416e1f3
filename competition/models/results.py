"""Outcomes, stored as they were decided: progress prizes, the final board and the grade sheet."""

from django.db import models

from competition.models.accounts import User
from competition.models.competitions import Competition
from competition.models.leased import Submission
from competition.models.rosters import RosterRow
from competition.models.teams import Team


class ProgressPrize(models.Model):
    """Goes to the team that leads on quiz at a date."""

    competition = models.ForeignKey(Competition, models.CASCADE, related_name="progress_prizes")
    name = models.CharField(max_length=120)
    at = models.DateTimeField()

    decided_at = models.DateTimeField(null=True)
    # The winning entry, with its team's name and its score as they were then. None if nobody had a score.
    submission = models.ForeignKey(Submission, models.SET_NULL, null=True, related_name="+")
    winner = models.CharField(max_length=160, blank=True)
    score = models.FloatField(null=True)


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
    # The ranks that cannot be ruled out. Boards that were revealed before 0.4.0 have none.
    rank_low = models.PositiveIntegerField(null=True)
    rank_high = models.PositiveIntegerField(null=True)
    # Every metric and the curves, filled in after the reveal.
    report = models.JSONField(null=True)
    # When someone first opened the report, if it was not yet written. Such reports go first.
    report_asked_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["competition", "position"], name="one_row_a_position")]


class Grade(models.Model):
    """A row of the grade sheet: an entrant or absent student, as at the reveal. It outlives their account."""

    competition = models.ForeignKey(Competition, models.CASCADE, related_name="grades")
    user = models.ForeignKey(User, models.SET_NULL, null=True, related_name="grades")
    roster_row = models.ForeignKey(RosterRow, models.SET_NULL, null=True, related_name="+")
    username = models.CharField(max_length=150)
    full_name = models.CharField(max_length=150, blank=True)
    student_id = models.CharField(max_length=50, blank=True)
    email = models.CharField(max_length=254, blank=True)
    team = models.CharField(max_length=160)
    standing = models.CharField(max_length=12)
    submissions = models.PositiveIntegerField()
    quiz_rank = models.PositiveIntegerField(null=True)
    quiz_score = models.FloatField(null=True)
    final_rank = models.PositiveIntegerField(null=True)
    test_score = models.FloatField(null=True)
    # By a milestone's name: the test score and the rank of the team that they were then in.
    milestones = models.JSONField(default=dict)
