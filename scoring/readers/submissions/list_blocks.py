"""Reading a large file of lists in blocks of whole users, so that memory does not grow with it."""

from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from scoring.data.errors import InputError
from scoring.data.id_lookup import Codes
from scoring.readers.submissions.columns import Columns, list_columns
from scoring.readers.submissions.ignored import note_ignored
from scoring.readers.submissions.lists import TWO_WAYS
from scoring.readers.submissions.plain_csv import read_plain_csv
from scoring.readers.submissions.predicted_rows import ids_in, rows_in, rows_of_table
from scoring.readers.submissions.rows import Expected, Rows
from scoring.tables import limits
from scoring.tables.cells import Origin, Table, join_pieces
from scoring.tables.literal import LiteralReading
from scoring.tables.opening import stream_table
from scoring.tables.shelving import Shelves, size_in_memory

# A table up to this size in memory is one block. Lists in cells take many times their text once taken apart.
WHOLE_BYTES = 64 * limits.MIB
_GROWTH_OF_CELLS = 8
_MOST_BLOCK_BYTES = 256 * limits.MIB


class Block(NamedTuple):
    """All the rows of some users."""

    rows: Rows
    is_all: bool = False  # they are the whole file


class Division(NamedTuple):
    """How a question divides its users among blocks."""

    block_of: Callable[[pl.Series], Codes]  # the block of each id, or -1 for a user who is not asked
    max_rows: int  # of one block


def read_list_blocks(
    path: Path, expected: Expected, division: Division, *, max_bytes: int, literal: LiteralReading | None
) -> Generator[Block, None, None]:
    """Yield a small file whole, and a large one block by block, in the order of the division.

    Rows that cannot be valid, by their users or their number, are yielded as soon as they are met.
    """
    if expected.integer_ids and (
        table := read_plain_csv(path, min(max_bytes, WHOLE_BYTES), expected.max_rows)
    ):
        yield Block(rows_of_table(table, expected), is_all=True)
        return
    origin = Origin(literal=literal, due_bytes=expected.max_rows * limits.EXEMPT_BYTES_PER_ITEM)
    with closing(stream_table(path, origin, (), max_bytes)) as pieces:
        batches = _batches(pieces, expected.max_rows)
        table, has_ended = next(batches)
        if has_ended:
            yield Block(rows_of_table(table, expected), is_all=True)
            return
        columns = list_columns(table)
        note_ignored(table, columns, lists=True)
        with Shelves(table) as shelves:
            faulty = _shelve(table, columns, division, shelves)
            for table, _ in batches if faulty is None else ():
                if (faulty := _shelve(table, columns, division, shelves)) is not None:
                    break
            del table
            tables = map(shelves.take, sorted(shelves.rows)) if faulty is None else iter([faulty])
            yield from _read_alike(
                tables, columns, replace(expected, max_rows=division.max_rows, is_block=True)
            )


def _batches(pieces: Iterator[Table], max_rows: int) -> Iterator[tuple[Table, bool]]:
    """Put pieces together up to the size of a whole table, and say of each batch whether it is the last."""
    waiting: list[Table] = []
    rows = size = 0
    for piece in pieces:
        piece.refuse_faults()
        limits.check_rows(rows := rows + len(piece), max_rows)
        if size > WHOLE_BYTES:
            batch, waiting, size = join_pieces(waiting), [], 0
            yield batch, False
        waiting.append(piece)
        text = sum(int(column.estimated_size()) for column in piece.columns)
        # Few cells in much text may be whole lists.
        size += max(size_in_memory(piece), _GROWTH_OF_CELLS * text if text > 40 * len(piece) else 0)
    yield join_pieces(waiting), True


def _shelve(table: Table, columns: Columns, division: Division, shelves: Shelves) -> Table | None:
    """Put a batch on the shelves. Return rows that cannot be valid, if there are any."""
    user = ids_in(table, columns.user)
    assert user is not None
    block = division.block_of(user)
    if block.min() < 0:
        return table
    shelves.put(table, block)
    for number in np.flatnonzero(np.bincount(block)).tolist():
        if shelves.sizes[number] > _MOST_BLOCK_BYTES:
            raise InputError(
                table.where(int(np.argmax(block == number))),
                f": the rows of a few users take more than the limit of {limits.size_text(_MOST_BLOCK_BYTES)}. "
                "Keep each user's best items, and only the columns that count",
            )
        if shelves.rows[number] > division.max_rows:
            return shelves.take(number)
    return None


def _read_alike(tables: Iterator[Table], columns: Columns, expected: Expected) -> Iterator[Block]:
    """Read each block as a file of its own. All must agree on which end of the values is the best."""
    is_rank = None
    for table in tables:
        rows = rows_in(table, columns, expected)
        if is_rank not in (None, rows.is_rank):
            raise InputError(rows.where(0), TWO_WAYS)
        is_rank = rows.is_rank
        yield Block(rows)
