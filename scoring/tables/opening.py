"""One way in for every table: any container, encoding and dialect, told from the bytes."""

import os
import re
from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing
from itertools import chain
from pathlib import Path

from scoring.data.errors import InputError
from scoring.data.messages import Setting
from scoring.tables import limits
from scoring.tables.binary import read_parquet, read_workbook
from scoring.tables.cells import Origin, Table, joined
from scoring.tables.containers import Part, Unpacker
from scoring.tables.delimited import read_delimited
from scoring.tables.json_rows import read_json_array, read_json_lines
from scoring.tables.lines import check_encoding, pieces
from scoring.tables.literal import LiteralReading
from scoring.tables.members import Wanted

__all__ = ["Table", "read_table", "stream_table"]

# How pandas' to_json starts in its forms "columns", "index", "split" and "table".
_WHOLE_FRAME = re.compile(
    rb"""\s*\{\s*("[^"]*"\s*:\s*\{\s*"\d+"\s*:|"\d+"\s*:\s*\{|"columns"\s*:\s*\[|"schema"\s*:\s*\{)"""
)


def read_table(
    path: str | os.PathLike[str],
    *,
    max_bytes: int,
    max_rows: int | None = None,
    encoding: str | None = None,
    member: str | None = None,
    separator: str | None = None,
    literal: LiteralReading | None = None,
) -> Table:
    """Read a whole table of at least one row. `max_bytes` holds after decompression too.

    The separator is found unless given; the empty one makes each line a single cell.
    """
    # A cell takes 16 bytes of memory however short it is, so the size alone is too weak a bound.
    max_cells = max(max_bytes // 8, 1_000_000)
    found: list[Table] = []
    rows = 0
    stream = stream_table(
        path, Wanted(member), max_bytes=max_bytes, encoding=encoding, separator=separator, literal=literal
    )
    with closing(stream):
        for table in stream:
            if table.faults:
                raise InputError(table.origin.where(table.faults[0].line), f": {table.faults[0].cause}")
            rows += len(table)
            limits.check_rows(rows, min(max_rows or limits.MAX_ROWS, max_cells // table.width))
            found.append(table)
    return joined(found)


def stream_table(
    path: str | os.PathLike[str],
    wanted: Wanted,
    *,
    max_bytes: int = limits.MAX_BYTES,
    encoding: str | None = None,
    separator: str | None = None,
    literal: LiteralReading | None = None,
) -> Generator[Table, None, None]:
    """Read a table in pieces of a few megabytes, each with at least one row or fault."""
    if encoding:
        check_encoding(encoding)
    origin, allowance = Origin(has_settings=wanted.has_settings, literal=literal), limits.Allowance(max_bytes)
    wanted.note = origin.note
    empty, header = True, None
    with closing(Unpacker(allowance, wanted).parts(Path(path))) as rest, ExitStack() as stack:
        first = next(rest)
        parts = chain([first], rest)
        if first.kind == "xlsx":
            tables = read_workbook(first, wanted, origin, allowance)
        elif wanted.name and not wanted.found:
            raise InputError(
                Setting("member"), " names a file in an archive or a sheet in a workbook; this is neither"
            )
        elif first.kind == "parquet":
            tables = read_parquet(parts, origin, allowance)
        else:
            tables = _read_text(first, parts, origin, encoding, separator)
        if isinstance(tables, Generator):
            # Windows cannot remove a temporary copy until the decoder that has it open has ended.
            stack.callback(tables.close)
        packing = "".join(f" in {layer}" for layer in reversed(first.packing))
        for table in tables:
            header = table.header
            if len(table) or table.faults:
                origin.format += packing if empty else ""
                empty = False
                yield table
    if empty:
        raise InputError(
            "the file has a header but no rows" if header else "the file is empty: it has no rows"
        )


def _read_text(
    first: Part, parts: Iterator[Part], origin: Origin, encoding: str | None, separator: str | None
) -> Iterator[Table]:
    if re.match(rb"(\xef\xbb\xbf)?\s*\[\s*[{\[\]]", first.head) and not first.one_of_several:
        return read_json_array(first.stream, encoding, origin)
    if _WHOLE_FRAME.match(first.head) and not re.search(rb"\}\s*\n\s*\{", first.head):
        raise InputError(
            "the file is one JSON object, and not an object for each row. "
            "In pandas, write it with to_json(orient='records', lines=True), or with to_csv"
        )
    text = pieces(parts, encoding, origin)
    start = next((piece for piece in text if not piece.data.isspace()), None)
    if start is None:
        return iter(())
    if re.match(rb"""\s*((```|#|//).*\n\s*){0,20}\{\s*["'}]""", start.data):
        return read_json_lines(chain([start], text), origin)
    if re.match(rb"""\s*((```|#|//).*\n\s*){0,20}\[\s*\{\s*\"""", start.data):
        origin.refuse("a JSON array must be one file with nothing above it, and not in UTF-16 or UTF-32")
    return read_delimited(chain([start], text), origin, separator)
