"""The one error that is the user's to mend."""

from collections.abc import Iterable


class InputError(ValueError):
    """A file or a setting cannot be used. The message gives the place, the cause and a remedy."""


def require_choice(what: str, value: str, choices: Iterable[str]) -> None:
    """Refuse a name that is not among the choices, and list those that would work."""
    known = list(choices)
    if value not in known:
        raise InputError(f"unknown {what} {value!r}. Choose from: {', '.join(known)}")
