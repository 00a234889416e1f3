"""Who is calling. The API takes bearer tokens only, never cookies, so it needs no CSRF check."""

from typing import Any

from django.contrib.auth.models import AnonymousUser
from django.http import HttpRequest
from ninja.errors import AuthenticationError
from ninja.security import HttpBearer

from competition.models import Competition, User
from competition.services.accounts import tokens
from competition.services.guards import access


class Bearer(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        return tokens.find_owner(token.strip())


# For routes that anyone may read, and that show more to a token's owner.
TOKEN_OPTIONAL: dict[str, Any] = {"auth": None, "openapi_extra": {"security": [{}, {"Bearer": []}]}}


def caller(request: HttpRequest) -> User:
    """Return the token's owner, or refuse."""
    user = getattr(request, "auth", None) or Bearer()(request)
    if not isinstance(user, User):
        raise AuthenticationError
    return user


def visitor(request: HttpRequest) -> access.Visitor:
    """Return the caller, if a token came. A wrong one is refused even here, so that its owner finds out."""
    return caller(request) if "Authorization" in request.headers else AnonymousUser()


def with_board(request: HttpRequest, slug: str) -> access.Visit:
    """Find a competition whose results the caller may see, or refuse."""
    visit = access.visit(slug, visitor(request))
    visit.require_board()
    return visit


def organised(request: HttpRequest, slug: str) -> Competition:
    """Find a competition that the caller organises, or refuse."""
    visit = access.visit(slug, caller(request))
    visit.require_organiser()
    return visit.competition
