"""API tokens: shown once, stored hashed."""

import hashlib
import secrets

from competition.models import Token, User
from competition.services.guards import lookups
from competition.services.guards.errors import NotFound


def _digest(secret: str) -> str:
    # 256 random bits cannot be guessed, so a fast unsalted hash is enough and can be looked up.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def issue(user: User, name: str) -> str:
    """Make a token, and return its secret."""
    secret = f"holdout_{secrets.token_urlsafe(32)}"
    Token.objects.create(user=user, name=name, digest=_digest(secret))
    return secret


def revoke(user: User, token_id: int) -> None:
    """Revoke one of the user's tokens. One that is gone already is no error."""
    if Token.objects.filter(pk=token_id).exclude(user=user).exists():
        raise NotFound(f"{user.username} has no such token.")
    user.tokens.filter(pk=token_id).delete()


def revoke_all(user: User) -> None:
    user.tokens.all().delete()


def find_owner(secret: str) -> User | None:
    return lookups.token_owner(_digest(secret))
