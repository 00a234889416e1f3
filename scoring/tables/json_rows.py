"""Reads JSON Lines, and a JSON array of objects."""

import json
from collections.abc import Iterator
from typing import IO, Any

import numpy as np
import polars as pl

from scoring.data.errors import InputError
from scoring.data.messages import Place
from scoring.tables import limits
from scoring.tables.cells import ENTRY_MARK, Fault, Origin, Table, shown_names, trimmed
from scoring.tables.lines import Piece, whole_text
from scoring.tables.names import plain_name, role_of

# Numbers stay text, so that a long id keeps every digit.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str)
_BATCH_ROWS = 20_000

_Record = tuple[int, dict[str, Any] | Fault]


def read_json_lines(pieces: Iterator[Piece], origin: Origin) -> Iterator[Table]:
    origin.format = "JSON Lines"
    return _tables(_line_records(pieces), origin)


def read_json_array(stream: IO[bytes], encoding: str | None, origin: Origin) -> Iterator[Table]:
    origin.format, origin.unit = "JSON", "record"
    data = stream.read(limits.MAX_JSON_ARRAY_BYTES + 1)
    if len(data) > limits.MAX_JSON_ARRAY_BYTES:
        limit = limits.size_text(limits.MAX_JSON_ARRAY_BYTES)
        raise InputError(f"the JSON array is larger than the limit of {limit}. Write one object on each line")
    if origin.literal is None:
        text = whole_text(data, encoding, origin)
    else:
        text = data.decode("utf-8-sig", "replace")
        origin.literal.differs |= "\ufffd" in text
    return _tables(_array_records(text), origin)


def _line_records(pieces: Iterator[Piece]) -> Iterator[_Record]:
    for piece in pieces:
        for line, text in enumerate(piece.data.decode().split("\n"), piece.first_line):
            if not text or text.isspace() or text.startswith(("```", "#", "//")):
                continue
            try:
                record = _DECODER.decode(text)
            except (ValueError, RecursionError):
                record = None
            cause = "this is not one whole JSON object, as each line of JSON Lines must be"
            yield line, record if isinstance(record, dict) else Fault(line, cause, text)


def _array_records(text: str) -> Iterator[_Record]:
    try:
        records = _DECODER.decode(text)
    except json.JSONDecodeError as error:
        raise InputError(Place(error.lineno), f": the JSON is cut off or damaged ({error.msg})") from error
    except RecursionError:
        raise InputError("the JSON is nested too deeply to be a table") from None
    for number, record in enumerate(records, 1):
        yield number, record if isinstance(record, dict) else Fault(number, "this is not a JSON object", "")


def _tables(records: Iterator[_Record], origin: Origin) -> Iterator[Table]:
    header: list[str] = []
    late: dict[str, None] = {}
    while True:
        rows, lines, faults = [], [], []
        keys: dict[str, Any] = {}
        for line, record in records:
            if isinstance(record, Fault):
                faults.append(record)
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
        if not header and not faults:
            continue
        columns = [_column(rows, key, origin) for key in header]
        names = [_encodable(key) for key in header]
        yield Table(names, columns, np.array(lines, np.int64), origin, faults=faults).with_real_lists()


def _column(rows: list[dict[str, Any]], key: str, origin: Origin) -> pl.Series:
    between = "|" if plain_name(key).startswith(("genre", "categor")) else ENTRY_MARK
    cells = [cell if type(cell := row.get(key)) is str else _text(cell, between) for row in rows]
    if None in cells and any(
        cell is None and row.get(key) is not None for cell, row in zip(cells, rows, strict=True)
    ):
        origin.nested.add(_encodable(key))
    try:
        return trimmed(pl.Series(cells, dtype=pl.String))
    except (UnicodeError, TypeError):
        return trimmed(pl.Series([cell and _encodable(cell) for cell in cells], dtype=pl.String))


def _encodable(text: str) -> str:
    """JSON can spell half of a surrogate pair, which UTF-8 cannot."""
    return text.encode(errors="backslashreplace").decode()


def _text(value: object, between: str) -> str | None:
    if isinstance(value, bool):
        return str(int(value))
    if isinstance(value, list) and all(isinstance(entry, str) for entry in value):
        return (between if between == ENTRY_MARK else "") + between.join(value)
    return None
