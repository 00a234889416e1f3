"""Scoring one submission. Before the reveal nothing here opens the test key."""

import logging

from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from competition import storage
from competition.models import Competition, Leaderboard, Submission, Team
from competition.services import bests, folders, leases, prizes
from scoring import ladder
from scoring.errors import InputError
from scoring.folder import DamagedSplitError, SplitFolder
from scoring.metrics import Evaluation
from scoring.ranking import published

TIME_LIMIT = 15 * 60

log = logging.getLogger(__name__)


def waiting() -> QuerySet[Submission]:
    """What can be scored now, fairest first. On a Ladder a team's entries go strictly one after another.

    Elsewhere an entry that may have killed its worker goes after the team's others.
    """
    earlier = Submission.objects.filter(
        team=OuterRef("team"), pk__lt=OuterRef("pk"), status__in=Submission.PENDING
    )
    return (
        leases.ready(Submission.objects.all())
        .filter(Q(competition__leaderboard=Leaderboard.PLAIN) | ~Exists(earlier))
        .order_by(F("team__served_at").asc(nulls_first=True), "lost_leases", "pk")
    )


def score_next(competition: Competition | None = None) -> bool:
    """Claim and score one submission. False if there was none to take."""
    candidates = waiting().filter(competition=competition) if competition else waiting()
    submission = leases.claim_first(candidates)
    if submission is None:
        return False
    leases.perform(submission, score, time_limit=TIME_LIMIT)
    return True


def score(submission: Submission) -> None:
    """Score a submission that this worker has claimed."""
    Team.objects.filter(pk=submission.team_id).update(served_at=timezone.now())
    competition = submission.competition
    folder = folders.open_folder(competition.split.folder)
    path = storage.local_path(submission.file)
    try:
        predictions = folder.read_submission(path)
    except DamagedSplitError:
        raise  # our fault, not the file's
    except InputError as error:
        with leases.finishing(submission, Submission.Status.INVALID, storable(str(error))):
            Submission.objects.filter(pk=submission.pk).update(chosen=False)
        log.info("submission %s is invalid", submission.pk)
        return
    notes = [storable(note) for note in predictions.notes]
    result: dict[str, object] = {"digest": predictions.digest, "notes": notes}
    step = _step(submission, folder) if competition.uses_ladder and not submission.late else None
    result |= shown(competition, folder.evaluation(predictions, "quiz"), step)
    if submission.late:
        test = folder.evaluation(predictions, "test")
        result["test_score"] = published(test.value(competition.metric))
    with leases.finishing(submission, Submission.Status.SCORED) as competition:
        Submission.objects.filter(pk=submission.pk).update(**result)
        submission.refresh_from_db()
        if not submission.late:
            bests.enter(competition, submission)
            prizes.begin_last_call(competition)
    log.info("submission %s is scored", submission.pk)


def storable(text: str) -> str:
    """Messages quote the file, and a database takes neither NUL nor half a surrogate pair."""
    return text.replace("\0", "\\0").encode(errors="backslashreplace").decode()


def extras(competition: Competition, evaluation: Evaluation) -> dict[str, float | None]:
    return {name: published(evaluation.value(name)) for name in competition.extra_metrics}


def _step(submission: Submission, folder: SplitFolder) -> Evaluation | None:
    step = bests.ladder_step(submission.competition, submission)
    return folder.evaluation(folder.read_submission(storage.local_path(step.file)), "quiz") if step else None


def shown(competition: Competition, quiz: Evaluation, step: Evaluation | None) -> dict[str, object]:
    """All that the board keeps of an entry. On a Ladder, `step` is the team's entry that it must beat."""
    score: dict[str, object] = {"quiz_score": published(quiz.value(competition.metric))}
    if not competition.uses_ladder or competition.revealed_at:
        return score | {"quiz_extras": extras(competition, quiz)}
    if ladder.passes(quiz.losses(competition.metric), step.losses(competition.metric) if step else None):
        return score
    # Its score is never stored, so no page, ordering or export can let it out.
    return {"held_back": True}
