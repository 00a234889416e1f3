"""The one error that is the user's to mend."""

from collections.abc import Iterable

from scoring.data.messages import Message, Part, Place, Setting, value_text


class InputError(ValueError):
    """A file or a setting cannot be used. The message gives the place, the cause and a remedy."""

    def __init__(self, *parts: Part) -> None:
        self.message = Message(*parts)
        super().__init__(self.message)

    @property
    def place(self) -> Place | None:
        """The first place in a file that the message names."""
        return next((part for part in self.message.parts if isinstance(part, Place)), None)

    @property
    def settings(self) -> list[str]:
        """The names of the settings that are at fault or would settle it, the likeliest first."""
        return list(dict.fromkeys(part.name for part in self.message.parts if isinstance(part, Setting)))


class StoredFileError(InputError):
    """A file is lost or has changed where it is kept, so whoever sent it is not to blame."""


class UnreadableFileError(StoredFileError):
    """A file could not be opened, which says nothing of what it holds."""


def require_choice(what: Part, value: str, choices: Iterable[str]) -> None:
    """Refuse a name that is not among the choices, and list those that would work."""
    known = list(choices)
    if value not in known:
        raise InputError("unknown ", what, f" {value!r}. Choose from: {', '.join(known)}")


def as_typed(value: object) -> str:
    """Write a setting's value for a message that refuses it, with text in quotes."""
    if isinstance(value, str | list | tuple):
        return repr(value_text(value))
    return str(value)
