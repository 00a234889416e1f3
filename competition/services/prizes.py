"""The Netflix Prize's rules: the last call, progress prizes and the winner."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from django.utils import timezone

from competition.models import Competition, ProgressPrize, Standing, State, Submission, Team
from competition.services import audit, boards
from competition.services.errors import Refusal, WrongState
from competition.services.locking import locked
from scoring.ranking import loss


def _reaches(competition: Competition, score: float | None, board: str) -> bool:
    target = boards.target(competition, boards.reference_score(competition, board))
    higher = competition.headline.higher_is_better
    return score is not None and target is not None and loss(score, higher) <= loss(target, higher)


def begin_last_call(competition: Competition) -> None:
    """Begin the last call if a ranked team has reached the target. It never restarts, nor delays a deadline."""
    if not competition.last_call_days or competition.last_call_at or competition.state != State.OPEN:
        return
    # The leader, not just the newest score: the target is unknown until the reference has its score.
    leader = competition.submissions.filter(is_record=True).select_related("team").order_by("pk").last()
    if leader is None or not _reaches(competition, leader.quiz_score, boards.QUIZ):
        return
    competition.last_call_at = timezone.now()
    ends = competition.last_call_at + timedelta(days=competition.last_call_days)
    competition.closes_at = min(ends, competition.closes_at or ends)
    competition.save(update_fields=["last_call_at", "closes_at"])
    closes = audit.moment(competition, competition.closes_at)
    detail = f"{leader.team.name} reached the target on quiz. Submissions end at {closes}."
    audit.record(competition, audit.AUTOMATIC, "last call", detail)


def add_progress_prize(competition: Competition, actor: audit.Actor, name: str, at: datetime) -> None:
    if at <= timezone.now():
        raise Refusal("A progress prize needs a date in the future.", field="at")
    with locked(competition.pk) as competition:
        if competition.reveal_started_at:
            raise WrongState("The reveal has started.")
        ProgressPrize.objects.create(competition=competition, name=name, at=at)
        audit.record(
            competition, actor, "added progress prize", f"{name}, at {audit.moment(competition, at)}."
        )


def remove_progress_prize(prize: ProgressPrize, actor: audit.Actor) -> None:
    with locked(prize.competition_id) as competition:
        if prize.at <= timezone.now() or competition.revealed_at:
            raise WrongState("This prize has been decided.")
        prize.delete()
        audit.record(competition, actor, "removed progress prize", prize.name)


@dataclass(frozen=True)
class Award:
    prize: ProgressPrize
    # Its date or the reveal has come, and everything sent by then has been scored.
    decided: bool
    submission: Submission | None


def progress_awards(competition: Competition) -> list[Award]:
    """Each prize goes to the best quiz score sent before its date."""
    awards = []
    for prize in competition.progress_prizes.order_by("at"):
        in_time = competition.submissions.filter(created_at__lt=prize.at)
        due = prize.at <= timezone.now() or competition.revealed_at is not None
        decided = due and not in_time.filter(status__in=Submission.PENDING, late=False).exists()
        leader = (
            in_time.filter(is_record=True).select_related("team").order_by("pk").last() if decided else None
        )
        awards.append(Award(prize, decided, leader))
    return awards


def winner(competition: Competition) -> Team | None:
    """The first on the final board, unless the rules ask for a target that it missed on test."""
    first = Standing.objects.filter(competition=competition, rank=1).select_related("team").first()
    if first is None or (
        competition.winner_needs_target and not _reaches(competition, first.score, boards.TEST)
    ):
        return None
    return first.team
