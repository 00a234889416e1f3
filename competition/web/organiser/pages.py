"""What every organiser's view begins and ends with."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

from django.db.models import Model, QuerySet
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from competition.models import Competition, User
from competition.services.guards import access
from competition.services.guards.errors import Forbidden, Gone, NotFound

View = Callable[..., HttpResponse]
_Row = TypeVar("_Row", bound=Model)


def signed_in(request: HttpRequest) -> User:
    if not isinstance(request.user, User):
        raise Forbidden("Log in first.")
    return request.user


def organised(request: HttpRequest, slug: str) -> access.Visit:
    # Signing in comes first, so that an organiser whose session has ended is not told that a draft is gone.
    visit = access.visit(slug, signed_in(request))
    visit.require_organiser()
    return visit


def for_organisers(*methods: str) -> Callable[[View], View]:
    """Guard a view, which then gets the competition's `Visit` in place of its slug."""

    def decorate(view: View) -> View:
        @require_http_methods([*methods, "HEAD"] if "GET" in methods else list(methods))
        @wraps(view)
        def guarded(request: HttpRequest, slug: str, **arguments: Any) -> HttpResponse:
            return view(request, organised(request, slug), **arguments)

        return guarded

    return decorate


def posted(request: HttpRequest) -> QueryDict | None:
    return request.POST if request.method == "POST" else None


def find(rows: QuerySet[_Row], pk: int, what: str) -> _Row:
    """Return one of a competition's rows. One that has been deleted means that the page was out of date."""
    row = rows.filter(pk=pk).first()
    if row is not None:
        return row
    if rows.model._default_manager.filter(pk=pk).exists():
        raise NotFound(f"This competition has no such {what}.")
    raise Gone(f"That {what} is no longer there.")


def show(request: HttpRequest, visit: access.Visit, template: str, **context: Any) -> HttpResponse:
    competition = visit.competition
    context |= {
        "visit": visit,
        "competition": competition,
        "here": template,
        "waiting_to_join": competition.join_requests.filter(declined=False).count(),
    }
    return render(request, f"organiser/{template}.html", context)


def go_to(name: str, competition: Competition) -> HttpResponse:
    return redirect(f"organiser:{name}", competition.slug)
