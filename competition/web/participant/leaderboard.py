"""The leaderboard. It takes the same number of queries however many teams there are."""

import hashlib
from datetime import datetime

from django.core.paginator import Page, Paginator
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe
from django_htmx.http import HttpResponseClientRefresh

from competition.models import Competition
from competition.services.guards import access
from competition.services.results import prizes
from competition.services.submissions import boards
from competition.web.participant import plots
from competition.web.responses.context import PAGE_SIZE, show
from scoring.results.ranking import loss


@require_safe
def leaderboard(request: HttpRequest, slug: str) -> HttpResponse:
    visit = access.visit(slug, request.user)
    visit.require_board()
    competition = visit.competition
    seen_stage, _, seen_version = request.headers.get("X-Holdout-Seen", "").partition(" ")
    if seen_stage and seen_stage != _stage(competition):
        return HttpResponseClientRefresh()

    board = boards.QUIZ if request.GET.get("board") == boards.QUIZ else boards.current(competition)
    search = request.GET.get("q", "").strip()[:100]
    page, rows, pager = _rows(competition, board, search, request.GET.get("page"))
    mine, my_page = _my_row(visit, page)
    records = boards.records(competition) if board == boards.QUIZ else []
    version = _version(page, [*rows, *filter(None, [mine])], records)
    if version == seen_version:
        return HttpResponse(status=204)

    chart = ""
    if records:
        chart = plots.best_over_time(competition, records, page)
    elif board == boards.TEST and page.total:
        chart = plots.quiz_against_test(competition, mine)
    return show(
        request,
        visit,
        "parts/board" if seen_stage else "leaderboard",
        page=page,
        final=board == boards.TEST,
        rows=rows,
        pager=pager,
        search=search,
        mine=mine,
        my_page=my_page,
        leader=_leader(competition, board, records),
        winner=prizes.winner(competition) if board == boards.TEST else None,
        target_before=None if search else _first_short_of_target(competition, page),
        extras=[] if competition.uses_ladder and board == boards.QUIZ else competition.extra_metrics,
        chart=chart,
        # A large board has many readers, and a search reads all of it.
        poll_seconds=30 if search else 5 if page.total <= 2 * PAGE_SIZE else 15,
        seen=f"{_stage(competition)} {version}",
    )


def _rows(
    competition: Competition, board: str, search: str, number: str | None
) -> tuple[boards.Page, list[boards.Row], Page]:
    total = (competition.standings if board == boards.TEST else boards.quiz_order(competition)).count()
    if search:
        # Matched here, not in SQL: a match needs its rank among all teams, and SQLite folds only ASCII.
        page = boards.page(competition, board=board, limit=total)
        matches = [row for row in page.rows if search.casefold() in row.team.casefold()]
        found = Paginator(matches, PAGE_SIZE).get_page(number)
        return page, list(found), found
    pager = Paginator(range(total), PAGE_SIZE).get_page(number)
    page = boards.page(competition, board=board, offset=(pager.number - 1) * PAGE_SIZE, limit=PAGE_SIZE)
    return page, page.rows, pager


def _my_row(visit: access.Visit, page: boards.Page) -> tuple[boards.Row | None, int]:
    """The visitor's own row, and the number of the page that has it."""
    if visit.team is None:
        return None, 1
    for position, row in enumerate(page.rows, page.offset):
        if row.team_id == visit.team.pk:
            return row, position // PAGE_SIZE + 1
    found = boards.position(visit.competition, visit.team, board=page.board)
    if found is None:
        return None, 1
    rows = boards.page(visit.competition, board=page.board, offset=found, limit=1).rows
    # Another team's score can land between the two reads.
    return next((row for row in rows if row.team_id == visit.team.pk), None), found // PAGE_SIZE + 1


def _leader(
    competition: Competition, board: str, records: list[tuple[datetime, float, str]]
) -> tuple[float, str] | None:
    """The score and the name of the first ranked team."""
    if board == boards.TEST:
        return competition.standings.filter(rank=1).values_list("score", "team__name").first()
    return records[-1][1:] if records else None


def _first_short_of_target(competition: Competition, page: boards.Page) -> int | None:
    """The team above which the target's line is drawn, if the line falls on this page."""
    if page.target is None:
        return None
    higher = competition.headline.higher_is_better
    short = [row for row in page.rows if loss(row.score, higher) > loss(page.target, higher)]
    if not short or (page.offset and len(short) == len(page.rows)):
        return None
    return short[0].team_id


def _stage(competition: Competition) -> str:
    """When this changes, so does more of the page than the board."""
    marks = (competition.last_call_at, competition.reveal_started_at)
    return competition.state + "".join("+" if mark else "-" for mark in marks)


def _version(page: boards.Page, rows: list[boards.Row], records: list[tuple[datetime, float, str]]) -> str:
    """A digest of what the board shows, so that most polls are answered without drawing it."""
    shown = (
        (page.total, page.reference, page.target),
        [(row.rank, row.team, row.standing, row.score, row.entries) for row in rows],
        [record[1:] for record in records],
    )
    return hashlib.sha256(ascii(shown).encode()).hexdigest()[:16]
