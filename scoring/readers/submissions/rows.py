"""A submission's rows, and the messages that point at some of them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from scoring.data.errors import InputError
from scoring.data.messages import Place
from scoring.data.phrases import counted, id_text  # noqa: F401
from scoring.tables.cells import Table

EXAMPLES = 4


@dataclass(frozen=True, eq=False)
class Rows:
    """Ids are as written, or integers. A file that gives only values has no `user`, or no ids at all."""

    table: Table
    user: pl.Series | None
    item: pl.Series | None
    value: NDArray[np.float64]  # NaN where a cell is no number
    value_column: int | None  # None when the order of the items stands for their ranks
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
        return self.table.where(self._table_row(row))

    def pair(self, row: int) -> str:
        columns = (("user", self.user), ("item", self.item))
        return ", ".join(f"{role} {id_text(ids[int(row)])}" for role, ids in columns if ids is not None)

    def cell(self, row: int) -> object:
        """The value as it was written."""
        return None if self.value_column is None else self.table.columns[self.value_column][int(row)]

    def printed_lists(self) -> pl.Series | None:
        """For each item that was cut out of a list written as text, that text. Null for the other items."""
        if self.list_column is None or self.source is None or self.item is None:
            return None
        cells = self.table.text(self.list_column).gather(self.source)
        cut = (cells != self.item).fill_null(False)
        if self.list_column in self.table.lists:
            cut &= self.table.lists[self.list_column].is_null().gather(self.source)
        return cells.zip_with(cut, cells.clear(len(cells)))

    def fault(self, rows: NDArray[Any], problem: str, cause: str) -> InputError:
        """An error about the first of some rows, with their count and the next few places."""
        count = ""
        if len(rows) > 1:
            lines = dict.fromkeys(self.table.line(self._table_row(row)) for row in rows[:EXAMPLES])
            others = [str(line) for line in lines][1:]
            unit = self.table.origin.unit + "s" * (len(others) > 1)
            also = f"; next on {unit} {', '.join(others)}" if others else ""
            count = f" ({len(rows):,} such {'rows' if self.source is None else 'entries'}{also})"
        return InputError(self.where(rows[0]), f": {problem}{count}. {cause}")

    def _table_row(self, row: int) -> int:
        return int(row if self.source is None else self.source[row])
