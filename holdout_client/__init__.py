"""The participant's side of Holdout: `Competition` for a notebook, and the commands.

It imports neither `competition` nor `scoring`, so that a server can hand it out by itself as a small wheel.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from holdout_client.errors import (
    ClientError,
    InvalidSubmissionError,
    NotFoundError,
    NotOpenError,
    QuotaError,
    TokenError,
    UnreachableError,
)

if TYPE_CHECKING:
    from holdout_client.contest import Competition
    from holdout_client.credentials import login
    from holdout_client.receipts import Receipt

__all__ = [
    "ClientError",
    "Competition",
    "InvalidSubmissionError",
    "NotFoundError",
    "NotOpenError",
    "QuotaError",
    "Receipt",
    "TokenError",
    "UnreachableError",
    "login",
]

# These load on first use, so that a command never waits for pandas.
_HOMES = {"Competition": "contest", "Receipt": "receipts", "login": "credentials"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'holdout_client' has no attribute {name!r}")
    return getattr(import_module(f"holdout_client.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
