"""Finding and joining competitions, and reading what they publish."""

from typing import Annotated, Any, Literal

from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from ninja import Query, Router, Status

from competition.api import schemas
from competition.api.auth import TOKEN_OPTIONAL, caller, visitor
from competition.api.schemas import answers
from competition.http import sending
from competition.services.entrants import entry
from competition.services.files import folders
from competition.services.guards import access, audit, notices
from competition.services.results import bundles
from competition.services.submissions import boards, quota

router = Router()

_BYTES = {"*/*": {"schema": {"type": "string", "format": "binary"}}}
_DOWNLOAD: dict[str, Any] = {
    "responses": {
        200: {"description": "The file", "content": _BYTES},
        206: {"description": "The part named in the Range header", "content": _BYTES},
        416: {"description": "The range lies beyond the end of the file"},
    }
}


@router.get("/me", response=answers({200: schemas.Me}))
def me(request: HttpRequest) -> schemas.Me:
    """The token's owner."""
    return schemas.Me(username=caller(request).username)


@router.get("/competitions", response=answers({200: list[schemas.CompetitionOut]}), **TOKEN_OPTIONAL)
def list_competitions(request: HttpRequest) -> list[schemas.CompetitionOut]:
    """The listed competitions and your own, newest first."""
    return [schemas.CompetitionOut.of(found) for found in access.competitions(visitor(request))]


@router.get("/competitions/{slug}", response=answers({200: schemas.CompetitionOut}), **TOKEN_OPTIONAL)
def get_competition(request: HttpRequest, slug: str, code: str = "") -> schemas.CompetitionOut:
    """A competition's rules and state. `code` is the last part of an invitation link."""
    return schemas.CompetitionOut.of(access.visit(slug, visitor(request), code=code).competition)


@router.post(
    "/competitions/{slug}/join", response=answers({200: schemas.Joined, 202: schemas.Joined}, 403, 409)
)
def join(request: HttpRequest, slug: str, code: str = "") -> Status[schemas.Joined]:
    """Accept the rules and get a team of one. It can be repeated. `code` is the last part of an invitation link."""
    team = entry.join(access.visit(slug, caller(request), code=code))
    if team is None:
        return Status(202, schemas.Joined(status="awaiting approval", team=None))
    return Status(200, schemas.Joined(status="joined", team=team.name))


@router.get("/competitions/{slug}/team", response=answers({200: schemas.TeamOut}, 403))
def get_team(request: HttpRequest, slug: str) -> schemas.TeamOut:
    """Your team, and the quota it has left."""
    visit = access.visit(slug, caller(request))
    team = visit.require_team()
    return schemas.TeamOut(
        name=team.name,
        standing=team.standing,
        members=list(team.memberships.order_by("pk").values_list("user__username", flat=True)),
        quota=schemas.QuotaOut.model_validate(quota.of(visit.competition, team), from_attributes=True),
        notices=[notice.text for notice in notices.unread(visit.competition, caller(request))],
    )


@router.get("/competitions/{slug}/files", response=answers({200: list[schemas.FileOut]}, 403, 409))
def list_files(request: HttpRequest, slug: str) -> list[schemas.FileOut]:
    """The public files."""
    visit = access.visit(slug, caller(request))
    visit.require_data()
    return [
        schemas.FileOut(
            name=file.name,
            size=file.size,
            sha256=file.sha256,
            compressed_name=file.compressed.name if file.compressed else None,
            compressed_size=file.compressed.size if file.compressed else None,
        )
        for file in folders.public_files(visit.competition)
    ]


@router.get(
    "/competitions/{slug}/files/{name}", response=answers({200: None}, 403, 409), openapi_extra=_DOWNLOAD
)
def get_file(request: HttpRequest, slug: str, name: str) -> HttpResponseBase:
    """A public file, or its compressed copy. Range and Accept-Encoding: gzip are honoured."""
    visit = access.visit(slug, caller(request))
    visit.require_data()
    return sending.send(request, folders.public_file(visit.competition, name))


@router.get(
    "/competitions/{slug}/leaderboard", response=answers({200: schemas.BoardOut}, 403, 409), **TOKEN_OPTIONAL
)
def get_leaderboard(
    request: HttpRequest,
    slug: str,
    board: Literal["quiz", "test"] | None = None,
    offset: Annotated[int, Query(ge=0, le=10**9)] = 0,
    limit: Annotated[int, Query(ge=1, le=10_000)] = 500,
) -> HttpResponse:
    """Each team's best quiz score or, after the reveal, the test score of its better final."""
    visit = access.visit(slug, visitor(request))
    visit.require_board()
    page = boards.page(visit.competition, board=board, offset=offset, limit=limit)
    # Hundreds of readers poll this, and Pydantic's own encoder is several times faster than the default.
    return HttpResponse(schemas.BoardOut.of(visit.competition, page).model_dump_json(), "application/json")


@router.get(
    "/competitions/{slug}/events", response=answers({200: list[schemas.EventOut]}, 403), **TOKEN_OPTIONAL
)
def list_events(request: HttpRequest, slug: str) -> list[schemas.EventOut]:
    """The audit log, latest first: the lines that affect entrants, or all of them for an organiser."""
    visit = access.visit(slug, visitor(request))
    visit.require_board()
    lines = audit.events(visit.competition, for_organiser=visit.is_organiser)
    return [schemas.EventOut.model_validate(line, from_attributes=True) for line in lines]


@router.get(
    "/competitions/{slug}/bundle",
    response=answers({200: None}, 403),
    auth=None,
    openapi_extra=_DOWNLOAD | TOKEN_OPTIONAL["openapi_extra"],
)
def get_bundle(request: HttpRequest, slug: str) -> HttpResponseBase:
    """The results bundle, once the organisers have published it after the reveal."""
    visit = access.visit(slug, visitor(request))
    visit.require_board()
    return sending.send(request, bundles.download(visit.competition))
