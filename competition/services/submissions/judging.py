"""Scoring one submission. Before the reveal nothing here opens the test key."""

import logging

from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from competition import storage
from competition.models import Competition, Leaderboard, Submission, Team
from competition.services.files import folders
from competition.services.guards import notices
from competition.services.guards.storable import storable
from competition.services.queue import leases
from competition.services.submissions import bests, last_call
from holdout_client.output import for_terminal
from scoring.data.errors import InputError
from scoring.folder.split_folder import DamagedSplitError, SplitFolder
from scoring.metrics import Evaluation
from scoring.results import ladder
from scoring.results.ranking import published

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
        # One that has a digest is being scored again, and must not be refused for a doubt of a later release.
        predictions = folder.read_submission(
            path, accepted=bool(submission.digest), metrics=[competition.metric]
        )
    except DamagedSplitError:
        raise  # our fault, not the file's
    except InputError as error:
        with leases.finishing(submission, Submission.Status.INVALID, storable(for_terminal(error.message))):
            _unchoose(submission)
        log.info("submission %s is invalid", submission.pk)
        return
    # The API gives errors and notes too, so they are spelt as `holdout validate` spells them.
    notes = storable([for_terminal(note) for note in predictions.notes])
    notes += _repeat_notes(submission, predictions.digest)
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
            last_call.begin(competition)
    log.info("submission %s is scored", submission.pk)


def _unchoose(submission: Submission) -> None:
    """Free the place of a chosen final that turns out invalid when it is scored again, and tell its team."""
    if Submission.objects.filter(pk=submission.pk, chosen=True).update(chosen=False):
        submission.refresh_from_db()
        text = f"Submission {submission.pk} was scored again and found invalid, so it is no longer a final."
        notices.tell(submission.team, text)


def _repeat_notes(submission: Submission, digest: str) -> list[str]:
    """Note that the team has sent the same predictions before, in another file."""
    same = Submission.objects.filter(team=submission.team_id, digest=digest, late=False, pk__lt=submission.pk)
    earlier = same.order_by("pk").first()
    if earlier is None or submission.late:
        return []
    return [
        f"these are the same predictions as submission {earlier.pk}. If both become finals, one place is wasted"
    ]


def extras(competition: Competition, evaluation: Evaluation) -> dict[str, float | None]:
    return {name: published(evaluation.value(name)) for name in competition.extra_metrics}


def _step(submission: Submission, folder: SplitFolder) -> Evaluation | None:
    step = bests.ladder_step(submission.competition, submission)
    if step is None:
        return None
    return folder.evaluation(folder.read_submission(storage.local_path(step.file), accepted=True), "quiz")


def shown(competition: Competition, quiz: Evaluation, step: Evaluation | None) -> dict[str, object]:
    """All that the board keeps of an entry. On a Ladder, `step` is the team's entry that it must beat."""
    score: dict[str, object] = {"quiz_score": published(quiz.value(competition.metric))}
    if not competition.uses_ladder or competition.revealed_at:
        return score | {"quiz_extras": extras(competition, quiz)}
    if ladder.passes(quiz.losses(competition.metric), step.losses(competition.metric) if step else None):
        return score
    # Its score is never stored, so no page, ordering or export can let it out.
    return {"held_back": True}
