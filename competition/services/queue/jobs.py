"""Asking for long work, and following it."""

import time
from contextlib import suppress

from django.db import OperationalError
from django.utils import timezone

from competition import celery
from competition.models import Competition, Job
from competition.services.queue import leases
from scoring.data.progress import Progress


def request(competition: Competition, kind: Job.Kind) -> None:
    """Queue a job, unless it is under way already. Call this under the competition's lock."""
    job, created = Job.objects.get_or_create(competition=competition, kind=kind)
    if not created and not job.is_pending:
        leases.restart(Job.objects.filter(pk=job.pk), stage="", share=0, created_at=timezone.now())
    celery.wake_on_commit(celery.JOBS)


def cancel(competition: Competition, *kinds: Job.Kind) -> None:
    """Forget jobs whose input has changed. A worker that is running one drops its result."""
    competition.jobs.filter(kind__in=kinds).delete()


def latest(competition: Competition, kind: Job.Kind) -> Job | None:
    return competition.jobs.filter(kind=kind).first()


def progress_for_pages(job: Job) -> Progress:
    """Return a function that stores a job's progress, and stops the job once it has been cancelled."""
    last = 0.0

    def report(stage: str, share: float) -> None:
        nonlocal last
        if time.monotonic() - last < 0.4:
            return
        last = time.monotonic()
        with suppress(OperationalError):
            if not leases.still_held(job).update(stage=stage[:100], share=share):
                raise leases.LeaseLost

    return report
