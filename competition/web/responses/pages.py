"""What a view begins and ends with: the competition that its address names, and a page or a redirect."""

from collections.abc import Callable
from functools import partial, wraps
from typing import Any, cast

from django.contrib import messages
from django.core.paginator import Page, Paginator
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from competition.http import View
from competition.models import Competition, User
from competition.services.entrants import identity
from competition.services.guards import access, deadlines, notices

PAGE_SIZE = 50


class SignedInRequest(HttpRequest):
    user: User


class CompetitionRequest(HttpRequest):
    visit: access.Visit
    competition: Competition


def signed_in(request: HttpRequest) -> User:
    """Return the person who is logged in, or refuse."""
    return access.require_user(request.user)


def with_visit(request: HttpRequest, visit: access.Visit) -> CompetitionRequest:
    """Put a competition, as this person finds it, on the request."""
    request = cast(CompetitionRequest, request)
    request.visit, request.competition = visit, visit.competition
    return request


def competition_view(
    *methods: str, find_visit: Callable[..., access.Visit] = access.visit
) -> Callable[[View], View]:
    """Decorate a view so that it gets a `CompetitionRequest` in place of the slug. GET brings HEAD with it."""
    if "GET" in methods:
        methods += ("HEAD",)

    def decorate(view: View) -> View:
        @require_http_methods(methods)
        @wraps(view)
        def visiting(request: HttpRequest, slug: str, **arguments: Any) -> HttpResponseBase:
            return view(with_visit(request, find_visit(slug, request.user)), **arguments)

        return visiting

    return decorate


def render_page(
    request: CompetitionRequest, template: str, http_status: int = 200, **context: Any
) -> HttpResponse:
    """Render a template such as "competition/data", with what every page of a competition shows."""
    visit, competition = request.visit, request.competition
    context.update(visit=visit, competition=competition, slug=competition.slug)
    context.update(task=competition.posed_task, metric=competition.headline)
    if visit.team:
        context.setdefault("notices", notices.unread(competition, signed_in(request)))
        # No query is made unless the template uses it.
        context["more_time"] = (
            deadlines.running_extensions(competition).filter(team=visit.team).order_by("until")
        )
    elif isinstance(user := request.user, User) and not visit.is_organiser:
        # A template calls these only if it shows the way in.
        context["why_barred"] = partial(identity.why_barred, competition, user)
        context["needs_details"] = partial(identity.needs_details, competition, user)
    return render(request, f"{template}.html", context, status=http_status)


def redirect_to(request: CompetitionRequest, route: str, news: str = "") -> HttpResponse:
    """Redirect to another page of the competition, which shows any news as a success."""
    if news:
        messages.success(request, news)
    return redirect(route, request.competition.slug)


def paginate(request: HttpRequest, rows: Any, size: int = PAGE_SIZE) -> Page:
    """Return the page of rows that the address asks for, or the nearest that there is."""
    return Paginator(rows, size).get_page(request.GET.get("page"))


def search_text(request: HttpRequest) -> str:
    return request.GET.get("q", "").replace("\0", "").strip()[:200]
