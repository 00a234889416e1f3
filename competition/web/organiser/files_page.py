"""Further public files: adding and removing them, before the opening or after it."""

from contextlib import nullcontext

from django.conf import settings
from django.http import HttpRequest, HttpResponse

from competition.http.receiving import receives_files, uploaded_file
from competition.services.guards.access import find_row
from competition.services.setup import further_files
from competition.web.organiser.ratings_step import changing_files, first_step
from competition.web.organiser.tabs import (
    OrganiserRequest,
    for_organisers,
    go_to_tab,
    organiser_visit,
    render_tab,
)
from competition.web.responses.repeats import sent_once


def _limit(request: HttpRequest, slug: str) -> int:
    organiser_visit(slug, request.user)
    return settings.MAX_RATINGS_BYTES


def _back(request: OrganiserRequest, news: str = "") -> HttpResponse:
    competition = request.competition
    return go_to_tab(request, first_step(competition) if competition.is_draft else "further_files", news)


@receives_files(_limit)
@sent_once
@for_organisers("GET", "POST")
def add_file(request: OrganiserRequest) -> HttpResponse:
    competition = request.competition
    if request.method == "POST":
        with changing_files(request) if competition.is_draft else nullcontext():
            added = further_files.add(competition, request.user, uploaded_file(request))
        return _back(request, f"{added.name} was added.")
    if competition.is_draft:
        return _back(request)
    files = competition.further_files.order_by("name")
    return render_tab(request, "further_files", further_files=files, limit=settings.MAX_RATINGS_BYTES)


@for_organisers("POST")
def remove_file(request: OrganiserRequest, file_id: int) -> HttpResponse:
    row = find_row(request.competition.further_files, file_id, "file")
    with changing_files(request) if request.competition.is_draft else nullcontext():
        further_files.remove(row, request.user)
    return _back(request, f"{row.name} was removed.")
