"""The one error that is the user's to mend."""

from collections.abc import Iterable


class InputError(ValueError):
    """A file or a setting cannot be used. The message gives the place, the cause and a remedy."""


def require_choice(what: str, value: str, choices: Iterable[str]) -> None:
    """Refuse a name that is not among the choices, and list those that would work."""
    known = list(choices)
    if value not in known:
        raise InputError(f"unknown {what} {value!r}. Choose from: {', '.join(known)}")


def as_typed(value: object) -> str:
    """A setting's value for a message, as a person would type it: `1,5` and not `('1', '5')`."""
    if isinstance(value, list | tuple):
        return repr(",".join(map(str, value)))
    return repr(str(value)) if isinstance(value, str) else str(value)
