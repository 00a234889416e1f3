"""One way in for every table: any container, encoding and dialect, told from the bytes."""

import re
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from itertools import chain
from pathlib import Path

from scoring.data.errors import InputError
from scoring.data.messages import Setting
from scoring.tables import limits
from scoring.tables.binary import read_parquet, read_workbook
from scoring.tables.cells import Origin, Table, join_pieces
from scoring.tables.containers import Unpacked, Unpacker
from scoring.tables.delimited import read_delimited
from scoring.tables.json_rows import read_json_array, read_json_lines
from scoring.tables.lines import read_pieces
from scoring.tables.literal import LiteralReading

# How pandas' to_json starts in its forms "columns", "index", "split" and "table".
_WHOLE_FRAME = (
    rb"""\s*\{\s*("[^"]*"\s*:\s*\{\s*"\d+"\s*:|"\d+"\s*:\s*\{|"columns"\s*:\s*\[|"schema"\s*:\s*\{)"""
)
_COMMENTS = rb"\s*((```|#|//).*\n\s*){0,20}"


def read_table(
    path: str | Path,
    *,
    max_bytes: int,
    max_rows: int = limits.MAX_ROWS,
    usual: Sequence[str] = (),
    separator: str | None = None,
    literal: LiteralReading | None = None,
    keep_faults: bool = False,
) -> Table:
    """Read a whole table. The separator is found unless given; the empty one makes each line a single cell."""
    # A cell takes 16 bytes of memory however short it is, so the size alone is too weak a bound.
    max_cells = max(max_bytes // 8, 1_000_000)
    pieces, rows = [], 0
    with closing(
        stream_table(path, Origin(separator=separator, literal=literal), usual, max_bytes)
    ) as tables:
        for table in tables:
            if not keep_faults:
                table.refuse_faults()
            rows += len(table)
            limits.check_rows(rows, min(max_rows, max_cells // max(table.width, 1)))
            pieces.append(table)
    return join_pieces(pieces)


def stream_table(
    path: str | Path, origin: Origin, usual: Sequence[str], max_bytes: int = limits.MAX_BYTES
) -> Generator[Table, None, None]:
    """Read a table in pieces of a few megabytes, each with at least one row or fault.

    `usual` has patterns for its name among several files. `max_bytes` holds after decompression too.
    """
    empty, header = True, None
    with closing(Unpacker(origin, usual, max_bytes).files(Path(path))) as files:
        first = next(files)
        # Windows cannot remove a temporary copy until the decoder that has it open has ended.
        with closing(_read_files(first, chain([first], files), origin)) as tables:
            for table in tables:
                header = table.header
                if len(table) or table.faults:
                    if empty:
                        origin.format = " in ".join([origin.format, *reversed(first.packing)])
                    empty = False
                    yield table
    if empty and header:
        raise InputError("the file has a header but no rows")
    if empty:
        raise InputError("the file is empty: it has no rows")


def _read_files(first: Unpacked, files: Iterator[Unpacked], origin: Origin) -> Generator[Table, None, None]:
    if first.kind == "xlsx":
        yield from read_workbook(first, origin)
    elif origin.member:
        raise InputError(
            Setting("member"), " names a file in an archive or a sheet in a workbook; this is neither"
        )
    elif first.kind == "Parquet":
        yield from read_parquet(files, origin)
    elif re.match(rb"(\xef\xbb\xbf)?\s*\[\s*[{\[\]]", first.head) and not first.one_of_several:
        yield from read_json_array(first, origin)
    elif re.match(_WHOLE_FRAME, first.head) and not re.search(rb"\}\s*\n\s*\{", first.head):
        raise InputError(
            "the file is one JSON object, and not an object for each row. "
            "In pandas, write it with to_json(orient='records', lines=True), or with to_csv"
        )
    else:
        yield from _read_lines(files, origin)


def _read_lines(files: Iterator[Unpacked], origin: Origin) -> Iterator[Table]:
    pieces = read_pieces(files, origin)
    start = next((piece for piece in pieces if not piece.data.isspace()), None)
    if start is None:
        return iter(())
    if re.match(_COMMENTS + rb"""\{\s*["'}]""", start.data):
        return read_json_lines(chain([start], pieces), origin)
    if re.match(_COMMENTS + rb'\[\s*\{\s*"', start.data):
        origin.refuse("a JSON array must be one file with nothing above it, and not in UTF-16 or UTF-32")
    return read_delimited(start, pieces, origin)
