"""From a file or a frame to rows of ids and values."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from scoring.errors import InputError
from scoring.formats.cells import Origin, Table
from scoring.formats.submissions.clean import read_clean
from scoring.formats.submissions.columns import Columns, list_columns, pair_columns
from scoring.formats.submissions.lists import ranked_rows, whole_lists
from scoring.formats.submissions.rows import Rows
from scoring.formats.table import read_table


@dataclass(frozen=True, kw_only=True)
class Expected:
    """What a task can tell the reader beforehand."""

    max_rows: int
    lists: bool = False  # a list for each user, and not a value for each given pair
    ranked: bool = False  # only the order of the values counts
    rows: int | None = None
    integer_ids: bool = False
    below_thousand: bool = False  # so that 3,125 can only be a decimal


def read_rows(path: Path, expected: Expected, *, max_bytes: int) -> Rows:
    table = read_clean(path, max_bytes, expected.max_rows) if expected.integer_ids else None
    if table is None:
        table = read_table(path, max_bytes=max_bytes, max_rows=expected.max_rows)
    if not expected.lists and _is_cut_at_decimal_commas(table):
        table = read_table(path, max_bytes=max_bytes, max_rows=expected.max_rows, separator="")
        table.origin.note("read each line as one number with a decimal comma")
    return _rows(table, expected)


def rows_of_frame(frame: pl.DataFrame, expected: Expected) -> Rows:
    """Messages count a frame's rows from 0."""
    if frame.is_empty():
        raise InputError("the predictions have no rows")
    columns = [
        column.cast(pl.List(pl.String)).list.join(" ") if column.dtype.is_nested() else column
        for column in frame
    ]
    return _rows(Table(frame.columns, columns, range(len(frame)), Origin("frame", unit="row")), expected)


def _is_cut_at_decimal_commas(table: Table) -> bool:
    """Lines such as `3,75`, which are told from `user,item` by how few values the first part takes."""
    if table.header is not None or table.width != 2 or table.separator != ",":
        return False
    whole, fraction = table.text(0), table.text(1)
    digits = whole.str.contains(r"^-?[0-9]{1,2}$").all() and fraction.str.contains(r"^[0-9]+$").all()
    return bool(digits) and whole.n_unique() <= min(22, len(table) // 2)


def _rows(table: Table, expected: Expected) -> Rows:
    table = _without_column_numbers(table, expected.rows)
    columns = list_columns(table) if expected.lists else pair_columns(table, ranked=expected.ranked)
    user = _ids(table, columns.user)
    if columns.value is None:
        assert user is not None and columns.item is not None
        return whole_lists(table, user, table.text(columns.item), expected.max_rows)
    item = table.block if table.block is not None else _ids(table, columns.item)
    values = _values(table, columns.value, expected)
    rows = Rows(table, user, item, values, columns.value, columns.meaning == "rank")
    if expected.lists and columns.meaning == "unnamed":
        return ranked_rows(rows)
    if item is None:
        _require_order(rows, columns)
    return rows


def _without_column_numbers(table: Table, rows: int | None) -> Table:
    """pandas heads unnamed columns 0, 1, 2, which can be told from data only by the row too many."""
    if table.header is None and table.block is None and len(table) - 1 == rows:
        first = [str(column[0]) for column in table.columns]
        if first == [str(number) for number in range(table.width)]:
            table.origin.note(f"took the first line, {','.join(first)}, for the header that pandas writes")
            return replace(table.rows_from(1), header=first)
    return table


def _ids(table: Table, column: int | None) -> pl.Series | None:
    if column is None:
        return None
    if table.columns[column].dtype in (pl.Int32, pl.Int64) and not table.columns[column].null_count():
        return table.columns[column]
    integers = table.integers(column)
    return table.text(column) if integers is None else integers


def _values(table: Table, column: int, expected: Expected) -> NDArray[np.float64]:
    try:
        numbers = table.numbers(column)
    except InputError as error:
        if not expected.below_thousand:
            # A submission has no flag for the decimal mark.
            raise InputError(str(error).partition(", or name the decimal mark")[0]) from None
        numbers = table.numbers(column, decimal=",")
    return numbers.to_numpy()


def _require_order(rows: Rows, columns: Columns) -> None:
    """Without ids only the order tells which pair a value is for, and an index shows when it was changed."""
    index = None if columns.index is None else rows.table.integers(columns.index)
    if index is not None and len(back := np.flatnonzero(np.diff(index.to_numpy()) <= 0) + 1):
        raise rows.fault(
            back,
            f"row number {index[int(back[0])]} is out of order",
            "The rows were reordered or joined, so their pairs cannot be told. Write user,item,prediction",
        )
