"""The leaderboard. It takes the same number of queries however many teams there are."""

from django.core.paginator import Page
from django.http import HttpResponse
from django.views.decorators.gzip import gzip_page
from django_htmx.http import HttpResponseClientRefresh

from competition.models import Competition
from competition.services.guards.consequences import key_of
from competition.services.results import prizes
from competition.services.submissions import board_cache, boards
from competition.services.submissions.board_cache import kept_page
from competition.web.participant.board_rows import drawn_rows, rank_span
from competition.web.participant.result_charts import Record, best_over_time, quiz_against_test
from competition.web.responses import pages
from competition.web.responses.pages import PAGE_SIZE, CompetitionRequest, paginate
from scoring.results.ranking import loss

_records, _place = board_cache.kept(boards.records), board_cache.kept(boards.place)
_quiz_ranks = board_cache.kept(boards.quiz_ranks)
_baseline_scores = board_cache.kept(boards.baseline_scores)


@gzip_page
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
    search = pages.search_text(request)[:100]
    page, rows, pager = _read_board(request, board, search)
    mine = _place(competition, request.visit.team, board) if request.visit.team else None
    records = [] if final else _records(competition)
    version = _version(page, rows, mine, records)
    if version == seen_version:
        return HttpResponse(status=204)

    chart, leader, winner = "", None, None
    if records:
        chart = best_over_time(
            tuple(records), competition.zone, competition.metric, page.reference, page.target
        )
        leader = records[-1][1:]
    elif final:
        own = boards.page(competition, board=board, offset=mine.position, limit=1).rows if mine else []
        chart, winner = quiz_against_test(competition, next(iter(own), None)), prizes.winner(competition)
        leader = competition.standings.filter(rank=1).values_list("score", "team__name").first()
    extras = [] if competition.uses_ladder and not final else competition.extra_metrics
    template = "competition/parts/board" if seen_stage else "competition/leaderboard"
    return pages.render_page(
        request,
        template,
        page=page,
        final=final,
        rows=drawn_rows(request, rows, final=final, extras=extras, winner=winner),
        span=rank_span(rows),
        pager=pager,
        search=search,
        mine=mine,
        baselines=boards.progress(competition, mine.score, _baseline_scores(competition, board))
        if mine
        else [],
        my_page=mine and mine.position // PAGE_SIZE + 1,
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
    first = kept_page(competition, board=board, offset=0, limit=PAGE_SIZE)
    if search:
        found = boards.matching(competition, board, search)
        pager = paginate(request, range(found.count()))
        found = found[(pager.number - 1) * PAGE_SIZE : pager.number * PAGE_SIZE]
        ranks = _quiz_ranks(competition) if board == boards.QUIZ else None
        return first, boards.matched_rows(competition, found, first.reference, ranks), pager
    pager = paginate(request, range(first.total))
    page = kept_page(competition, board=board, offset=(pager.number - 1) * PAGE_SIZE, limit=PAGE_SIZE)
    return page, page.rows, pager


def _poll_seconds(page: boards.Page, search: str) -> int:
    if search:
        return 30  # no two readers share it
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


def _version(
    page: boards.Page, rows: list[boards.Row], mine: boards.Place | None, records: list[Record]
) -> str:
    """Return a digest of what the board shows, so that most polls are answered without drawing it."""
    shown = (
        (page.total, page.reference, page.target),
        [(row.rank, row.team, row.standing, row.score, row.entries) for row in rows],
        mine and (mine.rank, mine.score, mine.position // PAGE_SIZE),
        [record[1:] for record in records],
    )
    return key_of(map(ascii, shown))
