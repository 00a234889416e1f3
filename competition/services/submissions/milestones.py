"""Adding, moving and removing milestones, and reading their boards."""

from datetime import datetime

from django.db.models import QuerySet
from django.utils import timezone

from competition.models import Competition, FrozenTeam, Milestone
from competition.models.folding import fold
from competition.services.guards import access, audit, consequences, deadlines, names
from competition.services.guards.errors import AlreadyDone, Refusal, WrongState
from competition.services.guards.locking import locked
from competition.services.queue import news
from competition.services.submissions import boards

MOST = 50
# The grade sheet has `quiz_rank` and `final_rank`, and an extension names its deadline.
_RESERVED = ("quiz", "final", "close", "hand-ins")


def require_future(at: datetime) -> None:
    if not 1970 < at.year < 3000 or at <= timezone.now():
        raise Refusal("Choose a time in the future, before the year 3000.", field="at")


def _require_changeable(competition: Competition) -> None:
    if competition.reveal_started_at:
        raise WrongState("The reveal has started, so the milestones are fixed.")


def _require_time(competition: Competition, at: datetime) -> None:
    require_future(at)
    deadlines.require_by_the_close(competition, at)


def _tell(competition: Competition, actor: audit.Actor, action: str, detail: str) -> None:
    audit.record(competition, actor, action, detail)
    news.send(competition, "the milestones have changed", detail)


def add(competition: Competition, actor: audit.Actor, name: str, at: datetime) -> Milestone:
    """Add a deadline between now and the close."""
    name = names.clean(name, "A milestone's name")
    if fold(name) in _RESERVED:
        raise Refusal(f"Holdout uses the name {name} for something else. Choose another.", field="name")
    with locked(competition.pk) as competition:
        _require_changeable(competition)
        _require_time(competition, at)
        present = list(competition.milestones.all())
        if any((other.name, other.at) == (name, at) for other in present):
            raise AlreadyDone(f"{name} has been added already.")
        if any(fold(other.name) == fold(name) for other in present):
            raise Refusal(f"There is already a milestone called {name}.", field="name")
        if len(present) >= MOST:
            raise Refusal(f"A competition has at most {MOST} milestones.")
        _tell(competition, actor, "added a milestone", f"{name} is at {audit.format_time(competition, at)}.")
        return competition.milestones.create(name=name, at=at)


def read_again(competition: Competition, milestone: Milestone) -> Milestone:
    """Read a milestone under the lock, or refuse if it can no longer change."""
    _require_changeable(competition)
    return access.read_again(competition.milestones, milestone.pk, "That milestone has been removed.")


def move(milestone: Milestone, actor: audit.Actor, at: datetime) -> Milestone:
    """Give a milestone another time. One that has passed is opened again, and frozen afresh."""
    with locked(milestone.competition_id) as competition:
        milestone = read_again(competition, milestone)
        if milestone.at == at:
            raise AlreadyDone(f"{milestone.name} is at that time already.")
        _require_time(competition, at)
        before, after = (audit.format_time(competition, moment) for moment in (milestone.at, at))
        if milestone.is_frozen:
            consequences.warn(
                f"{milestone.name} has passed. Its board is dropped, and every team is frozen afresh at {after}."
            )
        milestone.teams.all().delete()
        milestone.extensions.filter(until__lte=at).delete()
        milestone.at, milestone.is_frozen, milestone.is_settled = at, False, False
        milestone.save()
        _tell(
            competition, actor, "moved a milestone", f"{milestone.name} has moved from {before} to {after}."
        )
        return milestone


def remove(milestone: Milestone, actor: audit.Actor) -> None:
    """Remove a milestone that has not passed."""
    with locked(milestone.competition_id) as competition:
        milestone = read_again(competition, milestone)
        if milestone.is_frozen:
            raise WrongState(f"{milestone.name} has passed, and its board is frozen.")
        _tell(competition, actor, "removed a milestone", f"{milestone.name} is no longer a milestone.")
        milestone.delete()


def board(competition: Competition, milestone: Milestone) -> QuerySet[FrozenTeam]:
    """Return a milestone's rows, best first: on test after the reveal, and else on quiz once it is settled."""
    place = "position" if competition.revealed_at else "quiz_position"
    rows = milestone.teams.exclude(**{place: None}).order_by(place)
    return rows if milestone.is_settled else rows.none()


def baseline_scores(milestone: Milestone, board: str) -> dict[str, float]:
    """Return the score of each named baseline that was there at a milestone."""
    column = "test_score" if board == boards.TEST else "quiz_score"
    rows = milestone.teams.filter(is_baseline=True).exclude(**{column: None}).order_by("pk")
    return dict(rows.values_list("name", column))
