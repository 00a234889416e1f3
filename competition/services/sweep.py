"""The sweep: every few seconds, make the queue agree with the database."""

from contextlib import suppress

from django.utils import timezone

from competition import celery
from competition.models import Competition, Job, Submission
from competition.services import audit, judging, leases, reveal, work
from competition.services.errors import Refusal

INTERVAL_SECONDS = 2


def sweep() -> None:
    """Take back lapsed leases, start reveals that are due, and wake workers for whatever waits."""
    leases.recover(Submission)
    leases.recover(Job)
    due = Competition.objects.filter(
        auto_reveal=True, closes_at__lte=timezone.now(), published_at__isnull=False, reveal_started_at=None
    )
    for competition in due:
        with suppress(Refusal):  # reopened or deleted meanwhile
            reveal.start(competition, audit.AUTOMATIC)
    if judging.waiting().exists():
        celery.wake(celery.SCORES)
    if work.waiting().exists():
        celery.wake(celery.JOBS)
