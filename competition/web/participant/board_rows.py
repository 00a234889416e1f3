"""Drawing the rows of a board. A row's HTML follows from what is passed for it alone, so it is drawn once."""

from functools import lru_cache
from typing import Any, NamedTuple

from django.template.loader import render_to_string

from competition.models import Team
from competition.services.submissions.boards import Row
from competition.web.responses.pages import CompetitionRequest


class _Bar(NamedTuple):
    """Places across a row's drawing, in per cent."""

    start: str
    width: str
    on_test: str
    on_quiz: str | None


def rank_span(rows: list[Row]) -> range | None:
    """Return the ranks that the drawings of some rows must cover, if the board has ranges of ranks."""
    ranks = [rank for row in rows for rank in (row.rank_low, row.rank_high) if rank]
    return range(min(ranks), max(ranks) + 1) if ranks else None


def _bar(row: Row, span: range) -> _Bar:
    assert row.rank and row.rank_low and row.rank_high

    def across(ranks: float) -> str:
        return f"{100 * ranks / len(span):.2f}%"

    on_quiz = across(row.quiz_rank - span.start + 0.5) if row.quiz_rank and row.quiz_rank in span else None
    width = across(row.rank_high - row.rank_low + 1)
    return _Bar(across(row.rank_low - span.start), width, across(row.rank - span.start + 0.5), on_quiz)


def drawn_rows(
    request: CompetitionRequest, rows: list[Row], *, final: bool, extras: list[str], winner: Team | None
) -> list[tuple[int, str]]:
    """Return each row's team and its HTML."""
    competition, own = request.competition, request.visit.team
    shared = {"slug": competition.slug, "final": final, "uses_ladder": competition.uses_ladder}
    span = rank_span(rows)
    return [
        (
            row.team_id,
            _draw(
                row=row,
                extras=tuple(map(row.extras.get, extras)),
                has_ranges=span is not None,
                bar=_bar(row, span) if span and row.rank_low else None,
                is_mine=own is not None and row.team_id == own.pk,
                is_winner=winner is not None and row.team_id == winner.pk,
                **shared,
            ),
        )
        for row in rows
    ]


@lru_cache(4096)
def _draw(**context: Any) -> str:
    return render_to_string("competition/parts/board_row.html", context)
