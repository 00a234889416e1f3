"""A course's roster and its personal links, for an organiser's token."""

from django.http import HttpRequest, HttpResponse
from ninja import Router, Status
from pydantic import Field

from competition.api.auth import caller, organised
from competition.api.schemas import DOWNLOAD, REFUSALS, Answer, answers, upload
from competition.http import receiving
from competition.http.sending import send_sheet
from competition.http.site_address import url_for_others
from competition.services.entrants import roster, roster_claims, roster_file
from competition.services.guards.access import find_row
from competition.services.guards.errors import Refusal
from competition.services.setup.setting_labels import for_page
from scoring.data.errors import InputError

router = Router()


class StudentOut(Answer):
    id: int
    email: str
    full_name: str
    student_id: str
    team: str
    account: str | None = Field(description="The username of the account that is tied to the row")
    joined: bool
    link: str | None = Field(description="The personal link, until the student has joined")


class ChangesOut(Answer):
    students: int
    added: list[str]
    changed: list[str]
    removed: list[str]
    effects: list[str]
    notes: list[str] = Field(description="How the file was read")


@router.get("/competitions/{slug}/roster", response=answers(list[StudentOut], 403))
def get_roster(request: HttpRequest, slug: str) -> list[StudentOut]:
    """For organisers: every student, and whether they have joined."""
    competition, site = organised(request, slug), url_for_others(request)
    links = {row.pk: roster_claims.link_of(row, site) for row in roster_claims.not_joined(competition)}
    return [
        StudentOut.from_row(
            row,
            {
                "account": row.user and row.user.username,
                "joined": row.pk not in links,
                "link": links.get(row.pk),
            },
        )
        for row in competition.roster.select_related("user").order_by("pk")
    ]


@router.post(
    "/competitions/{slug}/roster", response=answers(ChangesOut, *REFUSALS, 413), openapi_extra=upload()
)
def import_roster(request: HttpRequest, slug: str, preview: bool = False) -> ChangesOut:
    """For organisers: make a file the roster, in place of any earlier one. A preview changes nothing."""
    competition = organised(request, slug)
    receiving.read_body(request, roster_file.MAX_BYTES)
    try:
        read = roster_file.read_roster(receiving.uploaded_file(request).path)
    except InputError as error:
        raise Refusal(for_page(error.message)) from None
    changes = roster.import_roster(competition, caller(request), read.students, preview=preview)
    return ChangesOut.from_row(changes, {"notes": read.notes})


@router.get("/competitions/{slug}/roster/links.csv", response=answers(None, 403), openapi_extra=DOWNLOAD)
def get_links(request: HttpRequest, slug: str) -> HttpResponse:
    """For organisers: the personal link of each student who has not joined."""
    return send_sheet(
        f"{slug}-links.csv", roster_claims.links(organised(request, slug), url_for_others(request))
    )


@router.post("/competitions/{slug}/roster/mail", response=answers(None, *REFUSALS, status=202))
def mail_links(request: HttpRequest, slug: str) -> Status[None]:
    """For organisers: mail each student who has not joined their link."""
    roster_claims.mail_links(organised(request, slug), caller(request))
    return Status(202, None)


@router.post("/competitions/{slug}/roster/{row_id}/link", response=answers(None, *REFUSALS, status=204))
def renew_personal_link(request: HttpRequest, slug: str, row_id: int) -> Status[None]:
    """For organisers: give a student a new link, and free their row of any account."""
    roster_claims.renew_link(find_row(organised(request, slug).roster, row_id, "student"), caller(request))
    return Status(204, None)
