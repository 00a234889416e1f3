"""Finding and joining competitions, and reading what they publish."""

from collections.abc import Iterable
from typing import Annotated, Literal

from django.http import HttpRequest, HttpResponseBase
from ninja import Query, Router, Status

from competition.api.auth import TOKEN_OPTIONAL, caller, organised, visitor, with_board
from competition.api.schemas import (
    DOWNLOAD,
    REFUSALS,
    BoardOut,
    ClientOut,
    CompetitionOut,
    EventOut,
    FileOut,
    Joined,
    Me,
    SettingsIn,
    StatementsOut,
    TeamOut,
    answers,
)
from competition.http.client_wheel import wheel_url
from competition.http.sending import Packed, send_file, send_json
from competition.models import Competition, Event
from competition.services.entrants import admission
from competition.services.files import stored_splits
from competition.services.guards import access, audit, deadlines, notices
from competition.services.results import bundles
from competition.services.setup import rules
from competition.services.submissions import board_cache, boards, quota

router = Router()


def _with_data(request: HttpRequest, slug: str) -> access.Visit:
    visit = access.visit(slug, caller(request))
    visit.require_data()
    return visit


@router.get("/me", response=answers(Me))
def me(request: HttpRequest) -> Me:
    """The token's owner."""
    return Me(username=caller(request).username)


@router.get("/client", response=answers(ClientOut), auth=None)
def get_client(request: HttpRequest) -> ClientOut:
    """The light client for Python and the command line, of this server's version."""
    return ClientOut(wheel=wheel_url(request))


@router.get("/competitions", response=answers(list[CompetitionOut]), **TOKEN_OPTIONAL)
def list_competitions(request: HttpRequest) -> list[CompetitionOut]:
    """The listed competitions and your own, newest first."""
    return [CompetitionOut.of(competition) for competition in access.competitions(visitor(request))]


@router.get("/competitions/{slug}", response=answers(CompetitionOut), **TOKEN_OPTIONAL)
def get_competition(request: HttpRequest, slug: str, code: str = "") -> CompetitionOut:
    """A competition's rules and state. `code` is the last part of an invitation link."""
    return CompetitionOut.of(access.visit(slug, visitor(request), code=code).competition)


@router.patch("/competitions/{slug}", response=answers(CompetitionOut, *REFUSALS))
def change_settings(request: HttpRequest, slug: str, settings: SettingsIn) -> CompetitionOut:
    """For organisers: change texts, dates and limits."""
    changes = settings.model_dump(exclude_unset=True)
    return CompetitionOut.of(rules.change(organised(request, slug), caller(request), **changes))


@router.post("/competitions/{slug}/join", response=answers(Joined, 400, 403, 409) | {202: Joined})
def join(request: HttpRequest, slug: str, code: str = "") -> Status[Joined]:
    """Accept the rules and get a team of one. It can be repeated. `code` ends an invitation or personal link."""
    team = admission.join(access.visit(slug, caller(request), code=code), code=code)
    if team is None:
        return Status(202, Joined(status="awaiting approval", team=None))
    return Status(200, Joined(status="joined", team=team.name))


@router.get("/competitions/{slug}/team", response=answers(TeamOut, 403))
def get_team(request: HttpRequest, slug: str) -> TeamOut:
    """Your team, and the quota it has left."""
    visit = access.visit(slug, caller(request))
    team = visit.require_team()
    competition, best = visit.competition, team.best.quiz_score if team.best else None
    derived = {
        "baselines_beaten": boards.beaten(
            competition, best, boards.baseline_scores(competition, boards.QUIZ)
        ),
        "closes_at": deadlines.close_for(competition, team),
        "hand_ins_due_at": deadlines.hand_ins_for(competition, team),
        "members": [member.username for member in access.members(team)],
        "quota": quota.remaining(visit.competition, team),
        "notices": [notice.text for notice in notices.unread(visit.competition, caller(request))],
    }
    return TeamOut.from_row(team, derived)


@router.get("/competitions/{slug}/files", response=answers(list[FileOut], 403, 409))
def list_files(request: HttpRequest, slug: str) -> list[FileOut]:
    """The public files."""
    return [FileOut.of(file) for file in stored_splits.public_files(_with_data(request, slug).competition)]


@router.get("/competitions/{slug}/files/{name}", response=answers(None, 403, 409), openapi_extra=DOWNLOAD)
def get_file(request: HttpRequest, slug: str, name: str) -> HttpResponseBase:
    """A public file, or its compressed copy. Range and Accept-Encoding: gzip are honoured."""
    return send_file(request, stored_splits.public_file(_with_data(request, slug).competition, name))


@router.get("/competitions/{slug}/added-files", response=answers(list[FileOut], 403, 409))
def list_added_files(request: HttpRequest, slug: str) -> list[FileOut]:
    """The files that were added after the opening. They are outside the manifest and the commitment."""
    return [FileOut.of(file) for file in stored_splits.added_files(_with_data(request, slug).competition)]


@router.get(
    "/competitions/{slug}/added-files/{name}", response=answers(None, 403, 409), openapi_extra=DOWNLOAD
)
def get_added_file(request: HttpRequest, slug: str, name: str) -> HttpResponseBase:
    """A file that was added after the opening. Range is honoured."""
    return send_file(request, stored_splits.added_file(_with_data(request, slug).competition, name))


@router.get("/competitions/{slug}/leaderboard", response=answers(BoardOut, 403, 409), **TOKEN_OPTIONAL)
def get_leaderboard(
    request: HttpRequest,
    slug: str,
    board: Literal["quiz", "test"] | None = None,
    offset: Annotated[int, Query(ge=0, le=10**9)] = 0,
    limit: Annotated[int, Query(ge=1, le=10_000)] = 500,
) -> HttpResponseBase:
    """Each team's best quiz score or, after the reveal, the test score of its better final."""
    competition = with_board(request, slug).competition
    return send_json(request, _board_answer(competition, board, offset, limit))


@board_cache.kept
def _board_answer(competition: Competition, board: str | None, offset: int, limit: int) -> Packed:
    page = boards.page(competition, board=board, offset=offset, limit=limit)
    # Hundreds of readers poll this, and Pydantic's own encoder is several times faster than the default.
    return Packed.of(BoardOut.from_row(page, {"metric": competition.metric}).model_dump_json().encode())


@router.get("/competitions/{slug}/events", response=answers(list[EventOut], 403), **TOKEN_OPTIONAL)
def list_events(request: HttpRequest, slug: str) -> Iterable[Event]:
    """The audit log, latest first: the lines that affect entrants, or all of them for an organiser."""
    visit = with_board(request, slug)
    return audit.events(visit.competition, for_organiser=visit.is_organiser)


@router.get("/competitions/{slug}/statements", response=answers(StatementsOut, 403), **TOKEN_OPTIONAL)
def get_statements(request: HttpRequest, slug: str) -> StatementsOut:
    """The signed statements that concern everyone: the close, milestones, extensions, the reveal and restores."""
    return StatementsOut.of(with_board(request, slug).competition)


@router.get(
    "/competitions/{slug}/bundle",
    response=answers(None, 403),
    auth=None,
    openapi_extra=DOWNLOAD | TOKEN_OPTIONAL["openapi_extra"],
)
def get_bundle(request: HttpRequest, slug: str) -> HttpResponseBase:
    """The results bundle, once the organisers have published it after the reveal."""
    return send_file(request, bundles.download(with_board(request, slug).competition))


@router.post("/competitions/{slug}/bundle", response=answers(None, *REFUSALS, status=202))
def publish_bundle(request: HttpRequest, slug: str) -> Status[None]:
    """For organisers: publish the answers and the finals, after the reveal."""
    bundles.publish(organised(request, slug), caller(request))
    return Status(202, None)
