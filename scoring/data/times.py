"""A column of times, in any unit or spelling, as ticks since 1970."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from scoring.data.dates import DateReader
from scoring.data.growing import GrowingArray
from scoring.data.numbers import Locate, NumberReader, null_unless
from scoring.data.settings import ReadSettings

_MICRO = 1_000_000
_PER_SECOND = {"seconds": 1, "milliseconds": 1000, "microseconds": _MICRO, "nanoseconds": 1000 * _MICRO}
_SERIAL = "spreadsheet day numbers"
# A date and a clock written without marks, and how many digits that takes.
_COMPACT = {
    "dates like 20240131": 8,
    "dates and hours like 2024013121": 10,
    "dates and times like 202401312130": 12,
    "dates and times like 20240131213059": 14,
    "dates and times like 20240131213059250": 17,
}
_DAYS_OF_PROOF = 5
_SERIAL_1970, _SERIAL_2100 = 25_569, 73_051
# In seconds, the years 385 and 5138: far enough out to tell seconds from milliseconds after 1973.
_EARLIEST, _LATEST = -(5 * 10**10), 10**11


class Ticks(NamedTuple):
    """Times since 1970, null where a cell is no time."""

    values: pl.Series
    per_second: int


class TimeReader:
    """Reads a column piece by piece. Its first numbers fix the unit, and the rest must agree."""

    def __init__(self, settings: ReadSettings | None, note: Callable[[str], None]) -> None:
        self._dates, self._note = DateReader(settings, note), note
        self.unit: str | None = None

    def read(self, cells: pl.Series, where: Locate) -> Ticks:
        if cells.dtype == pl.Date:
            return _in_range(cells.cast(pl.Int64) * 86_400, 1)
        if isinstance(cells.dtype, pl.Datetime):
            return _in_range(cells.dt.epoch("us"), _MICRO)
        if cells.dtype.is_numeric():
            wide = pl.Int64 if cells.dtype.is_integer() else pl.Float64
            return self._from_numbers(cells.cast(wide, strict=False))
        cells = cells.cast(pl.String)
        dated = cells.head(1).cast(pl.Float64, strict=False).null_count() > 0
        if not dated and (whole := cells.cast(pl.Int64, strict=False)).count() == cells.count():
            return self._from_numbers(whole)
        written = self._dates.microseconds(cells, where) if dated else None
        if written is not None and written.count() == cells.count():
            return _in_range(written, _MICRO)
        numbers = NumberReader(comma_likely=True).read(cells, where)
        if written is None:
            written = self._dates.microseconds(cells.set(numbers.is_not_null(), None), where)
        if written.count() > numbers.count():
            # Among dates, a number is a time only if it is plainly one, and not a year or a total.
            numbers = null_unless(numbers >= 10**8, numbers)
        counted = self._from_numbers(numbers)
        return _in_range(written.fill_null(counted.values * (_MICRO // counted.per_second)), _MICRO)

    def _from_numbers(self, numbers: pl.Series) -> Ticks:
        if numbers.dtype.is_float():
            numbers = null_unless(numbers.is_finite(), numbers)
        if not numbers.count():
            return Ticks(numbers.cast(pl.Int64), 1)
        if self.unit is None:
            self.unit = _guess_unit(numbers.drop_nulls(), self._note)
            if self.unit != "seconds":
                self._note(f"times were read as {self.unit}")
        if self.unit in _COMPACT:
            return Ticks(_compact_times(numbers, _COMPACT[self.unit]), 1000)
        if self.unit == _SERIAL:
            days = null_unless(numbers.is_between(1, 3_000_000), numbers).cast(pl.Float64)
            # A spreadsheet's few decimals of a day mean the nearest second.
            return _in_range(((days - _SERIAL_1970) * 86_400).round().cast(pl.Int64), 1)
        per_second = _PER_SECOND[self.unit]
        if per_second > 1:
            # These would be times in the next coarser unit, and the first months of 1970 in this one.
            coarser = numbers.is_between(10**8, min(10**7 * per_second, 2**62))
            numbers = null_unless(~coarser, numbers)
        whole = _in_range(numbers.floor().cast(pl.Int64, strict=False), per_second).values
        if per_second > _MICRO:
            return Ticks(whole // 1000, _MICRO)
        if numbers.dtype.is_integer():
            return Ticks(whole, per_second)
        finer = _MICRO // per_second
        return Ticks(whole * finer + ((numbers - whole) * finer).round().cast(pl.Int64), _MICRO)


def _guess_unit(numbers: pl.Series, note: Callable[[str], None]) -> str:
    values = numbers.gather_every(1 + len(numbers) // 10_000).sort()
    # Not the very ends, so that one bad row is reported rather than changing the unit.
    low, middle, high = (values[int(len(values) * share)] for share in (0.05, 0.5, 0.95))
    if _SERIAL_1970 <= low <= high < _SERIAL_2100:
        return _SERIAL
    for name, digits in _COMPACT.items():
        if not 1900 <= low // 10 ** (digits - 4) <= high // 10 ** (digits - 4) <= 2100:
            continue
        # Ten such digits are also seconds of the 2030s, a few of which spell an hour by chance.
        tried = values.unique() if digits == 10 else values
        valid = tried.filter(_compact_times(tried, digits).is_not_null())
        if len(valid) > 0.9 * len(tried):
            if digits != 10 or (valid // 100).n_unique() >= _DAYS_OF_PROOF:
                return name
            note(f"times were read as seconds, but could be {name}. If so, write them as 2024-01-31T21:00")
    return next((name for name, size in _PER_SECOND.items() if abs(middle) < _LATEST * size), "seconds")


def _compact_times(numbers: pl.Series, digits: int) -> pl.Series:
    """Return milliseconds since 1970, null where the digits spell no time."""
    text = numbers.cast(pl.Int64, strict=False).cast(pl.String).str.extract(f"^([0-9]{{{digits}}})$")
    text = text.str.pad_end(17, "0")
    seconds = text.str.head(14).str.to_datetime("%Y%m%d%H%M%S", time_unit="ms", strict=False)
    return seconds.cast(pl.Int64) + text.str.tail(3).cast(pl.Int64)


def _in_range(values: pl.Series, per_second: int) -> Ticks:
    inside = values.is_between(max(_EARLIEST * per_second, -(2**62)), min(_LATEST * per_second, 2**63 - 1))
    return Ticks(null_unless(inside, values), per_second)


class TimeColumn:
    """Collects times in the coarsest ticks and the narrowest type that hold them exactly."""

    def __init__(self) -> None:
        self._ticks = GrowingArray(np.uint32)
        self.per_second = 1

    def add(self, ticks: Ticks) -> None:
        values, per_second = ticks.values.to_numpy(), ticks.per_second
        while per_second > self.per_second and np.array_equal((coarser := values // 1000) * 1000, values):
            values, per_second = coarser, per_second // 1000
        if per_second > self.per_second:
            self._ticks.widen(np.int64)
            self._ticks.view()[:] *= per_second // self.per_second
            self.per_second = per_second
        elif per_second < self.per_second:
            values = values * (self.per_second // per_second)
        if values.min(initial=0) < 0 or values.max(initial=0) >= 2**32:
            self._ticks.widen(np.int64)
        self._ticks.extend(values)

    def finish(self) -> NDArray[np.integer[Any]]:
        return self._ticks.finish()
