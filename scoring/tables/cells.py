"""A table as it was written, with the place in the file that each row came from."""

from bisect import bisect_right
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from scoring.data.errors import InputError
from scoring.data.messages import Message, Place
from scoring.data.messages import Part as Words
from scoring.data.numbers import NumberReader, plain_integers
from scoring.data.phrases import shown, shown_names  # noqa: F401
from scoring.tables.literal import LiteralReading

# Stands before each entry of a real list, as JSON and Parquet have them, while the list is held as text.
ENTRY_MARK = "\0"


@dataclass
class Origin:
    """What is learnt about a file while it is read. All pieces of one table share it."""

    format: str = ""
    separator: str | None = None
    unit: str = "line"
    notes: list[str] = field(default_factory=list)
    # Notes on what may well be wrong.
    warnings: list[str] = field(default_factory=list)
    # Whether `ReadSettings` apply. They do to ratings, and not to submissions, items or weights.
    has_settings: bool = False
    literal: LiteralReading | None = None
    # Whether each line looks like an id followed by a list of its own length.
    ragged: bool = False
    # The columns with cells that no text stands for, such as objects or lists of pairs. Those cells are null.
    nested: set[str] = field(default_factory=set)
    ends_mid_line: bool = False
    share_read: float = 0.0
    # Several files are read as one, with their lines numbered straight through: (first line, name).
    parts: list[tuple[int, str]] = field(default_factory=list)

    # Set by a reader that has seen the first piece: columns to parse straight to numbers where that is safe.
    types: dict[int, pl.DataType] = field(default_factory=dict)

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def warn(self, text: str) -> None:
        if text not in self.warnings:
            self.warnings.append(text)

    def advice(self, *with_settings: Words, otherwise: str = "") -> str:
        """Return the words that fit whoever gave the file, who may have no settings to give."""
        return Message(*with_settings) if self.has_settings else otherwise

    def refuse(self, reason: str) -> None:
        """Raise an InputError, or in a literal reading record the objection and go on."""
        if self.literal is None:
            raise InputError(reason)
        self.literal.object(reason)

    def where(self, line: int) -> Place:
        """Return the file and the line that stand behind a line as it is numbered here."""
        if not self.parts:
            return Place(line, self.unit)
        first, name = self.parts[bisect_right(self.parts, line, key=lambda part: part[0]) - 1]
        return Place(line - first + 1, self.unit, name)


class Fault(NamedTuple):
    """A line that could not be divided into the table's columns."""

    line: int
    cause: str
    text: str


@dataclass(frozen=True)
class Table:
    """Rows without titles and blank lines. Columns are text, unless the file itself gives them types."""

    header: list[str] | None
    columns: list[pl.Series]
    lines: range | NDArray[np.int64]
    origin: Origin
    # In Netflix blocks, the id on the `Movie:` line above each row.
    block: pl.Series | None = None
    faults: list[Fault] = field(default_factory=list)
    # By column, the cells that are real lists, with their entries marked. `columns` has them joined by spaces.
    lists: dict[int, pl.Series] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def width(self) -> int:
        return len(self.columns)

    @property
    def format(self) -> str:
        return self.origin.format

    @property
    def separator(self) -> str | None:
        return self.origin.separator

    @property
    def notes(self) -> list[str]:
        return [*self.origin.notes, *self.origin.warnings]

    @property
    def ends_mid_line(self) -> bool:
        return self.origin.ends_mid_line

    def text(self, column: int) -> pl.Series:
        """The cells as trimmed text, null where empty."""
        return self.columns[column].cast(pl.String)

    def real_lists(self, column: int) -> pl.Series | None:
        """The entries of each cell that is a real list, and null for the other cells. None if there is none."""
        if column not in self.lists:
            return None
        entry = pl.element().str.strip_chars()
        return self.lists[column].str.split(ENTRY_MARK).list.eval(entry.filter(entry != ""))

    def with_real_lists(self) -> "Table":
        """Move the cells with marked entries to `lists`."""
        columns, lists = list(self.columns), {}
        for index, cells in enumerate(self.columns):
            if cells.dtype == pl.String and (listed := cells.str.starts_with(ENTRY_MARK)).any():
                listed = listed.fill_null(False)
                lists[index] = cells.zip_with(listed, cells.clear(len(cells)))
                spaced = cells.str.replace_all(ENTRY_MARK, " ", literal=True)
                columns[index] = trimmed(spaced.zip_with(listed, cells))
        return replace(self, columns=columns, lists=lists)

    def integers(self, column: int) -> pl.Series | None:
        """The cells as Int64, or None unless all are plain integers: `007` and `7.0` are not."""
        return plain_integers(self.columns[column])

    def numbers(self, column: int, *, decimal: str | None = None) -> pl.Series:
        """The cells as Float64, null where one is empty or no number."""
        return self.number_reader(decimal).read(self.columns[column], self.where)

    def number_reader(self, decimal: str | None) -> NumberReader:
        # Spreadsheets separate fields by semicolons just where the comma is the decimal mark.
        return NumberReader(
            decimal, likely="," if self.separator == ";" else None, has_settings=self.origin.has_settings
        )

    def line(self, row: int) -> int:
        """The physical line on which a row starts, counted from 1."""
        return self.where(row).number

    def where(self, row: int) -> Place:
        """The place of a row, as a message names it."""
        return self.origin.where(int(self.lines[row]))

    def line_array(self) -> NDArray[np.int64]:
        lines = self.lines
        return np.arange(lines.start, lines.stop) if isinstance(lines, range) else lines

    def keep(self, wanted: pl.Series) -> "Table":
        return replace(
            self,
            columns=[column.filter(wanted) for column in self.columns],
            lines=self.line_array()[wanted.to_numpy()],
            block=None if self.block is None else self.block.filter(wanted),
            lists={index: cells.filter(wanted) for index, cells in self.lists.items()},
        )

    def rows_from(self, start: int, stop: int | None = None) -> "Table":
        return replace(
            self,
            columns=[column[start:stop] for column in self.columns],
            lines=self.lines[start:stop],
            block=None if self.block is None else self.block[start:stop],
            lists={index: cells[start:stop] for index, cells in self.lists.items()},
        )

    def without_blank_rows(self) -> "Table":
        if not all(column.null_count() for column in self.columns):
            return self
        filled = self.columns[0].is_not_null()
        for column in self.columns[1:]:
            filled |= column.is_not_null()
        return self.keep(filled)


def trimmed(cells: pl.Series) -> pl.Series:
    """Text without the space around it, and null for nothing."""
    if cells.dtype != pl.String:
        return cells
    cells = cells.str.strip_chars()
    return cells.replace("", None) if (cells == "").any() else cells


def joined(pieces: list[Table]) -> Table:
    first = pieces[0]
    if len(pieces) == 1:
        return first
    start, stop = int(first.lines[0]), int(pieces[-1].lines[-1]) + 1
    unbroken = stop - start == sum(map(len, pieces))
    blocks = [piece.block for piece in pieces if piece.block is not None]
    return replace(
        first,
        columns=[pl.concat([piece.columns[index] for piece in pieces]) for index in range(first.width)],
        lines=range(start, stop) if unbroken else np.concatenate([piece.line_array() for piece in pieces]),
        block=pl.concat(blocks) if blocks else None,
        lists={
            index: pl.concat(
                [piece.lists.get(index, piece.text(index).clear(len(piece))) for piece in pieces]
            )
            for index in {index for piece in pieces for index in piece.lists}
        },
    )
