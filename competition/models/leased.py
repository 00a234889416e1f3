"""What workers do: submissions to score, and long jobs."""

from typing import ClassVar, Self

from django.db import models
from django.utils import timezone

from competition.models.accounts import User
from competition.models.competitions import Competition
from competition.models.teams import Team


class Leased(models.Model):
    """A row that one worker at a time holds, for as long as it keeps renewing its lease."""

    ACTIVE: ClassVar[str]

    status = models.CharField(max_length=10, default="queued")
    error = models.TextField(blank=True)
    # Rises with every claim. A worker may write its result only while the number is still its own.
    claims = models.PositiveIntegerField(default=0)
    lost_leases = models.PositiveSmallIntegerField(default=0)
    faults = models.PositiveSmallIntegerField(default=0)
    lease_until = models.DateTimeField(null=True)
    not_before = models.DateTimeField(null=True)
    created_at = models.DateTimeField(default=timezone.now)
    started_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        abstract = True

    @property
    def is_pending(self) -> bool:
        return self.status in ("queued", self.ACTIVE)


class SubmissionQuerySet(models.QuerySet["Submission"]):
    def pending(self) -> Self:
        return self.filter(status__in=Submission.PENDING)

    def failed(self) -> Self:
        return self.filter(status=Submission.Status.FAILED)

    def scored_in_time(self) -> Self:
        return self.filter(status=Submission.Status.SCORED, late=False)

    def latest_record(self) -> "Submission | None":
        """Return the best ranked entry among these, which is the last to have broken the record."""
        return self.filter(is_record=True).select_related("team").order_by("pk").last()


class Submission(Leased):
    """An upload. Within a competition, ids rise in the order in which uploads were accepted."""

    class Status(models.TextChoices):
        QUEUED = "queued"
        SCORING = "scoring"
        SCORED = "scored"
        INVALID = "invalid"  # the file's fault
        FAILED = "failed"  # ours

    ACTIVE = Status.SCORING
    PENDING = (Status.QUEUED, Status.SCORING)
    USES_QUOTA = (*PENDING, Status.SCORED)

    competition = models.ForeignKey(Competition, models.CASCADE, related_name="submissions")
    team = models.ForeignKey(Team, models.CASCADE, related_name="submissions")
    user = models.ForeignKey(User, models.SET_NULL, null=True, related_name="submissions")
    # Everyone in the team at the time. The charge follows them into any other team.
    charged = models.ManyToManyField(User, related_name="charged_submissions")
    message = models.CharField(max_length=500, blank=True)
    late = models.BooleanField(default=False)

    file = models.CharField(max_length=200)  # empty once it is found invalid, or archiving has dropped it
    file_name = models.CharField(max_length=200)
    size = models.BigIntegerField()
    sha256 = models.CharField(max_length=64)
    # The same for the same predictions, whatever the form of the file.
    digest = models.CharField(max_length=64, blank=True)
    notes = models.JSONField(default=list)
    # The claim under which its parsed predictions were stored, or 0. Versions up to 0.2.0 kept none.
    parsed_in_claim = models.PositiveIntegerField(default=0)
    predictions_sha256 = models.CharField(max_length=64, blank=True)

    # Only published values are stored: four decimals, and nothing for an entry that the Ladder held back.
    quiz_score = models.FloatField(null=True)
    quiz_extras = models.JSONField(default=dict)
    hints = models.JSONField(default=list)  # what is likely wrong, if the score is bad
    held_back = models.BooleanField(default=False)
    # It beat every earlier ranked entry.
    is_record = models.BooleanField(default=False)
    chosen = models.BooleanField(default=False)

    # Written by the reveal or after it.
    is_final = models.BooleanField(default=False)
    test_score = models.FloatField(null=True)

    objects = SubmissionQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["status", "competition"], name="submissions_by_status"),
            models.Index(fields=["competition", "digest", "team", "late"], name="submissions_by_digest"),
            models.Index(fields=["competition", "id"], name="records", condition=models.Q(is_record=True)),
        ]

    @property
    def predictions_file(self) -> str:
        """The stored name of its parsed predictions, if it has any. No two attempts share a name."""
        return f"{self.file}.{self.parsed_in_claim}.parsed" if self.parsed_in_claim else ""


class JobQuerySet(models.QuerySet["Job"]):
    def pending(self, kind: "Job.Kind") -> Self:
        return self.filter(kind=kind, status__in=Job.PENDING)


class Job(Leased):
    """Long work on a competition. It has a queue of its own, so that it never delays a score."""

    class Kind(models.TextChoices):
        PREVIEW = "preview"
        SPLIT = "split"
        REVEAL = "reveal"
        REPORTS = "reports"
        BUNDLE = "bundle"

    class Status(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        INVALID = "invalid"
        FAILED = "failed"

    ACTIVE = Status.RUNNING
    PENDING = (Status.QUEUED, Status.RUNNING)

    competition = models.ForeignKey(Competition, models.CASCADE, related_name="jobs")
    kind = models.CharField(max_length=10, choices=Kind)
    stage = models.CharField(max_length=100, blank=True)
    share = models.FloatField(default=0)

    objects = JobQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["competition", "kind"], name="one_job_of_a_kind")]
