"""What every organiser's view begins and ends with."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from django.http import HttpResponse

from competition import storage
from competition.http import View
from competition.services.guards import access
from competition.web.responses import pages

_TABS_OF_A_DRAFT = {
    "people": "Organisers",
    "roster": "Roster",
    "baselines": "Baselines",
    "milestones": "Milestones",
    "prizes": "Prizes",
    "delete": "Delete",
}
_TABS = {
    "dashboard": "Dashboard",
    "submissions": "Submissions",
    "teams": "Teams",
    "invite": "Invite",
    "people": "People",
    "roster": "Roster",
    "baselines": "Baselines",
    "milestones": "Milestones",
    "hand_ins": "Hand-ins",
    "grades": "Grades",
    "announcements": "Announcements",
    "further_files": "Files",
    "prizes": "Prizes",
    "settings": "Settings",
    "report": "Split report",
    "log": "Audit log",
    "next_year": "Copy or archive",
}


class OrganiserRequest(pages.SignedInRequest, pages.CompetitionRequest):
    pass


def organiser_visit(slug: str, user: access.Visitor) -> access.Visit:
    """Find a competition that this person organises, or refuse."""
    # First, so that an organiser whose session has ended is not told that a draft is gone.
    access.require_user(user)
    visit = access.visit(slug, user)
    visit.require_organiser()
    return visit


def for_organisers(*methods: str) -> Callable[[View], View]:
    """Decorate a view that only organisers may reach, which then gets an `OrganiserRequest`."""
    return pages.competition_view(*methods, find_visit=organiser_visit)


def render_tab(request: OrganiserRequest, name: str, **context: Any) -> HttpResponse:
    """Render one of the organiser's pages, under the tabs that lead to the others."""
    waiting = request.competition.join_requests.filter(declined=False).count()
    tabs = _TABS_OF_A_DRAFT if request.competition.is_draft else _TABS
    context = {"here": name, **context, "tabs": tabs, "waiting_to_join": waiting, "notices": ()}
    split = getattr(request.competition, "split", None)
    with suppress(OSError):  # the page still opens if the folder has gone
        if (room := storage.room()) < (split.submission_limit if split else 0):
            context |= {"disk_is_full": room < 0, "largest_upload": room}
    return pages.render_page(request, f"organiser/{name}", **context)


def go_to_tab(request: OrganiserRequest, name: str, news: str = "") -> HttpResponse:
    """Redirect to one of the organiser's pages, which shows any news as a success."""
    return pages.redirect_to(request, f"organiser:{name}", news)
