"""Reading the leaderboards. A page takes a fixed number of queries, however many teams there are."""

from dataclasses import dataclass, field
from datetime import datetime

from django.db.models import Q, QuerySet

from competition.models import Competition, Standing, Team
from competition.services.guards.errors import WrongState
from scoring.results import ranking
from scoring.tasks import TASKS

QUIZ = "quiz"
TEST = "test"


@dataclass(frozen=True)
class Row:
    rank: int | None  # None for a reference model or an organiser's team
    team_id: int
    team: str
    standing: str
    entries: int
    submission_id: int
    submitted_at: datetime
    score: float
    improvement: float | None
    extras: dict[str, float | None] = field(default_factory=dict)
    # On the final board only. `quiz_score` is that of the same submission.
    quiz_rank: int | None = None
    quiz_score: float | None = None
    low: float | None = None
    high: float | None = None
    first_share: float | None = None
    tied_with_winner: bool = False

    @property
    def baseline(self) -> bool:
        return self.standing == Team.Standing.REFERENCE

    @property
    def movement(self) -> int | None:
        """Places gained between the quiz board and the final one."""
        return self.quiz_rank - self.rank if self.rank and self.quiz_rank else None


@dataclass(frozen=True)
class Page:
    board: str
    rows: list[Row]
    total: int
    offset: int
    reference: float | None
    target: float | None


def current(competition: Competition) -> str:
    return TEST if competition.revealed_at else QUIZ


def quiz_order(competition: Competition) -> QuerySet[Team]:
    return competition.teams.filter(best_loss__isnull=False).order_by("best_loss", "best")


def reference_score(competition: Competition, board: str) -> float | None:
    team = competition.teams.filter(model=TASKS[competition.task].reference)
    return next(
        iter(team.values_list("result__score" if board == TEST else "best__quiz_score", flat=True)), None
    )


def target(competition: Competition, reference: float | None) -> float | None:
    if reference is None or competition.target_improvement is None:
        return None
    return ranking.target_score(
        reference, competition.target_improvement, competition.headline.higher_is_better
    )


def reaches_target(competition: Competition, score: float | None, board: str) -> bool:
    """Say whether a score on a board is as good as that board's target."""
    wanted = target(competition, reference_score(competition, board))
    higher = competition.headline.higher_is_better
    if score is None or wanted is None:
        return False
    return ranking.loss(score, higher) <= ranking.loss(wanted, higher)


def page(competition: Competition, *, board: str | None = None, offset: int = 0, limit: int = 50) -> Page:
    board = board or current(competition)
    if board == TEST and not competition.revealed_at:
        raise WrongState("The test board does not exist until the reveal.")
    reference = reference_score(competition, board)
    if board == TEST:
        total, rows = competition.standings.count(), _test_rows(competition, offset, limit, reference)
    else:
        total, rows = quiz_order(competition).count(), _quiz_rows(competition, offset, limit, reference)
    return Page(board, rows, total, offset, reference, target(competition, reference))


def _ahead_of(competition: Competition, loss: float, submission_id: int) -> QuerySet[Team]:
    return competition.teams.filter(Q(best_loss__lt=loss) | Q(best_loss=loss, best__lt=submission_id))


def _quiz_rows(competition: Competition, offset: int, limit: int, reference: float | None) -> list[Row]:
    higher = competition.headline.higher_is_better
    columns = ("pk", "name", "standing", "entries", "best", "best__created_at", "best__quiz_score")
    # Picked from the index alone. In one plain query, every row that the offset skips would be joined too.
    wanted = quiz_order(competition).values("best")[offset : offset + limit]
    teams = Team.objects.filter(best__in=wanted).order_by("best_loss", "best")
    found = list(teams.values_list(*columns, "best__quiz_extras"))
    rank = 0
    if offset and found:
        ahead = _ahead_of(competition, ranking.loss(found[0][6], higher), found[0][4])
        rank = ahead.filter(standing=Team.Standing.RANKED).count()
    rows = []
    for team_id, name, standing, entries, submission_id, at, score, extras in found:
        ranked = standing == Team.Standing.RANKED
        rank += ranked
        gain = ranking.improvement(score, reference, higher)
        rows.append(
            Row(
                rank if ranked else None,
                team_id,
                name,
                standing,
                entries,
                submission_id,
                at,
                score,
                gain,
                extras,
            )
        )
    return rows


def _test_rows(competition: Competition, offset: int, limit: int, reference: float | None) -> list[Row]:
    higher = competition.headline.higher_is_better
    own = ("rank", "score", "extras", "quiz_rank", "low", "high", "first_share", "tied_with_winner")
    joined = {
        "team_id": "team",
        "team": "team__name",
        "standing": "team__standing",
        "entries": "team__entries",
        "submission_id": "submission",
        "submitted_at": "submission__created_at",
        "quiz_score": "submission__quiz_score",
    }
    found = competition.standings.filter(position__gte=offset, position__lt=offset + limit).order_by(
        "position"
    )
    return [
        Row(
            **dict(zip((*own, *joined), values, strict=True)),
            improvement=ranking.improvement(values[1], reference, higher),
        )
        for values in found.values_list(*own, *joined.values())
    ]


def position(competition: Competition, team: Team, *, board: str | None = None) -> int | None:
    """How many rows stand above a team, so `page(offset=position, limit=1)` is its row. None if it has none."""
    if (board or current(competition)) == TEST:
        return Standing.objects.filter(team=team).values_list("position", flat=True).first()
    if team.best_loss is None or team.best_id is None:
        return None
    return _ahead_of(competition, team.best_loss, team.best_id).count()


def records(competition: Competition) -> list[tuple[datetime, float, str]]:
    """The best quiz score over time: when it was sent, the score and the team."""
    rows = competition.submissions.filter(is_record=True).order_by("pk")
    found = rows.values_list("created_at", "quiz_score", "team__name")
    return [(at, score, team) for at, score, team in found if score is not None]
