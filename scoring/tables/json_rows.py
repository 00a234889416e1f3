"""Reads JSON Lines, and a JSON array of objects."""

import io
import json
from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from scoring.data.errors import InputError
from scoring.data.messages import Place
from scoring.data.phrases import shown_names
from scoring.tables import limits
from scoring.tables.cells import ENTRY_MARK, Fault, Origin, Table, trimmed
from scoring.tables.containers import Unpacked
from scoring.tables.lines import Piece, read_text, to_utf8
from scoring.tables.names import role_of

# Numbers stay text, so that a long id keeps every digit.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str)
_BATCH_ROWS = 20_000


def read_json_lines(pieces: Iterator[Piece], origin: Origin) -> Iterator[Table]:
    origin.format = "JSON Lines"
    return _tables(
        _line_records(pieces), origin, "this is not one whole JSON object, as each line of JSON Lines must be"
    )


def read_json_array(file: Unpacked, origin: Origin) -> Iterator[Table]:
    data = file.stream.read(limits.MAX_JSON_ARRAY_BYTES + 1)
    if len(data) > limits.MAX_JSON_ARRAY_BYTES:
        limit = limits.size_text(limits.MAX_JSON_ARRAY_BYTES)
        raise InputError(f"the JSON array is larger than the limit of {limit}. Write one object on each line")
    if origin.literal is None:
        text = to_utf8("".join(read_text(io.BytesIO(data), file.head, origin)), 1, origin).decode()
    else:
        text = data.decode("utf-8-sig", "replace")
        origin.literal.differs |= "\ufffd" in text
    origin.format, origin.unit = "JSON", "record"
    return _tables(_array_records(text), origin, "this is not a JSON object")


def _line_records(pieces: Iterator[Piece]) -> Iterator[tuple[int, Any]]:
    for piece in pieces:
        for line, text in enumerate(piece.data.decode().split("\n"), piece.first_line):
            if not text or text.isspace() or text.startswith(("```", "#", "//")):
                continue
            try:
                record = _DECODER.decode(text)
            except (ValueError, RecursionError):
                record = None
            yield line, record


def _array_records(text: str) -> Iterator[tuple[int, Any]]:
    try:
        records = _DECODER.decode(text)
    except json.JSONDecodeError as error:
        raise InputError(Place(error.lineno), f": the JSON is cut off or damaged ({error.msg})") from error
    except RecursionError:
        raise InputError("the JSON is nested too deeply to be a table") from None
    return enumerate(records, 1)


def _tables(records: Iterator[tuple[int, Any]], origin: Origin, no_object: str) -> Iterator[Table]:
    """Gather records into tables, whose columns are the fields of the first batch."""
    header: list[str] = []
    late: dict[str, None] = {}
    while True:
        rows, lines, faults = [], [], []
        keys: dict[str, Any] = {}
        for line, record in records:
            if not isinstance(record, dict):
                faults.append(Fault(line, no_object))
            else:
                rows.append(record)
                lines.append(line)
                keys.update(record)
                limits.check_columns(len(keys))
            if len(rows) + len(faults) >= _BATCH_ROWS or len(rows) * len(keys or header) > 1_000_000:
                break
        if not rows and not faults:
            if late:
                origin.warn(f"skipped the field(s) {shown_names(list(late))}, which the first rows lack")
            return
        header = header or list(keys)
        for key in (key for key in keys if key not in header):
            if role_of(key) and role_of(key) not in map(role_of, header):
                line = next(line for line, row in zip(lines, rows, strict=True) if key in row)
                raise InputError(origin.where(line), f" has the field {key!r}, which the first rows lack")
            if len(late) < limits.MAX_COLUMNS:
                late.setdefault(_encodable(key))
        columns = [_column(rows, key, origin) for key in header]
        if header or faults:
            yield Table(
                list(map(_encodable, header)), columns, np.array(lines, np.int64), origin, faults=faults
            ).with_real_lists()


def _column(rows: list[dict[str, Any]], key: str, origin: Origin) -> pl.Series:
    values = [row.get(key) for row in rows]
    cells = [value if type(value) is str else _text(value) for value in values]
    if None in cells and cells.count(None) > values.count(None):
        origin.nested.add(_encodable(key))
    try:
        return trimmed(pl.Series(cells, dtype=pl.String))
    except (UnicodeError, TypeError):
        return trimmed(pl.Series([cell and _encodable(cell) for cell in cells], dtype=pl.String))


def _encodable(text: str) -> str:
    """Escape half of a surrogate pair, which JSON can spell and UTF-8 cannot."""
    return text.encode(errors="backslashreplace").decode()


def _text(value: object) -> str | None:
    if isinstance(value, bool):
        return str(int(value))
    if isinstance(value, list) and all(isinstance(entry, str) for entry in value):
        return ENTRY_MARK + ENTRY_MARK.join(value)
    return None
