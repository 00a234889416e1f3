"""The client's ways of printing, with the settings in the library's messages spelt as flags."""

from collections.abc import Iterable, Sequence
from typing import Any

from competition.cli.spelling import for_terminal
from holdout_client import output


def print_json(result: dict[str, Any]) -> None:
    output.print_json(for_terminal(result))


def print_table(rows: Iterable[Sequence[object]], header: Sequence[str] = ()) -> None:
    output.print_table(map(for_terminal, rows), header)


def remark(kind: str, messages: Iterable[str]) -> None:
    output.remark(kind, map(for_terminal, messages))
