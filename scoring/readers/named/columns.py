"""Collectors that turn a column's pieces into one narrow array: of ids, of numbers, or of lists of ids."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
import polars as pl

from scoring.data.arrays import Floats, Integers
from scoring.data.chunks import tally
from scoring.data.errors import InputError
from scoring.data.growing import GrowingArray
from scoring.data.id_lookup import Codes, Ids
from scoring.data.ids import IdEncoder
from scoring.data.numbers import NumberReader, narrowed
from scoring.data.phrases import shown
from scoring.readers.named.table import Collector
from scoring.readers.ratings_builder import id_cells
from scoring.tables import limits
from scoring.tables.cells import Origin, Table
from scoring.tables.printed import PLAIN_LISTS, listed_items, refuse_sets

# Anything but ids with single spaces between them.
_NOT_PLAIN = r"[\[({,;|…]|\.\.\.|:[-0-9.]+( |$)|  |[^\S ]"
_Lists = tuple[pl.Series, pl.Series]  # the length of each, and all their items
_TRUTH_VALUES = {
    spelt: digit
    for word, digit in (("true", "1"), ("false", "0"))
    for spelt in (word, word.title(), word.upper())
}


class Coded(NamedTuple):
    """A column of ids: the distinct ones as text, and the place of each cell's among them."""

    ids: pl.Series
    codes: Codes

    @classmethod
    def of(cls, column: pl.Series) -> "Coded":
        ids = Ids(column := narrowed(column))
        return cls(ids.text, ids.find(column))

    def at(self, row: int) -> str:
        return self.ids[int(self.codes[row])]

    def take(self, rows: Integers) -> "Coded":
        return Coded(self.ids, self.codes[rows])

    def cells(self, rows: slice | Integers = slice(None)) -> pl.Series:
        return self.ids.gather(self.codes[rows])

    def among(self, known: Ids) -> tuple[Codes, bool]:
        """Find the distinct ids among known ones, as `Ids.match` does."""
        if self.ids is known.text:
            return np.arange(len(known), dtype=np.int32), False
        return known.match(narrowed(self.ids))


class IdColumn(Collector):
    """Collects ids. An empty cell is refused, unless it is `optional`: then it is the id ""."""

    def __init__(self, column: int, *, optional: bool = False) -> None:
        self._column, self._optional, self._encoder = column, optional, IdEncoder()

    def add(self, table: Table) -> None:
        cells, name = id_cells(table.columns[self._column]), table.label(self._column)
        if cells.null_count():
            if not self._optional:
                cause = "Was the file cut off?" if _ends_in(table, cells.is_null()) else "Every row needs one"
                raise table.fault(cells.is_null().arg_true().to_numpy(), f"the {name} is empty", cause)
            cells = cells.cast(pl.String).fill_null("")
        self._encoder.add(cells)
        self._origin, self._name = table.origin, name

    def finish(self) -> Coded:
        return _finished(self._encoder, self._origin, self._name)


class KnownIdColumn(IdColumn):
    """Collects ids that are expected to be known ones, and is many times quicker for as long as they are."""

    def __init__(self, column: int, known: Ids) -> None:
        super().__init__(column)
        self._known = known
        self._found: GrowingArray | None = GrowingArray(np.int32)

    def add(self, table: Table) -> None:
        if self._found is not None:
            cells = id_cells(table.columns[self._column])
            codes = self._known.find(narrowed(cells) if self._known.are_integers else cells)
            if codes.min(initial=0) >= 0:
                self._found.extend(codes)
                return
            self._encoder.add(self._known.text.gather(self._found.finish()))
            self._found = None
        super().add(table)

    def finish(self) -> Coded:
        if self._found is None:
            return super().finish()
        codes = self._found.finish()
        if (used := tally(codes, len(self._known)) > 0).all():
            return Coded(self._known.text, codes)
        return Coded(self._known.text.filter(used), (np.cumsum(used, dtype=np.int32) - 1)[codes])


class NumberColumn(Collector):
    """Collects finite numbers. A cell may be empty, and is then NaN, only beside an empty one of `beside`."""

    def __init__(self, column: int, what: str, *, beside: int | None = None, infinite: bool = False) -> None:
        self._column, self._what, self._beside, self._infinite = column, what, beside, infinite
        self._values = GrowingArray(np.float64)
        self._reader: NumberReader | None = None

    def add(self, table: Table) -> None:
        self._reader = self._reader or table.number_reader()
        cells = table.columns[self._column]
        values = self._reader.read(cells, table.where).to_numpy()
        bad = np.isnan(values) if self._infinite else ~np.isfinite(values)
        if self._beside is not None:
            bad &= table.columns[self._beside].is_not_null().to_numpy()
        if len(rows := np.flatnonzero(bad)):
            cell = cells[int(rows[0])]
            problem = "is empty" if cell is None else f"is {shown(cell)}, which is not a finite number"
            cause = "Was the file cut off?" if _ends_in(table, pl.Series(bad)) else "Write a plain number"
            raise table.fault(rows, f"the {self._what} {problem}", cause)
        self._values.extend(values + 0.0)

    def finish(self) -> Floats:
        return self._values.finish()


class AnswerColumn(NumberColumn):
    """Collects an answer file's numbers. True and False are 1 and 0, and a row that is never scored needs none."""

    def __init__(self, column: int, what: str, item: int | None, usage: int | None) -> None:
        super().__init__(column, what, beside=item)
        self._usage = usage

    def add(self, table: Table) -> None:
        cells = table.columns[self._column]
        if not cells.dtype.is_numeric():
            cells = table.text(self._column)
            cells = cells.replace(_TRUTH_VALUES) if cells.is_in(list(_TRUTH_VALUES)).any() else cells
        if self._usage is not None:
            ignored = (table.text(self._usage).str.to_lowercase() == "ignored").fill_null(False)
            cells = cells.set(ignored, 0 if cells.dtype.is_numeric() else "0") if ignored.any() else cells
        columns = [cells if at == self._column else column for at, column in enumerate(table.columns)]
        super().add(replace(table, columns=columns))


class ListColumn(Collector):
    """Collects a list of ids for each row: from one cell if it is to be `split`, or else one from each column.

    Only predictions have `known` ids, which are never taken apart.
    """

    def __init__(
        self,
        columns: Sequence[int],
        *,
        split: bool,
        known: pl.Series | None = None,
        max_items: int = limits.MAX_ROWS,
    ) -> None:
        self._columns, self._split, self._known, self._max_items = columns, split, known, max_items
        self._has_odd_ids = known is not None and known.str.contains(" ").any()
        self._lengths, self._encoder, self._count = GrowingArray(np.int32), IdEncoder(), 0

    def prepare(self, table: Table) -> Callable[[], None]:
        cells = table.columns[column := self._columns[0]]
        is_text = self._split and cells.dtype == pl.String and column not in table.lists
        return partial(self.add, table, _plain_lists(cells) if is_text and not self._has_odd_ids else None)

    def add(self, table: Table, plain: _Lists | None = None) -> None:
        for name in {table.name(column) for column in self._columns} & table.origin.nested:
            raise InputError(f"the column {shown(name)} holds objects or pairs. {PLAIN_LISTS}")
        cells = table.columns[self._columns[0]]
        if plain:
            lengths, items = plain
        elif len(self._columns) == 1 and (not self._split or cells.dtype != pl.String):
            cells = id_cells(cells)
            lengths, items = cells.is_not_null(), cells.drop_nulls()
        else:
            lengths, items = (
                self._from_cells(table) if self._split else _taken_apart(self._from_columns(table))
            )
        self._count += len(items)
        if self._count > self._max_items:
            raise InputError(f"the lists hold more than the limit of {self._max_items:,} items in all")
        self._lengths.extend(lengths.cast(pl.Int32).to_numpy())
        self._encoder.add(items)
        self._origin = table.origin

    def finish(self) -> tuple[Integers, Coded]:
        """Return the length of each row's list, and all their items."""
        return self._lengths.finish(), _finished(self._encoder, self._origin, "item")

    def _from_cells(self, table: Table) -> _Lists:
        column = self._columns[0]
        if self._known is not None:
            refuse_sets(table, table.columns[column])
        return _taken_apart(listed_items(table, column, self._known))

    def _from_columns(self, table: Table) -> pl.Series:
        places = {str(at): id_cells(table.columns[at]).cast(pl.String) for at in self._columns}
        return pl.DataFrame(places).select(pl.concat_list(pl.all()).list.drop_nulls()).to_series()


def _plain_lists(cells: pl.Series) -> _Lists | None:
    """Take apart lists of ids with single spaces between them. Return None for others."""
    if not cells.head(10).str.contains("[^0-9 ]").any() and (lists := _lists_of_digits(cells)):
        return lists
    return None if cells.str.contains(_NOT_PLAIN).any() else _taken_apart(cells.str.split(" "))


def _lists_of_digits(cells: pl.Series) -> _Lists | None:
    """Read lists of digits with single spaces between them, in a third of the usual time. Return None for others."""
    filled = cells.drop_nulls()
    text = f" {filled.str.join(' ')[0]} ".encode()
    codes = np.frombuffer(text, np.uint8)
    gap = codes == ord(" ")
    if not (gap | (codes - ord("0") < 10)).all() or (gap[1:] & gap[:-1]).any():
        return None
    if not (gap[:-2] & (codes[1:-1] == ord("0")) & ~gap[2:]).any():  # no leading zero would be lost
        with suppress(pl.exceptions.ComputeError):  # for an id that is too large
            items = pl.read_csv(
                b"id" + text, eol_char=" ", quote_char=None, schema={"id": pl.Int32}
            ).to_series()
            sizes = filled.str.len_bytes().to_numpy().astype(np.int64) + 1
            lengths = np.zeros(len(cells), np.int32)
            lengths[cells.is_not_null().to_numpy()] = np.add.reduceat(
                gap[1:], sizes.cumsum() - sizes, dtype=np.int32
            )
            return pl.Series(lengths), items
    return _taken_apart(cells.str.split(" "))


def _taken_apart(lists: pl.Series) -> _Lists:
    return lists.list.len().fill_null(0), lists.explode(empty_as_null=False, keep_nulls=False)


def _ends_in(table: Table, faulty: pl.Series) -> bool:
    return table.ends_mid_line and faulty.arg_true()[0] == len(table) - 1


def _finished(encoder: IdEncoder, origin: Origin, name: str) -> Coded:
    codes, ids = encoder.finish()
    if example := encoder.respelt_example:
        origin.note(f"ids such as {shown(example)} in {shown(name)} were read as integers")
    return Coded(ids, codes)
