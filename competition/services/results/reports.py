"""After the reveal: each team's full report, and the test scores of the entries that were not finals."""

import logging
import time
from collections import defaultdict

from django.db import Error as DatabaseError
from django.utils import timezone

from competition import storage
from competition.models import Job, Standing, Submission, Team
from competition.services.files import parsed_predictions, stored_splits
from competition.services.queue import leases
from scoring.data.progress import Progress
from scoring.folder.split_folder import DamagedSplitError, SplitFolder
from scoring.results.ranking import published_score

# This can take hours at the Prize's size, so it gives other jobs a turn.
_TURN_SECONDS = 20

log = logging.getLogger(__name__)


def ask_for(standing: Standing) -> None:
    """Put a report that someone is waiting for ahead of the others."""
    if standing.report is None and standing.report_asked_at is None:
        Standing.objects.filter(pk=standing.pk).update(report_asked_at=timezone.now())


def run(job: Job, progress: Progress) -> None:
    """Write what is still missing, for one turn. The job fails at the end if a submission's file was unusable."""
    competition = job.competition
    folder = stored_splits.open_folder(competition.split.folder)
    end = time.monotonic() + _TURN_SECONDS
    scored = competition.submissions.scored_in_time().exclude(team__standing=Team.Standing.DISQUALIFIED)
    scored = scored.exclude(file="")
    unreported = scored.filter(result__isnull=False, result__report__isnull=True).order_by("result__position")
    unscored = scored.filter(is_final=False, test_score=None).order_by("pk")
    left = dict.fromkeys([*unreported.values_list("pk", flat=True), *unscored.values_list("pk", flat=True)])
    total = scored.count()
    unusable = defaultdict(list)
    asked_for = unreported.filter(result__report_asked_at__isnull=False).order_by("result__report_asked_at")
    while left:
        progress("Writing the teams' reports", 1 - len(left) / total)
        pk = next((pk for pk in asked_for.values_list("pk", flat=True) if pk in left), next(iter(left)))
        del left[pk]
        try:
            advanced = _write(folder, competition.submissions.get(pk=pk))
        except (DamagedSplitError, DatabaseError):
            raise
        except Exception as error:
            # One team's file must not cost the others their reports. An outage puts the whole job off.
            storage.check()
            log.warning("submission %s has no report", pk, exc_info=error)
            fault = "are lost" if isinstance(error, FileNotFoundError) else "could not be read"
            unusable[fault].append(str(pk))
            continue
        if advanced and time.monotonic() > end:
            raise leases.NotYet
    lists = [f"{fault}: {', '.join(ids[:20])}." for fault, ids in sorted(unusable.items())]
    status = Job.Status.FAILED if unusable else Job.Status.DONE
    leases.finish(job, status, " ".join(f"The files of these submissions {each}" for each in lists))


def _write(folder: SplitFolder, row: Submission) -> bool:
    """Store a final's report or another entry's test score, and say whether anything was stored."""
    test = folder.evaluation(parsed_predictions.load(folder, row), "test")
    if row.is_final:
        return Standing.objects.filter(submission=row).update(report=test.report()) > 0
    score = published_score(test.value(row.competition.metric))
    return score is not None and Submission.objects.filter(pk=row.pk).update(test_score=score) > 0
