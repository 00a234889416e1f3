"""How commands print: results on standard output, and remarks on standard error."""

import csv
import json
import math
import re
import sys
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any

from scoring.data.messages import Setting, spell, value_text
from scoring.data.spreadsheet import text_cell
from scoring.results.ranking import DECIMALS

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def as_flag(setting: Setting) -> str:
    """Spell a setting for the terminal: `--columns`, or `--task topn`."""
    flag = "--" + setting.name.replace("_", "-")
    if setting.value is None or setting.value is True:
        return flag
    return f"{flag} {value_text(setting.value)}"


def for_terminal(text: str) -> str:
    """Write a message with its settings named as flags."""
    return spell(text, as_flag)


def print_json(result: dict[str, Any]) -> None:
    """Print one object, unrounded. JSON has no NaN, so a value that is not defined is null."""
    print(json.dumps(_finite(result), allow_nan=False))


def _finite(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _finite(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(inner) for inner in value]
    if isinstance(value, str):
        return for_terminal(value)
    return None if isinstance(value, float) and not math.isfinite(value) else value


def cell(value: object) -> str:
    """A value as it is shown. Control characters in other people's text must not reach the terminal."""
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return "-"
    if isinstance(value, float):
        return f"{value:.{DECIMALS}f}"
    return _CONTROL.sub(" ", for_terminal(value) if isinstance(value, str) else str(value))


def print_table(rows: Iterable[Sequence[object]], header: Sequence[str] = ()) -> None:
    """Print aligned columns, those that hold only numbers to the right."""
    rows = list(rows)
    numeric = [all(isinstance(v, int | float | None) for v in column) for column in zip(*rows, strict=True)]
    lines = [[cell(value) for value in row] for row in ([header, *rows] if header else rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines if rows else ():
        cells = zip(line, widths, numeric, strict=True)
        print(
            "  ".join(
                text.rjust(width) if right else text.ljust(width) for text, width, right in cells
            ).rstrip()
        )


def print_csv(rows: Iterable[Sequence[object]], header: Sequence[str]) -> None:
    """Print CSV in which no text can run as a spreadsheet's formula."""
    writer = csv.writer(sys.stdout, lineterminator="\n")
    for row in (header, *rows):
        writer.writerow(cell(text_cell(value)) if isinstance(value, str) else value for value in row)


def local_time(moment: str | None) -> str:
    """An ISO 8601 time in this machine's time zone."""
    return datetime.fromisoformat(moment).astimezone().strftime("%Y-%m-%d %H:%M %Z") if moment else "-"


def remark(kind: str, messages: Iterable[str]) -> None:
    """Print notes or warnings where they do not disturb a pipe."""
    for message in messages:
        print(f"{kind}: {cell(message)}", file=sys.stderr)
