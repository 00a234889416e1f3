"""A competition: its rules, its dates and its state."""

import math
import secrets
from datetime import datetime
from zoneinfo import ZoneInfo

from django.db import models
from django.utils import timezone

from competition.models.accounts import User
from scoring.data.schema import Schema
from scoring.metrics import Metric, parse_metric
from scoring.results import ranking
from scoring.tasks import task_of
from scoring.tasks.base import Task


def random_name() -> str:
    return secrets.token_hex(12)


class State(models.TextChoices):
    DRAFT = "draft"
    OPEN = "open"
    CLOSED = "closed"
    REVEALED = "revealed"


class Entry(models.TextChoices):
    PUBLIC = "public", "Anyone can join"
    LINK = "link", "Only people with the invitation link"
    APPROVAL = "approval", "An organiser approves each person"
    ROSTER = "roster", "Only people on the roster"
    DOMAIN = "domain", "Only people with a confirmed address in given domains"


class Leaderboard(models.TextChoices):
    PLAIN = "plain", "Plain: every quiz score is shown"
    LADDER = "ladder", "Ladder: only significant improvements are shown"


class Competition(models.Model):
    """A competition. Its state follows from the dates and the clock, so no scheduler can be late for it."""

    slug = models.SlugField(max_length=60, unique=True)
    title = models.CharField(max_length=120)
    description = models.TextField(blank=True, max_length=50_000)
    rules = models.TextField(blank=True, max_length=50_000)
    forum_url = models.URLField(blank=True, max_length=500, default="")
    organisers = models.ManyToManyField(User, related_name="organised", blank=True)
    former_organisers = models.ManyToManyField(User, related_name="+", blank=True)
    storage_key = models.CharField(max_length=24, default=random_name, unique=True)
    created_at = models.DateTimeField(default=timezone.now)

    # How entries are judged. Fixed on opening.
    task = models.CharField(max_length=20, default="rating")
    # The fields of Schema, if the split has columns of its own.
    schema = models.JSONField(null=True, blank=True)
    metric = models.TextField(default="rmse")
    extra_metrics = models.JSONField(default=list, blank=True)
    leaderboard = models.CharField(max_length=10, choices=Leaderboard, default=Leaderboard.PLAIN)
    max_finals = models.PositiveSmallIntegerField(default=2)
    salt = models.CharField(max_length=64, blank=True)
    commitment = models.CharField(max_length=64, blank=True)
    # The private key of its statements. One that opened under version 1 of the commitment has none.
    signing_key = models.CharField(max_length=64, blank=True, default="")

    # Who may enter, and how often. A limit of 0 is no limit.
    entry = models.CharField(max_length=10, choices=Entry, default=Entry.PUBLIC)
    invite_code = models.CharField(max_length=24, default=random_name, unique=True)
    mail_domains = models.CharField(max_length=500, blank=True, default="")  # with ", " between them
    requires_details = models.BooleanField(default=False)
    daily_limit = models.PositiveIntegerField(default=5)
    total_limit = models.PositiveIntegerField(default=0)
    max_team_size = models.PositiveSmallIntegerField(default=4)

    time_zone = models.CharField(max_length=64, default="UTC")
    opens_at = models.DateTimeField(null=True, blank=True)
    closes_at = models.DateTimeField(null=True, blank=True)
    merger_deadline = models.DateTimeField(null=True, blank=True)
    auto_reveal = models.BooleanField(default=False)

    # What a team's reports and code may take in all; 0 if none are taken. Without a date, they are due at the close.
    hand_in_megabytes = models.PositiveIntegerField(default=0)
    hand_ins_due_at = models.DateTimeField(null=True, blank=True)

    # The named baseline that improvements are measured against, in place of the task's reference model.
    reference_baseline = models.ForeignKey(
        "competition.Team", models.SET_NULL, null=True, blank=True, related_name="+"
    )
    # The Netflix Prize's rules. The target is a fraction: 0.1 asks for 10% over the reference.
    target_improvement = models.FloatField(null=True, blank=True)
    last_call_days = models.PositiveSmallIntegerField(null=True, blank=True)
    winner_needs_target = models.BooleanField(default=False)

    # What has happened.
    published_at = models.DateTimeField(null=True, blank=True)
    last_call_at = models.DateTimeField(null=True, blank=True)
    last_call_entry = models.ForeignKey(
        "competition.Submission", models.SET_NULL, null=True, blank=True, related_name="+"
    )
    deadline_without_call = models.DateTimeField(null=True, blank=True)
    reveal_started_at = models.DateTimeField(null=True, blank=True)
    revealed_at = models.DateTimeField(null=True, blank=True)
    archived_at = models.DateTimeField(null=True, blank=True)
    bundle = models.CharField(max_length=200, blank=True)
    bundle_size = models.BigIntegerField(default=0)
    # Drawn afresh by every act that may change a board, so that what was read under one mark can be kept.
    board_mark = models.CharField(max_length=24, default=random_name)

    def __str__(self) -> str:
        return self.slug

    @property
    def state(self) -> State:
        if self.revealed_at:
            return State.REVEALED
        if self.is_draft or self.is_upcoming:
            return State.DRAFT
        if self.reveal_started_at or (self.closes_at and self.closes_at <= timezone.now()):
            return State.CLOSED
        return State.OPEN

    @property
    def is_draft(self) -> bool:
        """Whether it is not yet committed to: only organisers see it, and it can be split again."""
        return self.published_at is None

    @property
    def is_upcoming(self) -> bool:
        """Whether it is published ahead of its opening time: people can join, but not download or submit."""
        return not self.is_draft and self.opens_at is not None and timezone.now() < self.opens_at

    @property
    def uses_ladder(self) -> bool:
        return self.leaderboard == Leaderboard.LADDER

    @property
    def posed_task(self) -> Task:
        """Its task, with any columns of its own."""
        schema = Schema.from_json(self.schema) if self.schema else None
        return task_of(self.task, schema, [self.metric, *self.extra_metrics])

    @property
    def reference_name(self) -> str:
        return self.reference_baseline.name if self.reference_baseline else self.posed_task.reference

    @property
    def headline(self) -> Metric:
        return parse_metric(self.metric)

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)

    @property
    def folder(self) -> str:
        """The name under which all of its files are stored."""
        return f"competitions/{self.storage_key}"

    def loss(self, score: float | None) -> float:
        """Turn a headline score into a number that is lower for a better one. No score is the worst."""
        return math.inf if score is None else ranking.loss(score, self.headline.higher_is_better)

    def distinct_by(self, digest: str) -> str | None:
        """Return what two automatic finals may not share, if the commitment has that rule."""
        return digest if self.signing_key and digest else None

    def new_file_name(self, kind: str) -> str:
        return f"{self.folder}/{kind}/{random_name()}"

    def set_deadline(self, at: datetime | None) -> None:
        """Set the organisers' own deadline, which is also the one that a withdrawn last call goes back to."""
        self.closes_at = self.deadline_without_call = at
