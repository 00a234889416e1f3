"""What every page of a competition has in its context."""

from typing import Any, cast

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from competition.models import User
from competition.services.guards import notices
from competition.services.guards.access import Visit
from scoring.tasks import TASKS

PAGE_SIZE = 50


def show(request: HttpRequest, visit: Visit, template: str, **context: Any) -> HttpResponse:
    competition = visit.competition
    shared = {
        "visit": visit,
        "competition": competition,
        "task": TASKS[competition.task],
        "metric": competition.headline,
        "notices": notices.unread(competition, visit.user)
        if visit.team and visit.user.is_authenticated
        else (),
    }
    return render(request, f"competition/{template}.html", shared | context)


def member(visit: Visit) -> User:
    """The visitor, who must be in a team."""
    visit.require_team()
    return cast(User, visit.user)


def site_url(request: HttpRequest) -> str:
    return settings.PUBLIC_URL or request.build_absolute_uri("/").rstrip("/")


def is_local(url: str) -> bool:
    return url.split("/")[2].startswith(("localhost", "127.", "[::1]", "0.0.0.0"))


def url_for_others(request: HttpRequest) -> str:
    """The site's address in a link that is handed on, even by someone who sits at the server."""
    site = site_url(request)
    return settings.NETWORK_URL if settings.NETWORK_URL and is_local(site) else site
