"""API tokens: shown once, stored hashed."""

import hashlib
import secrets

from competition.models import Token, User
from competition.services.errors import NotFound


def _digest(secret: str) -> str:
    # 256 random bits cannot be guessed, so a fast unsalted hash is enough and can be looked up.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def issue(user: User, name: str) -> str:
    secret = f"holdout_{secrets.token_urlsafe(32)}"
    Token.objects.create(user=user, name=name, digest=_digest(secret))
    return secret


def revoke(user: User, token_id: int) -> None:
    token = user.tokens.filter(pk=token_id).first()
    if token is None:
        raise NotFound("You have no such token. It may have been revoked already.")
    token.delete()


def owner(secret: str) -> User | None:
    return User.objects.filter(tokens__digest=_digest(secret), is_active=True).first()
