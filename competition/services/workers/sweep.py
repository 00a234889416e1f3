"""The sweep: every few seconds, make the queue agree with the database."""

from contextlib import suppress

from django.utils import timezone

from competition import celery
from competition.models import Competition, Job, Submission
from competition.services.accounts import sent_forms
from competition.services.guards import chain, due_milestones, due_prizes
from competition.services.guards.errors import Refusal
from competition.services.guards.locking import locked
from competition.services.queue import leases
from competition.services.results import reveal
from competition.services.submissions import judging
from competition.services.workers import job_runner

INTERVAL_SECONDS = 2


def sweep() -> None:
    """Take back lapsed leases, do what is due for prizes, milestones, closes and reveals, and wake the workers."""
    leases.recover(Submission)
    leases.recover(Job)
    prizes = filter(due_prizes.is_ready, due_prizes.undecided().select_related("competition"))
    milestones = due_milestones.due().filter(competition__published_at__isnull=False)
    steps = filter(due_milestones.has_a_step_due, milestones.select_related("competition"))
    for competition_id in {
        *(prize.competition_id for prize in prizes),
        *(step.competition_id for step in steps),
        *chain.with_unsigned_close().values_list("pk", flat=True),
    }:
        with suppress(Refusal), locked(competition_id):
            pass  # taking the lock decides them
    due = Competition.objects.filter(
        auto_reveal=True, closes_at__lte=timezone.now(), published_at__isnull=False, reveal_started_at=None
    )
    for competition in due:
        with suppress(Refusal):  # deleted meanwhile
            reveal.start_if_due(competition)
    sent_forms.forget_old()
    if judging.waiting().exists():
        celery.wake(celery.SCORES)
    if job_runner.waiting().exists():
        celery.wake(celery.JOBS)
