"""A competition's front page, and the ways to join it."""

from typing import Any

from django.forms import modelform_factory
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_http_methods

from competition.models import Competition, User
from competition.services.entrants import admission, identity
from competition.services.guards import access, audit
from competition.services.guards.errors import NotFound
from competition.services.results import prizes
from competition.services.setup import announcements
from competition.services.submissions.board_cache import kept_page
from competition.web.responses import pages
from competition.web.responses.pages import CompetitionRequest, competition_view, redirect_to

_LATEST_EVENTS = 4
_DetailsForm = modelform_factory(User, fields=["full_name", "student_id"])


@competition_view("GET")
def overview(request: CompetitionRequest) -> HttpResponse:
    """Show the front page, or answer its poll while a request to join waits."""
    visit = request.visit
    if not request.htmx:  # type: ignore[attr-defined]
        return _front_page(request)
    if visit.team:
        return _welcome(request)
    if visit.join_request and not visit.join_request.declined:
        return HttpResponse(status=204)
    return redirect_to(request, "overview")


@competition_view("POST")
def join(request: CompetitionRequest) -> HttpResponse:
    return _join(request)


@require_http_methods(["GET", "HEAD", "POST"])
def invitation(request: HttpRequest, code: str) -> HttpResponse:
    """Show the front page to someone who holds the link, and who may have no other way to see it."""
    competition = Competition.objects.filter(invite_code=code, published_at__isnull=False).first()
    if competition is None:
        raise NotFound(
            "This invitation link does not work. It may have been replaced, or the competition may not be "
            "open yet. Ask the organiser for the current link."
        )
    request = pages.with_visit(request, access.visit(competition.slug, request.user, code=code))
    if request.method == "POST":
        return _join(request)
    if request.visit.is_insider:
        return redirect_to(request, "overview")
    return _front_page(request, invited=True)


def _join(request: CompetitionRequest) -> HttpResponse:
    if "student_id" in request.POST and (details := _DetailsForm(request.POST)).is_valid():
        identity.set_details(pages.signed_in(request), **details.cleaned_data)
    if admission.join(request.visit) is None:
        return redirect_to(request, "overview")
    return _welcome(request)


def _welcome(request: CompetitionRequest) -> HttpResponse:
    return redirect_to(request, "data", f"You have joined {request.competition.title}.")


def _front_page(request: CompetitionRequest, *, invited: bool = False) -> HttpResponse:
    competition = request.competition
    context: dict[str, Any] = {
        "invited": invited,
        "opening": max(filter(None, (competition.opens_at, competition.published_at)), default=None),
        "organisers": competition.organisers.order_by("username"),
        "milestones": competition.milestones.order_by("at", "pk"),
        "awards": prizes.progress_awards(competition),
    }
    if request.visit.sees_board:
        context |= {
            "announcements": competition.announcements.order_by("-id"),
            "top": kept_page(competition, limit=5),
            "winner": prizes.winner(competition),
            "rivals": competition.standings.filter(tied_with_winner=True, rank__gt=1).count(),
        }
        if not competition.is_draft:
            changes = audit.events(competition, for_organiser=False).filter(at__gt=competition.published_at)
            context["events"] = changes.exclude(action__in=["open", *announcements.ACTIONS])[:_LATEST_EVENTS]
    return pages.render_page(request, "competition/overview", **context)
