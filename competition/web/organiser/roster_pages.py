"""The roster: importing it with a preview, who has not joined, and the personal links."""

from dataclasses import astuple

from django.conf import settings
from django.core import signing
from django.http import HttpRequest, HttpResponse

from competition.http.receiving import receives_files, uploaded_file
from competition.http.sending import send_sheet
from competition.http.site_address import is_local, url_for_others
from competition.models.folding import fold
from competition.services.entrants import roster, roster_claims, roster_file
from competition.services.guards.access import find_row
from competition.services.guards.consequences import key_of
from competition.services.guards.errors import Refusal
from competition.services.setup.setting_labels import for_page
from competition.web.organiser.tabs import (
    OrganiserRequest,
    for_organisers,
    go_to_tab,
    organiser_visit,
    render_tab,
)
from competition.web.responses.form_handling import confirming
from competition.web.responses.pages import paginate, search_text
from scoring.data.errors import InputError

_SALT = "holdout.roster"
_FIRST_ROWS = 8


def _limit(request: HttpRequest, slug: str) -> int:
    organiser_visit(slug, request.user)
    return roster_file.MAX_BYTES


@receives_files(_limit)
@for_organisers("GET", "POST")
def show_or_preview(request: OrganiserRequest) -> HttpResponse:
    """Show the roster. A file that is sent here is only previewed."""
    if request.method != "POST":
        return _roster_page(request)
    try:
        read = roster_file.read_roster(uploaded_file(request).path)
        return _preview(request, read.students, read.notes)
    except InputError as error:
        return _roster_page(request, error=for_page(error.message))
    except Refusal as refusal:
        return _roster_page(request, error=str(refusal))


def _roster_page(request: OrganiserRequest, error: str = "") -> HttpResponse:
    competition, search, site = request.competition, search_text(request), url_for_others(request)
    waiting, rows = roster_claims.not_joined(competition), competition.roster.order_by("pk")
    only_absent = "absent" in request.GET
    found = [
        row
        for row in (waiting if only_absent else rows).select_related("user")
        if fold(search) in fold(f"{row.email} {row.full_name} {row.student_id} {row.team} {row.user or ''}")
    ]
    pager, absent = paginate(request, found), set(waiting.values_list("pk", flat=True))
    return render_tab(
        request,
        "roster",
        pager=pager,
        rows=[(row, roster_claims.link_of(row, site) if row.pk in absent else "") for row in pager],
        total=rows.count(),
        absent=len(absent),
        only_absent=only_absent,
        search=search,
        others=roster.not_on_roster(competition),
        has_mail=settings.HAS_MAIL,
        is_local=is_local(site),
        limit=roster_file.MAX_BYTES,
        error=error,
    )


def _preview(
    request: OrganiserRequest, students: list[roster_file.Student], notes: list[str]
) -> HttpResponse:
    changes = roster.import_roster(request.competition, request.user, students, preview=True)
    return render_tab(
        request,
        "roster_preview",
        here="roster",
        changes=changes,
        notes=[*map(for_page, notes)],
        first_rows=students[:_FIRST_ROWS],
        students=signing.dumps([*map(astuple, students)], salt=_SALT, compress=True),
        shown=key_of([ascii(changes)]),
    )


@for_organisers("POST")
def apply_roster(request: OrganiserRequest) -> HttpResponse:
    """Import the students of a preview, unless that would now do something else than it showed."""
    try:
        students = [
            roster_file.Student(*row) for row in signing.loads(request.POST.get("students", ""), salt=_SALT)
        ]
    except signing.BadSignature:
        raise Refusal("The preview has been damaged on its way. Choose the file again.") from None
    competition, actor = request.competition, request.user
    if request.POST.get("shown") != key_of(
        [ascii(roster.import_roster(competition, actor, students, preview=True))]
    ):
        return _preview(
            request, students, ["Something changed after the last preview. Look again, then import"]
        )
    return go_to_tab(request, "roster", str(roster.import_roster(competition, actor, students)))


@for_organisers("GET")
def download_links(request: OrganiserRequest) -> HttpResponse:
    competition = request.competition
    return send_sheet(
        f"{competition.slug}-links.csv", roster_claims.links(competition, url_for_others(request))
    )


@for_organisers("POST")
def mail_links(request: OrganiserRequest) -> HttpResponse:
    with confirming(request):
        count = roster_claims.mail_links(request.competition, request.user)
    return go_to_tab(request, "roster", f"Links are on their way: {count:,} in all.")


@for_organisers("POST")
def renew_link(request: OrganiserRequest, row_id: int) -> HttpResponse:
    row = find_row(request.competition.roster, row_id, "student")
    with confirming(request):
        roster_claims.renew_link(row, request.user)
    return go_to_tab(request, "roster", f"{row.email} has a new link.")
