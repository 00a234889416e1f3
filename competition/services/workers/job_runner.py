"""Running jobs: in a worker, or in a command that must return only when the job is done."""

import time
from collections.abc import Callable
from functools import partial

from django.db.models import F, Q, QuerySet

from competition import storage
from competition.models import Competition, Job, Submission
from competition.services.guards.errors import NotFound, Refusal
from competition.services.guards.storable import storable
from competition.services.queue import jobs, leases
from competition.services.results import bundles, reports, reveal
from competition.services.setup import drafts
from competition.services.setup.setting_labels import for_page
from competition.services.submissions import judging
from scoring.data.errors import InputError, StoredFileError
from scoring.data.progress import Progress, silent

TIME_LIMIT = 24 * 60 * 60
# Their files are removed when they stop, so another try would only fill the disk again.
_FILL_THE_DISK = (Job.Kind.SPLIT, Job.Kind.BUNDLE)
_DISK_FULL = "The server's disk is too full for this. Try again once its administrator has freed some space."

_HANDLERS: dict[str, Callable[[Job, Progress], None]] = {
    Job.Kind.PREVIEW: drafts.run_preview,
    Job.Kind.SPLIT: drafts.run_split,
    Job.Kind.REVEAL: reveal.run,
    Job.Kind.REPORTS: reports.run,
    Job.Kind.BUNDLE: bundles.run,
}


def waiting() -> QuerySet[Job]:
    """Return the jobs that can run now: reveals, and then those that have not had a turn."""
    jobs_in_turn = F("not_before").asc(nulls_first=True), "created_at"
    return (
        leases.ready(Job.objects.all()).alias(later=~Q(kind=Job.Kind.REVEAL)).order_by("later", *jobs_in_turn)
    )


def held_up_reveal() -> Job | None:
    """Return a reveal that would have to wait for a worker's other job, if there is one."""
    reveal = waiting().filter(kind=Job.Kind.REVEAL).first()
    return reveal if reveal and Job.objects.filter(status=Job.ACTIVE).exists() else None


def run_next(only: Job | None = None, progress: Progress = silent) -> bool:
    """Claim and run one job. False if there was none to take."""
    candidates = waiting().filter(pk=only.pk) if only else waiting()
    return leases.perform_next(candidates, partial(_run, progress=progress), time_limit=TIME_LIMIT)


def _run(job: Job, progress: Progress) -> None:
    to_pages = jobs.progress_for_pages(job)

    def to_both(stage: str, share: float) -> None:
        to_pages(stage, share)
        progress(stage, share)
        if job.kind in _FILL_THE_DISK:
            storage.require_space()

    try:
        _HANDLERS[job.kind](job, to_both)
    except Exception as error:
        if job.kind in _FILL_THE_DISK and storage.means_full(error):
            leases.finish(job, Job.Status.FAILED, _DISK_FULL)
        elif isinstance(error, InputError):
            if isinstance(error, StoredFileError):
                storage.check()  # an outage only puts the job off
            leases.finish(job, Job.Status.INVALID, storable(for_page(error.message)))
        else:
            raise


def finish_scoring(competition: Competition) -> None:
    """Return when the competition's queue is empty, doing whatever no worker does."""
    while competition.submissions.pending().exists():
        if not judging.score_next(competition):
            leases.recover(Submission)
            time.sleep(0.1)


def finish_job(competition: Competition, kind: Job.Kind, progress: Progress = silent) -> None:
    """Return when a requested job is done, running it here unless a worker has it."""
    while (job := jobs.latest(competition, kind)) and job.is_pending:
        if not run_next(job, progress):
            leases.recover(Job)
            progress(job.stage or "Waiting", job.share)
            time.sleep(0.1)
    if job is None:
        raise NotFound(f"The {kind} was cancelled.")
    if job.status != Job.Status.DONE:
        raise Refusal(f"The {kind} did not finish: {job.error}")
