"""From a file or a frame to rows of ids and values."""

import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from scoring.data.errors import InputError
from scoring.data.phrases import counted, shown
from scoring.readers.submissions.columns import Columns, has_names, list_columns, pair_columns
from scoring.readers.submissions.ignored import note_ignored
from scoring.readers.submissions.lists import ranked_rows, whole_lists
from scoring.readers.submissions.plain_csv import read_plain_csv
from scoring.readers.submissions.rows import Expected, Rows
from scoring.tables.cells import ENTRY_MARK, Origin, Table
from scoring.tables.literal import LiteralReading
from scoring.tables.names import measure_of
from scoring.tables.opening import read_table
from scoring.tables.printed import PLAIN_LISTS


def read_rows(
    path: Path, expected: Expected, *, max_bytes: int, literal: LiteralReading | None = None
) -> Rows:
    """Read a submission's file, by the usual rules or else literally."""
    table = read_plain_csv(path, max_bytes, expected.max_rows) if expected.integer_ids else None
    read = partial(read_table, path, max_bytes=max_bytes, max_rows=expected.max_rows, literal=literal)
    table = table or read()
    if not expected.lists and _is_cut_at_decimal_commas(table):
        table = read(separator="")
        table.origin.note("read each line as one number with a decimal comma")
    return rows_of_table(table, expected)


def rows_of_frame(frame: pl.DataFrame, expected: Expected) -> Rows:
    """Read predictions from a frame. Messages count a frame's rows from 0."""
    if frame.is_empty():
        raise InputError("the predictions have no rows")
    columns = frame.get_columns()
    for index, column in enumerate(frame):
        if column.dtype == pl.Struct or getattr(column.dtype, "inner", pl.Null).is_nested():
            raise InputError(f"the column {shown(column.name)} holds objects or pairs. {PLAIN_LISTS}")
        if column.dtype.is_nested():
            columns[index] = ENTRY_MARK + column.cast(pl.List(pl.String)).list.join(ENTRY_MARK)
    table = Table(frame.columns, columns, range(len(frame)), Origin("frame", unit="row"))
    return rows_of_table(table.with_real_lists(), expected)


def _is_cut_at_decimal_commas(table: Table) -> bool:
    """Say whether lines are like `3,75`, which is told from `user,item` by how few values the first part takes."""
    if table.header is not None or table.width != 2 or table.origin.separator != ",":
        return False
    whole, fraction = table.text(0), table.text(1)
    digits = whole.str.contains(r"^-?[0-9]{1,2}$").all() and fraction.str.contains(r"^[0-9]+$").all()
    return digits and whole.n_unique() <= min(22, len(table) // 2)


def rows_of_table(table: Table, expected: Expected) -> Rows:
    """Find a whole table's columns, and read them."""
    table = _without_column_numbers(table, expected.rows)
    columns = list_columns(table) if expected.lists else pair_columns(table, ranked=expected.ranked)
    note_ignored(table, columns, lists=expected.lists)
    return rows_in(table, columns, expected)


def rows_in(table: Table, columns: Columns, expected: Expected) -> Rows:
    """Read the rows of a table whose columns are known."""
    user = ids_in(table, columns.user)
    if columns.value is None:
        assert user is not None and columns.item is not None
        return whole_lists(table, user, columns.item, expected)
    item = table.block if table.block is not None else ids_in(table, columns.item)
    values = _values(table, columns.value, expected)
    rows = Rows(table, user, item, values, columns.value, columns.meaning == "rank")
    if item is None:
        _require_order(rows, columns)
    name = table.name(columns.value) if has_names(table) else None
    rows = _with_direction(rows, name, columns, expected)
    return _with_masks_last(rows) if expected.ranked else rows


def _with_direction(rows: Rows, name: str | None, columns: Columns, expected: Expected) -> Rows:
    """Settle which end of the values is the best: by their column's name, or else by the values."""
    origin, measure = rows.table.origin, measure_of(name or "")
    if expected.lists and columns.meaning == "unnamed" and (measure is None or origin.literal):
        if measure and origin.literal:
            origin.literal.differs = True
        rows = ranked_rows(rows, name)
    lowest_is_best = measure != "score"
    if measure is None or lowest_is_best == rows.is_rank:
        return replace(rows, is_distance=measure == "distance")
    if not expected.ranked:
        doubt = f"the column {shown(name)} holds no predicted ratings, by its name"
        origin.refuse(doubt, ". If it does, head it prediction")
        return rows
    if origin.literal:
        end = "lowest" if lowest_is_best else "highest"
        origin.refuse(
            f"the name of the column {shown(name)} says that its {end} value is the best. "
            "Confirm that by heading it rank (the lowest is the best) or score (the highest is)"
        )
        return rows
    if lowest_is_best:
        rows.note(f"the lowest value of the column {shown(name)} was taken as the best")
    return replace(rows, is_rank=lowest_is_best, is_distance=measure == "distance")


def _with_masks_last(rows: Rows) -> Rows:
    """Rank last the items that a model rules out by infinity at the bad end."""
    sign = 1.0 if rows.is_rank else -1.0
    worst = rows.value.max() if rows.is_rank else rows.value.min()
    if np.isfinite(worst):
        return rows
    masked, finite = rows.value == sign * np.inf, rows.value[np.isfinite(rows.value)]
    if not masked.any() or not len(finite):
        return rows
    last = float((sign * finite).max())
    beyond = sign * min(last + max(1.0, abs(last)), sys.float_info.max)
    rows.note(
        f"{counted(int(masked.sum()), 'item')} with the value {sign * np.inf} (first on "
        f"{rows.where(int(masked.argmax()))}): taken as masked, and ranked last"
    )
    return replace(rows, value=np.where(masked, beyond, rows.value))


def _without_column_numbers(table: Table, rows: int | None) -> Table:
    """Take 0, 1, 2 for the header that pandas writes. Only the row too many tells it from data."""
    if table.header is None and table.block is None and len(table) - 1 == rows:
        first = [str(column[0]) for column in table.columns]
        if first == [str(number) for number in range(table.width)]:
            table.origin.note(f"took the first line, {','.join(first)}, for the header that pandas writes")
            return replace(table.rows_from(1), header=first)
    return table


def ids_in(table: Table, column: int | None) -> pl.Series | None:
    """Return a column of ids: as integers if all are plain ones, else as text."""
    if column is None:
        return None
    cells = table.columns[column]
    integers = cells if cells.dtype == pl.Int32 and not cells.null_count() else table.integers(column)
    return table.text(column) if integers is None else integers


def _values(table: Table, column: int, expected: Expected) -> NDArray[np.float64]:
    try:
        return table.numbers(column).to_numpy()
    except InputError:
        if not expected.below_thousand:
            raise
    return table.numbers(column, decimal=",").to_numpy()


def _require_order(rows: Rows, columns: Columns) -> None:
    """Refuse an index that is out of order, since without ids only the order tells the pairs."""
    index = None if columns.index is None else rows.table.integers(columns.index)
    if index is not None and len(back := np.flatnonzero(np.diff(index.to_numpy()) <= 0) + 1):
        raise rows.fault(
            back,
            f"row number {index[int(back[0])]} is out of order",
            "The rows were reordered or joined, so their pairs cannot be told. Write user,item,prediction",
        )
