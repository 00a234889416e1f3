"""A submission's rows, and the messages that point at some of them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from scoring.data.errors import InputError
from scoring.data.messages import Place
from scoring.data.numbers import null_unless
from scoring.data.phrases import id_text
from scoring.tables.cells import Table


@dataclass(frozen=True, kw_only=True)
class Expected:
    """What a task can tell the reader beforehand."""

    max_rows: int
    lists: bool = False  # a list for each user, and not a value for each given pair
    ranked: bool = False  # only the order of the values counts
    rows: int | None = None
    integer_ids: bool = False
    below_thousand: bool = False  # so that 3,125 can only be a decimal
    item_ids: pl.Series | None = None  # so that an id with brackets or a colon is not taken for a list
    is_block: bool = False  # the table is a part of a file, with all the rows of some users


@dataclass(frozen=True, eq=False)
class Rows:
    """Ids are as written, or integers. A file that gives only values has no `user`, or no ids at all."""

    table: Table
    user: pl.Series | None
    item: pl.Series | None
    value: NDArray[np.float64]  # NaN where a cell is no number
    value_column: int | None = None  # None when the order of the items stands for their ranks
    is_rank: bool = False
    # Where one line holds a whole list: the table's row behind each row. An empty list has a null item.
    source: NDArray[Any] | None = None
    # Whether the lowest value is the best without being a place in a list, so that fractions are no surprise.
    is_distance: bool = False
    list_column: int | None = None  # the table's column that `source` points into

    def __len__(self) -> int:
        return len(self.value)

    def note(self, text: str) -> None:
        self.table.origin.note(text)

    def where(self, row: int) -> Place:
        if self.source is not None:
            row = self.source[row]
        return self.table.where(int(row))

    def pair(self, row: int) -> str:
        """Name a row by its ids."""
        columns = (("user", self.user), ("item", self.item))
        return ", ".join(f"{role} {id_text(ids[int(row)])}" for role, ids in columns if ids is not None)

    def cell(self, row: int) -> object:
        """Return the value as it was written."""
        return None if self.value_column is None else self.table.columns[self.value_column][int(row)]

    def printed_lists(self) -> pl.Series | None:
        """Return, for each item that was cut out of a list written as text, that text; else null."""
        if self.list_column is None or self.source is None or self.item is None:
            return None
        cells = self.table.text(self.list_column).gather(self.source)
        cut = cells != self.item
        if self.list_column in self.table.lists:
            cut &= self.table.lists[self.list_column].is_null().gather(self.source)
        return null_unless(cut, cells)

    def fault(self, rows: NDArray[Any], problem: str, cause: str) -> InputError:
        """Return an error about the first of some rows, with their count and the next few places."""
        if self.source is None:
            return self.table.fault(rows, problem, cause)
        return self.table.fault(self.source[rows], problem, cause, such="entries")
