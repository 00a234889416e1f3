"""How commands print: results on standard output, and remarks on standard error."""

import csv
import json
import math
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any

DECIMALS = 4  # as many as a server publishes
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_FORMULA = re.compile(r"[\t\r\n]|\s*[=+@-]")


def print_json(result: dict[str, Any]) -> None:
    """Print one object, unrounded. JSON has no NaN, so a value that is not defined is null."""
    finite = json.loads(json.dumps(result), parse_constant=lambda _: None)
    print(json.dumps(finite))


def cell(value: object) -> str:
    """Return a value as it is shown. Control characters in other people's text must not reach the terminal."""
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return "-"
    if isinstance(value, float):
        return f"{value:.{DECIMALS}f}"
    return _CONTROL.sub(" ", str(value))


def print_table(rows: Iterable[Sequence[object]], header: Sequence[str] = ()) -> None:
    """Print aligned columns, those that hold only numbers to the right."""
    columns = []
    for number, values in enumerate(zip(*rows, strict=True)):
        texts = [cell(value) for value in (*header[number : number + 1], *values)]
        align = str.rjust if all(isinstance(value, int | float | None) for value in values) else str.ljust
        width = max(map(len, texts))
        columns.append([align(text, width) for text in texts])
    for line in zip(*columns, strict=True):
        print("  ".join(line).rstrip())


def print_csv(rows: Iterable[Mapping[str, object]], names: Sequence[str]) -> None:
    """Print the named fields as CSV in which no text can run as a spreadsheet's formula."""
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(map(_csv_cell, names))
    writer.writerows([_csv_cell(row.get(name)) for name in names] for row in rows)


def _csv_cell(value: object) -> object:
    if not isinstance(value, str):
        return value
    guard = "'" if _FORMULA.match(value) else ""
    return cell(guard + value)


def local_time(moment: str | None) -> str:
    """Return an ISO 8601 time in this machine's time zone."""
    if not moment:
        return "-"
    return datetime.fromisoformat(moment).astimezone().strftime("%Y-%m-%d %H:%M %Z")


def remark(kind: str, messages: Iterable[str]) -> None:
    """Print notes or warnings where they do not disturb a pipe."""
    for message in messages:
        print(f"{kind}: {cell(message)}", file=sys.stderr)
