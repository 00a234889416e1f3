"""Finding ids among those that a split has published."""

from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from scoring.data.chunks import chunks, in_parallel
from scoring.data.ids import whole_numbers
from scoring.data.numbers import plain_integers
from scoring.data.text_index import TextIndex

Codes = NDArray[np.int32]

_LARGEST_TABLE = 1 << 24
ZERO_LED = r"^0[0-9]+$"


class Ids:
    """Distinct ids, numbered from 0: in numeric order if all are plain integers, else by code point."""

    def __init__(self, column: pl.Series) -> None:
        integers = column if column.dtype == pl.Int32 else plain_integers(column)
        self._numbers = None if integers is None else _distinct(integers.to_numpy())
        self._ids = column.unique().drop_nulls().sort() if self._numbers is None else pl.Series(self._numbers)

    def __len__(self) -> int:
        return len(self._ids)

    @property
    def are_integers(self) -> bool:
        return self._numbers is not None

    @cached_property
    def text(self) -> pl.Series:
        return self._ids.cast(pl.String)

    def find(self, column: pl.Series) -> Codes:
        """Return the number of each id that is spelt exactly as published, and -1 for the others."""
        if self._numbers is None or not column.dtype.is_integer() or column.null_count() or not len(self):
            return self._index.find(column)
        if self._table is not None:
            return _look_up(column, self._table, shift=int(self._numbers[0] == 0))
        values = column.to_numpy()
        places = np.searchsorted(self._numbers, values).clip(max=len(self) - 1)
        return np.where(self._numbers[places] == values, places, -1).astype(np.int32)

    def match(self, column: pl.Series) -> tuple[Codes, bool]:
        """Find ids, letting `12.0`, `1.2e+01` and `012` also fit an id that alone has the value 12.

        The flag says whether any id was found only by putting its leading zeros back.
        """
        codes = self.find(column)
        if codes.min(initial=0) >= 0 or (self.are_integers and column.dtype.is_integer()):
            return codes, False
        strange = codes < 0
        mended = positions(_whole_numbers(column.filter(strange)), self._by_value["value"])
        codes = codes.copy()
        codes[strange] = np.append(self._by_value["code"].to_numpy(), -1)[mended]
        restored = bool(np.append(self._zero_led, False)[codes[strange]].any())
        if restored and not column.cast(pl.String).str.contains(ZERO_LED).any():
            # The zeros are gone from this column, so its `7` may as well have been `007`.
            codes[np.append(self._confusable, False)[codes]] = -1
        return codes, restored

    def lookalikes(self, column: pl.Series) -> list[str]:
        """Return published ids that differ only in leading zeros, if the column has their bare value."""
        if not self._confusable.any() or column.cast(pl.String).str.contains(ZERO_LED).any():
            return []
        values = self._values.filter(self._confusable)
        used = values.filter(values.is_in(_whole_numbers(column.unique()).drop_nulls().implode()))
        return self.text.filter(self._values == used[0]).head(3).to_list() if len(used) else []

    @cached_property
    def _index(self) -> TextIndex:
        return TextIndex(self.text)

    @cached_property
    def _table(self) -> Codes | None:
        numbers = self._numbers
        if numbers is None or numbers[0] < 0 or numbers[-1] > _LARGEST_TABLE:
            return None
        shift = int(numbers[0] == 0)
        table = np.full(numbers[-1] + shift + 2, -1, np.int32)
        table[numbers + shift] = np.arange(len(numbers))
        return table

    @cached_property
    def _values(self) -> pl.Series:
        """The value of each id that is all digits."""
        return self.text if self.are_integers else self.text.str.extract(r"^0*([0-9]+)$")

    @cached_property
    def _zero_led(self) -> NDArray[np.bool_]:
        return self.text.str.contains(ZERO_LED).to_numpy()

    @cached_property
    def _confusable(self) -> NDArray[np.bool_]:
        return (self._values.is_duplicated() & self._values.is_not_null()).to_numpy()

    @cached_property
    def _by_value(self) -> pl.DataFrame:
        frame = pl.DataFrame({"value": self._values, "code": np.arange(len(self), dtype=np.int32)})
        return frame.filter(~self._confusable).drop_nulls()


def _distinct(values: NDArray[Any]) -> NDArray[np.int64]:
    if not len(values) or values.min() < 0 or values.max() > _LARGEST_TABLE:
        return np.unique(values).astype(np.int64)
    present = np.zeros(values.max() + 1, bool)
    present[values] = True
    return np.flatnonzero(present)


def _look_up(column: pl.Series, table: Codes, shift: int) -> Codes:
    codes = np.empty(len(column), np.int32)

    def fill(rows: slice) -> None:
        values = column.slice(rows.start, rows.stop - rows.start).to_numpy()
        # An id outside the table is clipped to one of its two ends, where no id is.
        table.take(values + shift if shift else values, mode="clip", out=codes[rows])

    in_parallel(fill, chunks(len(column)))
    return codes


def positions(ids: pl.Series, among: pl.Series) -> Codes:
    """Return where each id stands among others, compared as text, or -1."""
    known = among.cast(pl.String).to_frame("id").with_row_index("position").unique("id", keep="last")
    found = ids.cast(pl.String).to_frame("id").join(known, on="id", how="left", maintain_order="left")
    return found["position"].cast(pl.Int32).fill_null(-1).to_numpy()


def _whole_numbers(column: pl.Series) -> pl.Series:
    """Write each cell in plain digits, where it is a whole number that has lost no digit."""
    return whole_numbers(column).str.replace(r"^\+?0*([0-9]+)(?:[.,]0{0,2})?$", "$1")
