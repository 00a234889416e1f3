"""Errors and notes as data: words, with the places and the settings that they name.

A message is made once and spelt by whoever shows it. The terminal names a flag, Python a keyword and a page a
field. Join messages with `Message(...)`: an f-string keeps only the Python spelling.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Setting:
    """A setting that a message names, perhaps with a value to give it. True turns a switch on."""

    name: str
    value: object = None


@dataclass(frozen=True)
class Place:
    """Where in a file something is: a line, or a row or record, and the member of an archive that holds it."""

    number: int
    unit: str = "line"
    file: str = ""

    def __str__(self) -> str:
        place = f"{self.unit} {self.number}"
        return f"{self.file}, {place}" if self.file else place


class Example:
    """Words that show how to type a setting. A page, which has a field for it, leaves them out."""

    def __init__(self, *parts: "Part") -> None:
        self.message = Message(*parts)


Part = str | Setting | Place | Example
Spelling = Callable[[Setting], str]


class Message(str):
    """Text that remembers its parts. As a string, it is spelt for Python."""

    parts: tuple[Part, ...]

    def __new__(cls, *parts: Part) -> "Message":
        flat = tuple(_flattened(parts))
        message = super().__new__(cls, _spell_parts(flat, as_keyword, examples=True))
        message.parts = flat
        return message


def _flattened(parts: Sequence[Part]) -> Iterator[Part]:
    for part in parts:
        if isinstance(part, Message):
            yield from part.parts
        else:
            yield part


def _spell_parts(parts: Sequence[Part], spelling: Spelling, *, examples: bool) -> str:
    words = []
    for part in parts:
        if isinstance(part, Setting):
            words.append(spelling(part))
        elif not isinstance(part, Example):
            words.append(str(part))
        elif examples:
            words.append(spell(part.message, spelling))
    return "".join(words)


def spell(text: str, spelling: Spelling, *, examples: bool = True) -> str:
    """Write a message with its settings named by `spelling`. Plain text stays as it is."""
    return _spell_parts(Message(text).parts, spelling, examples=examples)


def as_keyword(setting: Setting) -> str:
    """Spell a setting for Python: `columns=`, or `task='topn'`."""
    if setting.value is None:
        return f"{setting.name}="
    value = repr(setting.value) if isinstance(setting.value, str) else value_text(setting.value)
    if isinstance(setting.value, tuple):
        value = f"({', '.join(map(value_text, setting.value))})"
    return f"{setting.name}={value}"


def renamed(text: str, old: str, new: str) -> Message:
    """Return a message that names the setting `new` wherever this one names `old`."""
    parts: list[Part] = []
    for part in Message(text).parts:
        if isinstance(part, Example):
            part = Example(renamed(part.message, old, new))
        elif isinstance(part, Setting) and part.name == old:
            part = Setting(new, part.value)
        parts.append(part)
    return Message(*parts)


def joined(separator: str, texts: Iterable[Part]) -> Message:
    """Join messages or settings, as `str.join` does text."""
    return Message(*[part for text in texts for part in (separator, text)][1:])


def as_sentence(text: str) -> Message:
    """Give a message that begins with words a capital letter and a full stop."""
    first, *rest = Message(text).parts
    assert isinstance(first, str)
    return Message(first[:1].upper() + first[1:], *rest, ".")


def value_text(value: object) -> str:
    """Write a setting's value as a person types it: `1,5` and not `(1.0, 5.0)`."""
    if isinstance(value, list | tuple):
        return ",".join(map(value_text, value))
    return f"{value:.15g}" if isinstance(value, float) else str(value)
