"""After the reveal: each team's full report, and the test scores of the entries that were not finals."""

import time

from competition import storage
from competition.models import Job, Standing, Submission, Team
from competition.services import folders, leases
from scoring.progress import Progress
from scoring.ranking import published

# This can take hours at the Prize's size, so it gives other jobs a turn.
_TURN_SECONDS = 20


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
    total, lost = scored.count(), []
    for done, (pk, file, is_final) in enumerate(left):
        progress("Writing the teams' reports", 1 - (len(left) - done) / total)
        try:
            path = storage.local_path(file)
        except FileNotFoundError:
            storage.check()
            lost.append(str(pk))
            continue
        test = folder.evaluation(folder.read_submission(path), "test")
        if is_final:
            advanced = Standing.objects.filter(submission=pk).update(report=test.report())
        else:
            score = published(test.value(competition.metric))
            advanced = score is not None and Submission.objects.filter(pk=pk).update(test_score=score)
        if advanced and time.monotonic() > end:
            raise leases.Later
    if lost:
        leases.finish(
            job, Job.Status.FAILED, f"The files of these submissions are lost: {', '.join(lost[:20])}."
        )
    else:
        leases.finish(job, Job.Status.DONE)
