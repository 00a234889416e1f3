"""Spelling the settings that a message names as flags, and printing with that spelling."""

from collections.abc import Iterable, Sequence
from typing import Any

from holdout_client import output
from scoring.data.messages import Setting, spell, value_text


def as_flag(setting: Setting) -> str:
    """Spell a setting for the terminal: `--columns`, or `--task topn`."""
    flag = "--" + setting.name.replace("_", "-")
    if setting.value is None or setting.value is True:
        return flag
    return f"{flag} {value_text(setting.value)}"


def for_terminal(value: Any) -> Any:
    """Return a message, or lists and dictionaries that hold messages, with each setting named as a flag."""
    if isinstance(value, str):
        return spell(value, as_flag)
    if isinstance(value, dict):
        return {key: for_terminal(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [for_terminal(inner) for inner in value]
    return value


def print_json(result: dict[str, Any]) -> None:
    output.print_json(for_terminal(result))


def print_table(rows: Iterable[Sequence[object]], header: Sequence[str] = ()) -> None:
    output.print_table(map(for_terminal, rows), header)


def remark(kind: str, messages: Iterable[str]) -> None:
    output.remark(kind, map(for_terminal, messages))
