"""Checks rows of ratings, piece by piece, and packs them into narrow arrays."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl

from scoring.data.errors import InputError
from scoring.data.growing import GrowingArray
from scoring.data.ids import IdEncoder, id_warnings
from scoring.data.messages import Message
from scoring.data.numbers import NumberReader
from scoring.data.ratings import Ratings
from scoring.data.settings import ReadSettings
from scoring.data.times import TimeColumn, TimeReader
from scoring.readers.roles import Roles
from scoring.readers.skipped import yes_or_no
from scoring.tables import limits
from scoring.tables.cells import Table, shown


@dataclass(frozen=True)
class BadRows:
    """The rows of one piece that cannot be used, and what is wrong with the first."""

    count: int
    first_line: int
    message: str


class Assembly:
    def __init__(
        self, roles: Roles, settings: ReadSettings, numbers: NumberReader, note: Callable[[str], None]
    ) -> None:
        self._roles, self._note = roles, note
        self._numbers = numbers
        self._times = TimeReader(settings.date_order, note)
        self._ids = {"user": IdEncoder(), "item": IdEncoder()}
        self._rating = GrowingArray(np.float32)
        self._time = TimeColumn()
        self.rows = 0
        self.warnings: list[str] = []

    def add(self, table: Table) -> BadRows | None:
        """Take the good rows of a piece, and report the others."""
        cells = {role: table.columns[index] for index, role in enumerate(self._roles.columns) if role != "_"}
        if table.block is not None:
            cells["item"] = table.block
        values = {role: _id_cells(cells[role]) for role in self._ids}
        if "rating" in cells:
            if self._roles.yes_or_no:
                ratings = yes_or_no(cells["rating"]).cast(pl.Float64)
            else:
                ratings = self._numbers.read(cells["rating"], table.where)
            finite = ratings.is_finite()
            values["rating"] = ratings if finite.all() else ratings.set((~finite).fill_null(False), None)
        if "time" in cells:
            ticks = self._times.read(cells["time"], table.where)
            values["time"] = ticks.values
        bad = None
        if table.faults or any(column.null_count() for column in values.values()):
            good = pl.DataFrame(values).select(pl.all_horizontal(pl.all().is_not_null())).to_series()
            bad = self._describe(table, cells, values, good)
            values = {role: column.filter(good) for role, column in values.items()}
        self.rows += len(values["user"])
        limits.check_rows(self.rows)
        for role, encoder in self._ids.items():
            encoder.add(values[role])
        if "rating" in values:
            self._add_ratings(values["rating"])
        if "time" in values:
            self._time.add(ticks._replace(values=values["time"]))
        return bad

    def _add_ratings(self, ratings: pl.Series) -> None:
        # Adding zero turns -0.0 into 0.0, so that it is written as in a clean file.
        values = ratings.to_numpy() + 0.0
        with np.errstate(over="ignore"):
            if not np.array_equal(values.astype(np.float32), values):
                self._rating.widen(np.float64)
        self._rating.extend(values)

    def _describe(
        self, table: Table, cells: dict[str, pl.Series], values: dict[str, pl.Series], good: pl.Series
    ) -> BadRows:
        rows = (~good).arg_true()
        causes = [(fault.line, fault.cause) for fault in table.faults[:1]]
        if len(rows):
            row = rows[0]
            role = next(role for role, column in values.items() if column.is_null()[row])
            causes.append((int(table.lines[row]), self._cause(role, cells[role].cast(pl.String)[row])))
        line, cause = min(causes)
        return BadRows(len(rows) + len(table.faults), line, Message(table.origin.where(line), ": ", cause))

    def _cause(self, role: str, cell: str | None) -> str:
        if cell is None:
            return f"the {role} is missing"
        if role == "rating" and self._roles.yes_or_no:
            return f"the rating {shown(cell)} is not yes or no, as the first ones are"
        if role == "rating":
            return f"the rating {shown(cell)} is not a finite number"
        if role == "time":
            like = (
                f"like the others, which are {self._times.unit}"
                if self._times.unit
                else "such as 2024-01-31T09:30:00Z"
            )
            return f"the time {shown(cell)} is not a time {like}"
        return f"the {role} is missing (written as {shown(cell)})"

    def finish(self) -> Ratings:
        (user, user_ids), (item, item_ids) = (self._finish_ids(role) for role in self._ids)
        if self._numbers.found_commas:
            self._note("the comma in ratings was read as the decimal mark")
        return Ratings(
            user=user,
            item=item,
            rating=self._rating.finish() if "rating" in self._roles.columns else None,
            time=self._time.finish() if "time" in self._roles.columns else None,
            user_ids=user_ids,
            item_ids=item_ids,
            ticks_per_second=self._time.per_second,
            yes_or_no=self._roles.yes_or_no,
        )

    def _finish_ids(self, role: str) -> tuple[np.ndarray, pl.Series]:
        codes, ids = self._ids[role].finish()
        if example := self._ids[role].respelt_example:
            self._note(f"{role} ids such as {shown(example)} were read as integers")
        self.warnings += id_warnings(role, ids)
        return codes, ids


def _id_cells(cells: pl.Series) -> pl.Series:
    if not cells.dtype.is_float():
        return cells
    cells = cells.fill_nan(None)
    exact_below = 2.0 ** (53 if cells.dtype == pl.Float64 else 24)
    if (cells.abs() >= exact_below).any():
        raise InputError(
            "the ids are floating-point numbers too large to keep every digit. Store them as text"
        )
    return cells.cast(pl.Int64) if (cells == cells.floor()).all() else cells
