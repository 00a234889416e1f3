"""The leaderboard. It takes the same number of queries however many teams there are."""

from django.core.paginator import Page
from django.http import HttpResponse
from django_htmx.http import HttpResponseClientRefresh

from competition.models import Competition, Team
from competition.services.guards.consequences import key_of
from competition.services.results import prizes
from competition.services.submissions import boards
from competition.web.participant.result_charts import Record, best_over_time, quiz_against_test
from competition.web.responses import pages
from competition.web.responses.pages import PAGE_SIZE, CompetitionRequest, paginate
from scoring.results.ranking import loss


@pages.competition_view("GET")
def leaderboard(request: CompetitionRequest) -> HttpResponse:
    """Show the board. A poll says what it has seen, and gets the board alone, or nothing if that is the same."""
    request.visit.require_board()
    competition = request.competition
    seen_stage, _, seen_version = request.headers.get("X-Holdout-Seen", "").partition(" ")
    if seen_stage and seen_stage != _stage(competition):
        return HttpResponseClientRefresh()

    board = boards.QUIZ if request.GET.get("board") == boards.QUIZ else boards.current_board(competition)
    final = board == boards.TEST
    search = request.GET.get("q", "").strip()[:100]
    page, rows, pager = _read_board(request, board, search)
    mine, my_position = _my_row(request, page)
    records = [] if final else boards.records(competition)
    version = _version(page, [*rows, *filter(None, [mine])], records)
    if version == seen_version:
        return HttpResponse(status=204)

    chart, leader, winner = "", None, None
    if records:
        chart, leader = best_over_time(competition, records, page), records[-1][1:]
    elif final:
        chart, winner = quiz_against_test(competition, mine), prizes.winner(competition)
        leader = competition.standings.filter(rank=1).values_list("score", "team__name").first()
    extras = [] if competition.uses_ladder and not final else competition.extra_metrics
    template = "competition/parts/board" if seen_stage else "competition/leaderboard"
    return pages.render_page(
        request,
        template,
        page=page,
        final=final,
        rows=rows,
        pager=pager,
        search=search,
        mine=mine,
        baselines=boards.progress(competition, mine.score, boards.baseline_scores(competition, board))
        if mine
        else [],
        my_page=my_position // PAGE_SIZE + 1,
        leader=leader,
        winner=winner,
        target_before=_first_short_of_target(competition, page),
        extras=extras,
        chart=chart,
        poll_seconds=_poll_seconds(page, search),
        seen=f"{_stage(competition)} {version}",
    )


def _read_board(
    request: CompetitionRequest, board: str, search: str
) -> tuple[boards.Page, list[boards.Row], Page]:
    """Return what was read of the board, the rows to show, and their pager."""
    competition = request.competition
    entered = competition.standings if board == boards.TEST else boards.quiz_order(competition)
    total = entered.count()
    if search:
        # Matched here, not in SQL: a match needs its rank among all teams, and SQLite folds only ASCII.
        page = boards.page(competition, board=board, limit=total)
        pager = paginate(request, [row for row in page.rows if search.casefold() in row.team.casefold()])
        return page, list(pager), pager
    pager = paginate(request, range(total))
    page = boards.page(competition, board=board, offset=(pager.number - 1) * PAGE_SIZE, limit=PAGE_SIZE)
    return page, page.rows, pager


def _my_row(request: CompetitionRequest, page: boards.Page) -> tuple[boards.Row | None, int]:
    team = request.visit.team
    if team is None:
        return None, 0
    for position, row in enumerate(page.rows, page.offset):
        if row.team_id == team.pk:
            return row, position
    return find_team_row(request.competition, team, page.board)


def find_team_row(competition: Competition, team: Team, board: str) -> tuple[boards.Row | None, int]:
    """Return a team's row on a board, if it has one, and that row's position from 0."""
    position = boards.position(competition, team, board=board)
    if position is None:
        return None, 0
    rows = boards.page(competition, board=board, offset=position, limit=1).rows
    # Another team's score can land between the two reads.
    return next((row for row in rows if row.team_id == team.pk), None), position


def _poll_seconds(page: boards.Page, search: str) -> int:
    if search:
        return 30  # it reads the whole board
    return 5 if page.total <= 2 * PAGE_SIZE else 15  # a large board has many readers


def _first_short_of_target(competition: Competition, page: boards.Page) -> int | None:
    """Return the team above which the target's line is drawn, if the line falls on this page."""
    if page.target is None:
        return None
    higher = competition.headline.higher_is_better
    short = [row for row in page.rows if loss(row.score, higher) > loss(page.target, higher)]
    if not short or (page.offset and len(short) == len(page.rows)):
        return None
    return short[0].team_id


def _stage(competition: Competition) -> str:
    """Return a word that changes whenever more of the page does than the board."""
    return f"{competition.state}-{bool(competition.last_call_at)}-{bool(competition.reveal_started_at)}"


def _version(page: boards.Page, rows: list[boards.Row], records: list[Record]) -> str:
    """Return a digest of what the board shows, so that most polls are answered without drawing it."""
    shown = (
        (page.total, page.reference, page.target),
        [(row.rank, row.team, row.standing, row.score, row.entries) for row in rows],
        [record[1:] for record in records],
    )
    return key_of(map(ascii, shown))
