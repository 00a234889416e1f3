"""Reading the leaderboards. A page takes a fixed number of queries, however many teams there are."""

from dataclasses import dataclass, field
from datetime import datetime
from itertools import count
from typing import Any, NamedTuple

from django.db.models import Count, Q, QuerySet

from competition.models import Competition, Standing, Team
from competition.models.folding import fold
from competition.services.guards.errors import WrongState
from scoring.results import ranking

QUIZ = "quiz"
TEST = "test"

_SCORE_OF_A_TEAM = {QUIZ: "best__quiz_score", TEST: "result__score"}
# Where each field of a Row is read from: a Team for the quiz board, and a Standing for the final one.
_QUIZ_COLUMNS = {
    "team_id": "pk",
    "team": "name",
    "standing": "standing",
    "model": "model",
    "entries": "entries",
    "submission_id": "best",
    "submitted_at": "best__created_at",
    "score": "best__quiz_score",
    "extras": "best__quiz_extras",
}
_TEST_COLUMNS = {
    **{name: name for name in ("team_id", "submission_id", "rank", "score", "extras", "quiz_rank")},
    **{name: name for name in ("low", "high", "first_share", "tied_with_winner", "rank_low", "rank_high")},
    "team": "team__name",
    "standing": "team__standing",
    "model": "team__model",
    "entries": "team__entries",
    "submitted_at": "submission__created_at",
    "quiz_score": "submission__quiz_score",
}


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
    extras: dict[str, float | None] = field(hash=False)
    model: str = ""
    # On the final board only. `quiz_score` is that of the same submission.
    quiz_rank: int | None = None
    quiz_score: float | None = None
    low: float | None = None
    high: float | None = None
    first_share: float | None = None
    tied_with_winner: bool = False
    rank_low: int | None = None
    rank_high: int | None = None

    @property
    def baseline(self) -> bool:
        return self.standing == Team.Standing.REFERENCE

    @property
    def badge(self) -> str:
        """What the board calls a row that has no rank."""
        return "baseline" if self.model == Team.NAMED_BASELINE else self.standing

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


class Place(NamedTuple):
    """Where a team stands on a board."""

    team_id: int
    position: int  # among all rows, from 0
    rank: int | None
    score: float


def current_board(competition: Competition) -> str:
    return TEST if competition.revealed_at else QUIZ


def quiz_order(competition: Competition) -> QuerySet[Team]:
    """Return the teams on the quiz board, best first."""
    return competition.teams.filter(best_loss__isnull=False).order_by("best_loss", "best")


def reference_score(competition: Competition, board: str) -> float | None:
    team = competition.teams.filter(model=competition.posed_task.reference)
    if competition.reference_baseline_id:
        team = competition.teams.filter(pk=competition.reference_baseline_id)
    return team.values_list(_SCORE_OF_A_TEAM[board], flat=True).first()


def baseline_scores(competition: Competition, board: str) -> dict[str, float]:
    """Return the score of each named baseline that is on a board, the easiest to beat first."""
    named = competition.teams.filter(model=Team.NAMED_BASELINE).order_by("pk")
    scores = [row for row in named.values_list("name", _SCORE_OF_A_TEAM[board]) if row[1] is not None]
    return dict(sorted(scores, key=lambda row: -competition.loss(row[1])))


def beaten(competition: Competition, score: float | None, baselines: dict[str, float]) -> list[str]:
    """Name the baselines that a score beats. To equal one, in the published digits, is not to beat it."""
    return [name for name, bar in baselines.items() if competition.loss(score) < competition.loss(bar)]


def _target(competition: Competition, reference: float | None) -> float | None:
    if reference is None or competition.target_improvement is None:
        return None
    return ranking.target_score(
        reference, competition.target_improvement, competition.headline.higher_is_better
    )


def reaches_target(competition: Competition, score: float | None, board: str) -> bool:
    """Say whether a score on a board is as good as that board's target."""
    target = _target(competition, reference_score(competition, board))
    return target is not None and competition.loss(score) <= competition.loss(target)


def page(competition: Competition, *, board: str | None = None, offset: int = 0, limit: int = 50) -> Page:
    """Read some rows of a board, by default the current one."""
    board = board or current_board(competition)
    if board == TEST and not competition.revealed_at:
        raise WrongState("The test board does not exist until the reveal.")
    if board == TEST:
        total, found = competition.standings.count(), _test_rows(competition, offset, limit)
    else:
        total, found = quiz_order(competition).count(), _quiz_rows(competition, offset, limit)
    reference = reference_score(competition, board)
    rows = _as_rows(competition, found, reference)
    return Page(board, rows, total, offset, reference, _target(competition, reference))


def place(competition: Competition, team: Team, board: str) -> Place | None:
    """Return a team's place, if it has one."""
    if board == TEST:
        found = Standing.objects.filter(team=team).values_list("team", "position", "rank", "score")
        return next(map(Place._make, found), None)
    if team.best_loss is None or team.best_id is None:
        return None
    ahead = _ahead_of(competition, team.best_loss, team.best_id).aggregate(
        rows=Count("*"), ranked=Count("standing", filter=Q(standing=Team.Standing.RANKED))
    )
    # Turning a score into a loss changes at most its sign, so doing it again gives the score back.
    score = competition.loss(team.best_loss) + 0.0
    return Place(team.pk, ahead["rows"], ahead["ranked"] + 1 if team.is_ranked else None, score)


def matching(competition: Competition, board: str, text: str) -> QuerySet[Any]:
    """Return the rows of a board whose teams' names hold some text, in any case, for `matched_rows`."""
    if board == TEST:
        return competition.standings.filter(team__folded_name__contains=fold(text)).order_by("position")
    return quiz_order(competition).filter(folded_name__contains=fold(text))


def matched_rows(
    competition: Competition, found: QuerySet[Any], reference: float | None, ranks: dict[int, int] | None
) -> list[Row]:
    """Read a slice of `matching`. The quiz board's rows do not hold their `ranks`, as the final board's do."""
    rows = _read(found, _TEST_COLUMNS if ranks is None else _QUIZ_COLUMNS)
    if ranks is not None:
        for row in rows:
            row["rank"] = ranks.get(row["team_id"])
    return _as_rows(competition, rows, reference)


def _as_rows(competition: Competition, found: list[dict[str, Any]], reference: float | None) -> list[Row]:
    higher = competition.headline.higher_is_better
    return [Row(**row, improvement=ranking.improvement(row["score"], reference, higher)) for row in found]


def quiz_ranks(competition: Competition) -> dict[int, int]:
    """Return each ranked team's rank on quiz. The index alone has them."""
    teams = quiz_order(competition).filter(standing=Team.Standing.RANKED).values_list("pk", flat=True)
    return dict(zip(teams, count(1)))


def _ahead_of(competition: Competition, loss: float, submission_id: int) -> QuerySet[Team]:
    return competition.teams.filter(Q(best_loss__lt=loss) | Q(best_loss=loss, best__lt=submission_id))


def _read(rows: QuerySet[Any], columns: dict[str, str]) -> list[dict[str, Any]]:
    return [dict(zip(columns, values, strict=True)) for values in rows.values_list(*columns.values())]


def _quiz_rows(competition: Competition, offset: int, limit: int) -> list[dict[str, Any]]:
    # Picked from the index alone. In one plain query, every row that the offset skips would be joined too.
    wanted = quiz_order(competition).values("best")[offset : offset + limit]
    rows = _read(Team.objects.filter(best__in=wanted).order_by("best_loss", "best"), _QUIZ_COLUMNS)
    above = 0
    if offset and rows:
        ahead = _ahead_of(competition, competition.loss(rows[0]["score"]), rows[0]["submission_id"])
        above = ahead.filter(standing=Team.Standing.RANKED).count()
    ranks = count(above + 1)
    for row in rows:
        row["rank"] = next(ranks) if row["standing"] == Team.Standing.RANKED else None
    return rows


def _test_rows(competition: Competition, offset: int, limit: int) -> list[dict[str, Any]]:
    standings = competition.standings.filter(position__gte=offset, position__lt=offset + limit)
    return _read(standings.order_by("position"), _TEST_COLUMNS)


def records(competition: Competition) -> list[tuple[datetime, float, str]]:
    """Return the best quiz score over time: when it was sent, the score and the team."""
    rows = competition.submissions.filter(is_record=True).order_by("pk")
    found = rows.values_list("created_at", "quiz_score", "team__name")
    return [(at, score, team) for at, score, team in found if score is not None]


def progress(
    competition: Competition, score: float | None, baselines: dict[str, float]
) -> list[tuple[str, float, bool]]:
    """Return each baseline's name and score, and whether a team's score beats it."""
    passed = beaten(competition, score, baselines)
    return [(name, bar, name in passed) for name, bar in baselines.items()]
