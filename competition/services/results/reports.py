"""After the reveal: each team's full report, and the test scores of the entries that were not finals."""

import logging
import time

from django.db import Error as DatabaseError

from competition import storage
from competition.models import Competition, Job, Standing, Submission, Team
from competition.services.files import folders
from competition.services.queue import leases
from scoring.data.progress import Progress
from scoring.folder.split_folder import DamagedSplitError, SplitFolder
from scoring.results.ranking import published

# This can take hours at the Prize's size, so it gives other jobs a turn.
_TURN_SECONDS = 20

log = logging.getLogger(__name__)


def run(job: Job, progress: Progress) -> None:
    competition = job.competition
    folder = folders.open_folder(competition.split.folder)
    end = time.monotonic() + _TURN_SECONDS
    scored = competition.submissions.filter(status=Submission.Status.SCORED, late=False)
    scored = scored.exclude(team__standing=Team.Standing.DISQUALIFIED)
    unreported = scored.filter(result__isnull=False, result__report__isnull=True).order_by("result__position")
    unscored = scored.filter(is_final=False, test_score=None).order_by("pk")
    left = [
        *unreported.values_list("pk", "file", "is_final"),
        *unscored.values_list("pk", "file", "is_final"),
    ]
    total = scored.count()
    lost: list[str] = []
    unreadable: list[str] = []
    for done, (pk, file, is_final) in enumerate(left):
        progress("Writing the teams' reports", 1 - (len(left) - done) / total)
        try:
            advanced = _write(competition, folder, pk, file, is_final)
        except (DamagedSplitError, DatabaseError):
            raise
        except Exception as error:
            # One team's file must not cost the others their reports. An outage puts the whole job off.
            storage.check()
            log.warning("submission %s has no report", pk, exc_info=error)
            (lost if isinstance(error, FileNotFoundError) else unreadable).append(str(pk))
            continue
        if advanced and time.monotonic() > end:
            raise leases.Later
    faults = [
        f"The files of these submissions {what}: {', '.join(numbers[:20])}."
        for what, numbers in (("are lost", lost), ("could not be read", unreadable))
        if numbers
    ]
    leases.finish(job, Job.Status.FAILED if faults else Job.Status.DONE, " ".join(faults))


def _write(competition: Competition, folder: SplitFolder, pk: int, file: str, is_final: bool) -> bool:
    """Store a final's report or another entry's test score, and say whether anything was stored."""
    test = folder.evaluation(folder.read_submission(storage.local_path(file), accepted=True), "test")
    if is_final:
        return Standing.objects.filter(submission=pk).update(report=test.report()) > 0
    score = published(test.value(competition.metric))
    return score is not None and Submission.objects.filter(pk=pk).update(test_score=score) > 0
