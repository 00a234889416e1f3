"""Showing what a lasting act will do before it is done.

A service calls `warn` at the place where it does the lasting thing. A page runs the service inside `confirmed`,
which undoes it unless the person has agreed to those very warnings. So a warning cannot differ from the act,
and a stale page asks again. Commands run the services bare.
"""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from django.db import transaction

_warnings: ContextVar[dict[str, None] | None] = ContextVar("warnings", default=None)


class Unconfirmed(Exception):
    """The act was undone, and waits for the person to agree to its warnings by sending `key` back."""

    def __init__(self, warnings: list[str]) -> None:
        super().__init__(*warnings)
        self.warnings = warnings
        self.key = key_of(warnings)


def key_of(warnings: Iterable[str]) -> str:
    """Return the short text that stands for having read these lines."""
    return hashlib.sha256(ascii(list(warnings)).encode()).hexdigest()[:16]


def warn(text: str) -> None:
    """Name a consequence of the act in hand. The text must not change with the clock."""
    warnings = _warnings.get()
    if warnings is not None:
        warnings[text] = None


@contextmanager
def confirmed(key: str | None) -> Iterator[None]:
    """Run an act in a transaction, and undo it if it gives warnings that `key` does not stand for."""
    warnings: dict[str, None] = {}
    earlier = _warnings.set(warnings)
    try:
        with transaction.atomic():
            yield
            if warnings and key != key_of(warnings):
                raise Unconfirmed(list(warnings))
    finally:
        _warnings.reset(earlier)
