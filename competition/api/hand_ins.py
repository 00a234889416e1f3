"""Teams' reports and code."""

from datetime import datetime

from django.http import HttpRequest, HttpResponseBase
from ninja import Router, Status

from competition.api.auth import caller, organised
from competition.api.schemas import DOWNLOAD, REFUSALS, Answer, answers, upload
from competition.http import receiving
from competition.http.sending import send_file, send_zip
from competition.models import HandIn
from competition.services.entrants import hand_ins
from competition.services.guards import access
from competition.services.results import team_files

router = Router()


class HandInOut(Answer):
    id: int
    team: str
    name: str
    size: int
    sha256: str
    received_at: datetime

    @classmethod
    def of(cls, row: HandIn) -> "HandInOut":
        return cls.from_row(row, {"team": row.team.name})


@router.get("/competitions/{slug}/hand-ins", response=answers(list[HandInOut], 403))
def list_hand_ins(request: HttpRequest, slug: str) -> list[HandInOut]:
    """Your team's files or, for an organiser, every team's."""
    return [HandInOut.of(row) for row in hand_ins.listed(access.visit(slug, caller(request)))]


@router.post(
    "/competitions/{slug}/hand-ins",
    response=answers(HandInOut, *REFUSALS, 413, status=201),
    openapi_extra=upload(),
)
def hand_in(request: HttpRequest, slug: str) -> Status[HandInOut]:
    """Hand in a file of any kind. It replaces your team's file of the same name."""
    visit = access.visit(slug, caller(request))
    receiving.read_body(request, hand_ins.upload_limit(visit))
    row = hand_ins.add(visit.competition, caller(request), receiving.uploaded_file(request))
    return Status(201, HandInOut.of(row))


@router.get("/competitions/{slug}/hand-ins.zip", response=answers(None, 403), openapi_extra=DOWNLOAD)
def get_all_hand_ins(request: HttpRequest, slug: str) -> HttpResponseBase:
    """For organisers: a folder for each team, with its hand-ins and its finals."""
    return send_zip(f"{slug}-hand-ins.zip", team_files.zipped(organised(request, slug)))


@router.get("/competitions/{slug}/hand-ins/{hand_in_id}", response=answers(None, 403), openapi_extra=DOWNLOAD)
def get_hand_in(request: HttpRequest, slug: str, hand_in_id: int) -> HttpResponseBase:
    """A file, for its team or an organiser."""
    return send_file(
        request, hand_ins.download(hand_ins.find(access.visit(slug, caller(request)), hand_in_id))
    )


@router.delete("/competitions/{slug}/hand-ins/{hand_in_id}", response=answers(None, *REFUSALS, status=204))
def remove_hand_in(request: HttpRequest, slug: str, hand_in_id: int) -> Status[None]:
    """Take one of your team's files back, before the deadline."""
    hand_ins.remove(hand_ins.find(access.visit(slug, caller(request)), hand_in_id), caller(request))
    return Status(204, None)
