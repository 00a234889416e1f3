"""Checks rows of ratings, piece by piece, and packs them into narrow arrays."""

from typing import NamedTuple

import numpy as np
import polars as pl

from scoring.data.errors import InputError
from scoring.data.growing import GrowingArray
from scoring.data.ids import IdEncoder, id_warnings
from scoring.data.messages import Message
from scoring.data.numbers import null_unless
from scoring.data.phrases import shown
from scoring.data.ratings import Ratings
from scoring.data.times import TimeColumn, TimeReader
from scoring.readers.roles import Roles
from scoring.readers.skipped import yes_or_no
from scoring.tables import limits
from scoring.tables.cells import Fault, Table, all_of


class BadRows(NamedTuple):
    """The rows of one piece that cannot be used, and what is wrong with the first."""

    total: int
    first_line: int
    message: str


class RatingsBuilder:
    """Builds `Ratings` from the pieces of one table. Notes and warnings go to the table's origin."""

    def __init__(self, roles: Roles, first: Table) -> None:
        self._roles, self._origin = roles, first.origin
        self._numbers = first.number_reader()
        self._times = TimeReader(first.origin.settings, first.origin.note)
        self._ids = {
            role: IdEncoder()
            for role in ("user", "item", "event")
            if role != "event" or role in roles.columns
        }
        self._rating = GrowingArray(np.float32)
        self._time = TimeColumn()
        self.rows = 0

    def add(self, table: Table) -> BadRows | None:
        """Take the good rows of a piece, and report the others."""
        cells = {role: table.columns[index] for index, role in enumerate(self._roles.columns) if role != "_"}
        if table.block is not None:
            cells["item"] = table.block
        values = {role: id_cells(cells[role]) for role in self._ids}
        if "rating" in cells:
            if self._roles.yes_or_no:
                ratings = yes_or_no(cells["rating"]).cast(pl.Float64)
            else:
                ratings = self._numbers.read(cells["rating"], table.where)
            values["rating"] = null_unless(ratings.is_finite(), ratings)
        if "time" in cells:
            ticks = self._times.read(cells["time"], table.where)
            values["time"] = ticks.values
        bad = None
        if table.faults or any(column.null_count() for column in values.values()):
            good = all_of([column.is_not_null() for column in values.values()])
            faults = table.faults[:1]
            for row in (~good).arg_true().head(1):
                role = next(role for role, column in values.items() if column[row] is None)
                cause = self._cause(role, cells[role].cast(pl.String)[row])
                faults.append(Fault(int(table.lines[row]), cause))
            line, cause, _ = min(faults)
            total = int((~good).sum()) + len(table.faults)
            bad = BadRows(total, line, Message(self._origin.where(line), ": ", cause))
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

    def _cause(self, role: str, cell: str | None) -> str:
        if cell is None:
            return f"the {role} is missing"
        if role == "rating" and self._roles.yes_or_no:
            return f"the rating {shown(cell)} is not yes or no, as the first ones are"
        if role == "rating":
            return f"the rating {shown(cell)} is not a finite number"
        if role == "time" and self._times.unit:
            return f"the time {shown(cell)} is not a time like the others, which are {self._times.unit}"
        if role == "time":
            return f"the time {shown(cell)} is not a time such as 2024-01-31T09:30:00Z"
        return f"the {role} is missing (written as {shown(cell)})"

    def finish(self) -> Ratings:
        (user, user_ids), (item, item_ids) = map(self._finish_ids, ("user", "item"))
        event, event_ids = self._ids["event"].finish() if "event" in self._ids else (None, None)
        if "," in self._numbers.marks_seen:
            self._origin.note("the comma in ratings was read as the decimal mark")
        rating = self._rating.finish() if "rating" in self._roles.columns else None
        time = self._time.finish() if "time" in self._roles.columns else None
        return Ratings(
            user,
            item,
            rating,
            time,
            user_ids,
            item_ids,
            self._time.per_second,
            self._roles.yes_or_no,
            event,
            event_ids,
        )

    def _finish_ids(self, role: str) -> tuple[np.ndarray, pl.Series]:
        codes, ids = self._ids[role].finish()
        if example := self._ids[role].respelt_example:
            self._origin.note(f"{role} ids such as {shown(example)} were read as integers")
        self._origin.warnings += id_warnings(role, ids)
        return codes, ids


def id_cells(cells: pl.Series) -> pl.Series:
    """Turn a column of floats into integers, if that is what they are."""
    if not cells.dtype.is_float():
        return cells
    cells = cells.fill_nan(None)
    exact_below = 2.0**53 if cells.dtype == pl.Float64 else 2.0**24
    if (cells.abs() >= exact_below).any():
        raise InputError(
            "the ids are floating-point numbers too large to keep every digit. Store them as text"
        )
    return cells.cast(pl.Int64) if (cells == cells.floor()).all() else cells
