"""A competition's front page, and the ways to join it."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from competition.models import Competition
from competition.services.entrants import entry
from competition.services.guards import access, audit
from competition.services.guards.errors import NotFound
from competition.services.results import prizes
from competition.services.setup import announcements
from competition.services.submissions import boards
from competition.web.responses.context import show

_LATEST_EVENTS = 4


@require_safe
def overview(request: HttpRequest, slug: str) -> HttpResponse:
    visit = access.visit(slug, request.user)
    if request.htmx:  # type: ignore[attr-defined]
        return _awaiting_approval(request, visit)
    return _overview(request, visit)


@require_POST
def join(request: HttpRequest, slug: str) -> HttpResponse:
    return _join(request, access.visit(slug, request.user))


@require_http_methods(["GET", "HEAD", "POST"])
def invitation(request: HttpRequest, code: str) -> HttpResponse:
    """The front page for someone who holds the link, and who may have no other way to see it."""
    competition = Competition.objects.filter(invite_code=code, published_at__isnull=False).first()
    if competition is None:
        raise NotFound(
            "This invitation link does not work. It may have been replaced, or the competition may not be "
            "open yet. Ask the organiser for the current link."
        )
    visit = access.visit(competition.slug, request.user, code=code)
    if request.method == "POST":
        return _join(request, visit)
    if visit.is_insider:
        return redirect("overview", competition.slug)
    return _overview(request, visit, invited=True)


def _join(request: HttpRequest, visit: access.Visit) -> HttpResponse:
    if entry.join(visit) is None:
        return redirect("overview", visit.competition.slug)
    return _welcome(request, visit)


def _welcome(request: HttpRequest, visit: access.Visit) -> HttpResponse:
    messages.success(request, f"You have joined {visit.competition.title}.")
    return redirect("data", visit.competition.slug)


def _awaiting_approval(request: HttpRequest, visit: access.Visit) -> HttpResponse:
    if visit.team:
        return _welcome(request, visit)
    if visit.join_request and not visit.join_request.declined:
        return HttpResponse(status=204)
    return redirect("overview", visit.competition.slug)


def _overview(request: HttpRequest, visit: access.Visit, *, invited: bool = False) -> HttpResponse:
    competition = visit.competition
    return show(
        request,
        visit,
        "overview",
        invited=invited,
        opening=max(filter(None, (competition.opens_at, competition.published_at)), default=None),
        announcements=competition.announcements.order_by("-id") if visit.sees_board else (),
        organisers=competition.organisers.order_by("username"),
        awards=prizes.progress_awards(competition),
        **(_results(competition) if visit.sees_board else {}),
    )


def _results(competition: Competition) -> dict[str, Any]:
    changes = audit.events(competition, for_organiser=False).exclude(
        action__in=["open", *announcements.ACTIONS]
    )
    return {
        "top": boards.page(competition, limit=5),
        "winner": prizes.winner(competition) if competition.revealed_at else None,
        "rivals": competition.standings.filter(tied_with_winner=True, rank__gt=1).count(),
        "events": []
        if competition.is_draft
        else changes.filter(at__gt=competition.published_at)[:_LATEST_EVENTS],
    }
