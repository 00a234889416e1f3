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

    def carry_on(stage: str, left: int, total: int) -> None:
        progress(stage, 1 - left / total)
        if time.monotonic() > end:
            raise leases.Later

    standings = list(
        competition.standings.filter(report__isnull=True).select_related("submission").order_by("pk")
    )
    total = competition.standings.count()
    for done, standing in enumerate(standings, 1):
        predictions = folder.read_submission(storage.local_path(standing.submission.file))
        Standing.objects.filter(pk=standing.pk).update(report=folder.report(predictions, "test"))
        carry_on("Writing the teams' reports", len(standings) - done, total)

    scored = competition.submissions.filter(status=Submission.Status.SCORED, late=False, is_final=False)
    scored = scored.exclude(team__standing=Team.Standing.DISQUALIFIED)
    others, total = list(scored.filter(test_score=None).values_list("pk", "file")), scored.count()
    for done, (pk, file) in enumerate(others, 1):
        test = folder.evaluation(folder.read_submission(storage.local_path(file)), "test")
        score = published(test.value(competition.metric))
        Submission.objects.filter(pk=pk).update(test_score=score)
        if score is not None:
            carry_on("Scoring the other submissions on the test set", len(others) - done, total)
    leases.finish(job, Job.Status.DONE)
