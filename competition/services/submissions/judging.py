"""Scoring one submission. Before the reveal nothing here opens the test key.

An upload has no settings, so its errors and notes name none, and read alike on a page and in the API.
"""

import logging
from typing import Any

from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from competition import storage
from competition.models import Competition, Leaderboard, Submission, Team
from competition.services.files import parsed_predictions, stored_splits, uploads
from competition.services.guards import notices
from competition.services.guards.storable import storable
from competition.services.queue import leases
from competition.services.submissions import best_entries, copies, last_call
from scoring.data.errors import InputError, StoredFileError
from scoring.folder.split_folder import Predictions, SplitFolder
from scoring.metrics import Evaluation
from scoring.results import hints, ladder
from scoring.results.ranking import published_score

TIME_LIMIT = 15 * 60

log = logging.getLogger(__name__)


def waiting() -> QuerySet[Submission]:
    """Return what can be scored now, fairest first. On a Ladder a team's entries go strictly one after another.

    Elsewhere an entry that may have killed its worker goes after the team's others.
    """
    earlier = Submission.objects.pending().filter(team=OuterRef("team"), pk__lt=OuterRef("pk"))
    return (
        leases.ready(Submission.objects.all())
        .filter(Q(competition__leaderboard=Leaderboard.PLAIN) | ~Exists(earlier))
        .order_by(F("team__served_at").asc(nulls_first=True), "lost_leases", "pk")
    )


def score_next(competition: Competition | None = None) -> bool:
    """Claim and score one submission. False if there was none to take."""
    candidates = waiting().filter(competition=competition) if competition else waiting()
    return leases.perform_next(candidates, score, time_limit=TIME_LIMIT)


def score(submission: Submission) -> None:
    """Score a submission that this worker has claimed."""
    Team.objects.filter(pk=submission.team_id).update(served_at=timezone.now())
    folder = stored_splits.open_folder(submission.competition.split.folder)
    try:
        predictions, result = _read(folder, submission)
    except StoredFileError:
        raise  # our fault, not the file's
    except InputError as error:
        # Blame the sender only for the bytes that were sent.
        uploads.verified_path(submission.file, submission.sha256, f"submission {submission.pk} has changed")
        with leases.finishing(submission, Submission.Status.INVALID, storable(str(error))):
            _unchoose(submission)
            if not submission.digest:  # it has never had a score, and its receipt is all that is needed of it
                Submission.objects.filter(pk=submission.pk).update(file="")
                storage.discard_on_commit(submission.file)
        log.info("submission %s is invalid", submission.pk)
        return
    result |= _scores(folder, submission, predictions)
    if not submission.team.model:
        result["hints"] = _hints(folder, submission.competition, predictions, result.get("quiz_score"))
    is_new = not submission.digest and not submission.late
    sketch = copies.sketch_of(submission.competition, predictions) if is_new else None
    with leases.finishing(submission, Submission.Status.SCORED) as competition:
        Submission.objects.filter(pk=submission.pk).update(**result)
        vars(submission).update(result)
        submission.team = Team.objects.get(submissions=submission.pk)  # which may have merged meanwhile
        if is_new:
            copies.notice(competition, submission, sketch)
        if not submission.late:
            best_entries.enter(competition, submission)
            last_call.begin(competition)
    log.info("submission %s is scored", submission.pk)
    if not submission.predictions_file:
        parsed_predictions.store(submission, predictions)


def _read(folder: SplitFolder, submission: Submission) -> tuple[Predictions, dict[str, object]]:
    """Return the predictions, and the fields that describe the file if it has never been scored."""
    if submission.digest:
        return parsed_predictions.load(folder, submission), {}
    path = storage.local_path(submission.file)
    predictions = folder.read_submission(path, metrics=[submission.competition.metric])
    notes = predictions.notes + _repeat_notes(submission, predictions.digest)
    return predictions, {"digest": predictions.digest, "notes": storable(notes)}


def _scores(folder: SplitFolder, submission: Submission, predictions: Predictions) -> dict[str, object]:
    competition, quiz = submission.competition, folder.evaluation(predictions, "quiz")
    if submission.late:
        test_score = published_score(folder.evaluation(predictions, "test").value(competition.metric))
        return board_fields(competition, quiz, None) | {"test_score": test_score}
    if competition.uses_ladder and (step := best_entries.ladder_step(submission)):
        return board_fields(
            competition, quiz, folder.evaluation(parsed_predictions.load(folder, step), "quiz")
        )
    return board_fields(competition, quiz, None)


def _hints(folder: SplitFolder, competition: Competition, predictions: Predictions, shown: Any) -> list[str]:
    models = dict(competition.teams.exclude(model="").values_list("model", "best__quiz_score"))
    floor = models.get("mean" if folder.task.predicts_values else "random")
    scores = hints.Shown(shown, models.get(folder.task.reference), floor)
    return hints.hints(folder, predictions, competition.headline, scores)


def _unchoose(submission: Submission) -> None:
    """Free the place of a chosen final that turns out invalid when it is scored again, and tell its team."""
    if Submission.objects.filter(pk=submission.pk, chosen=True).update(chosen=False):
        submission.refresh_from_db()
        text = f"Submission {submission.pk} was scored again and found invalid, so it is no longer a final."
        notices.tell(submission.team, text)


def _repeat_notes(submission: Submission, digest: str) -> list[str]:
    """Note that the team has sent the same predictions before, in another file."""
    same = Submission.objects.filter(team=submission.team_id, digest=digest, late=False, pk__lt=submission.pk)
    earlier = min(same.values_list("pk", flat=True), default=None)
    if earlier is None or submission.late:
        return []
    effect = "If both become finals, one place is wasted"
    if submission.competition.distinct_by(digest):
        effect = "Unless you choose both, only one can become a final"
    return [f"these are the same predictions as submission {earlier}. {effect}"]


def extras(competition: Competition, evaluation: Evaluation) -> dict[str, float | None]:
    """Return the published value of each extra column."""
    return {name: published_score(evaluation.value(name)) for name in competition.extra_metrics}


def board_fields(competition: Competition, quiz: Evaluation, step: Evaluation | None) -> dict[str, object]:
    """Return all that the board keeps of an entry. On a Ladder, `step` is the team's entry that it must beat."""
    score: dict[str, object] = {"quiz_score": published_score(quiz.value(competition.metric))}
    if not competition.uses_ladder or competition.revealed_at:
        return score | {"quiz_extras": extras(competition, quiz)}
    to_beat = step.losses(competition.metric) if step else None
    if ladder.passes(quiz.losses(competition.metric), to_beat):
        return score
    # Its score is never stored, so no page, ordering or export can let it out.
    return {"held_back": True}
