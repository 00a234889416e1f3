"""A table as it was written, with the place in the file that each row came from."""

import operator
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from scoring.data.errors import InputError
from scoring.data.messages import Message, Part, Place, Setting
from scoring.data.numbers import NumberReader, null_unless, plain_integers
from scoring.data.settings import ReadSettings
from scoring.tables.literal import LiteralReading
from scoring.tables.names import plain_name

# Stands before each entry of a real list, as JSON and Parquet have them, while the list is held as text.
ENTRY_MARK = "\0"
EXAMPLES = 4  # how many rows or ids a message names
Lines = range | NDArray[np.int64]


@dataclass
class Origin:
    """How a file is read, and what is learnt about it meanwhile. All pieces of one table share it."""

    format: str = ""
    separator: str | None = None
    unit: str = "line"
    settings: ReadSettings | None = None  # only ratings have any
    literal: LiteralReading | None = None
    headed: bool = False  # the table is known to have a header, whatever its names
    is_header: Callable[[list[str]], bool] | None = None  # for a headed table: tells its header from titles
    member: str | None = None  # the file or sheet that the settings name, until it is found
    due_bytes: int = 0  # what a valid table may well take, however far it was compressed
    # Set by a reader that has seen the first piece: columns to parse straight to numbers where that is safe.
    types: dict[int, pl.DataType] = field(default_factory=dict)

    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    encoding: str | None = None  # None for UTF-8 or else Windows-1252
    ragged: bool = False  # each line looks like an id followed by a list of its own length
    # The columns with cells that no text stands for, such as objects or lists of pairs. Those cells are null.
    nested: set[str] = field(default_factory=set)
    ends_mid_line: bool = False
    share_read: float = 0.0
    # Several files are read as one, with their lines numbered straight through: (first line, name).
    files: list[tuple[int, str]] = field(default_factory=list)

    def note(self, *parts: Part) -> None:
        if (text := Message(*parts)) not in self.notes:
            self.notes.append(text)

    def warn(self, *parts: Part) -> None:
        if (text := Message(*parts)) not in self.warnings:
            self.warnings.append(text)

    def advice(self, before: str, setting: str, after: str = "", *, otherwise: str = "") -> str:
        """Return words around a setting, unless whoever gave the file has no settings to give."""
        return Message(before, Setting(setting), after) if self.settings else otherwise

    def refuse(self, *parts: Part) -> None:
        """Raise an InputError, or in a literal reading record the objection and go on."""
        if self.literal is None:
            raise InputError(*parts)
        self.literal.object(Message(*parts))

    def where(self, line: int) -> Place:
        """Return the place of a line in its own file."""
        if not self.files:
            return Place(line, self.unit)
        first, name = self.files[bisect_right(self.files, line, key=lambda file: file[0]) - 1]
        return Place(line - first + 1, self.unit, name)


class Fault(NamedTuple):
    """A line that could not be divided into the table's columns."""

    line: int
    cause: str
    text: str = ""


@dataclass(frozen=True)
class Table:
    """Rows without titles and blank lines. Columns are text, unless the file itself gives them types."""

    header: list[str] | None
    columns: list[pl.Series]
    lines: Lines
    origin: Origin
    block: pl.Series | None = None  # in Netflix blocks, the id on the `Movie:` line above each row
    faults: list[Fault] = field(default_factory=list)
    # By column, the cells that are real lists, with their entries marked. `columns` has them joined by spaces.
    lists: dict[int, pl.Series] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def width(self) -> int:
        return len(self.columns)

    @property
    def notes(self) -> list[str]:
        return [*self.origin.notes, *self.origin.warnings]

    @property
    def ends_mid_line(self) -> bool:
        return self.origin.ends_mid_line

    def name(self, column: int) -> str:
        """Return a column's name, which is empty if there is no header."""
        return self.header[column] if self.header else ""

    def label(self, column: int) -> str:
        """Return a column's name, or else its number."""
        return self.name(column) or f"column {column + 1}"

    def text(self, column: int) -> pl.Series:
        """Return the cells as trimmed text, null where empty."""
        return self.columns[column].cast(pl.String)

    def integers(self, column: int) -> pl.Series | None:
        """Return the cells as Int64, or None unless all are plain integers: `007` and `7.0` are not."""
        return plain_integers(self.columns[column])

    def numbers(self, column: int, *, decimal: str | None = None) -> pl.Series:
        """Return the cells as Float64, null where one is empty or no number."""
        return self.number_reader(decimal).read(self.columns[column], self.where)

    def number_reader(self, decimal: str | None = None) -> NumberReader:
        decimal = decimal or (self.origin.settings or ReadSettings()).decimal
        advice = self.origin.advice(", or name the decimal mark with ", "decimal")
        # Spreadsheets separate fields by semicolons just where the comma is the decimal mark.
        return NumberReader(decimal, comma_likely=self.origin.separator == ";", advice=advice)

    def is_empty(self, column: int) -> bool:
        """Say whether a column holds nothing, not even objects."""
        return not self.columns[column].count() and self.name(column) not in self.origin.nested

    def counts_rows(self, column: int) -> bool:
        """Say whether a column runs 0, 1, 2… or 1, 2, 3…"""
        numbers = self.integers(column)
        return numbers is not None and numbers[0] in (0, 1) and bool((np.diff(numbers.to_numpy()) == 1).all())

    def where(self, row: int) -> Place:
        """Return the place at which a row starts."""
        return self.origin.where(int(self.lines[row]))

    def refuse_rows(self, faulty: pl.Series, cause: str) -> None:
        """Raise an InputError for the first faulty row, if there is one."""
        if faulty.any():
            raise InputError(self.where(faulty.arg_true()[0]), ": ", cause)

    def fault(self, rows: NDArray[Any], problem: str, cause: str, *, such: str = "rows") -> InputError:
        """Return an error about the first of some rows, with their count and the next few places."""
        if len(rows) > 1:
            lines = [*dict.fromkeys(str(self.where(row).number) for row in rows[:EXAMPLES])][1:]
            unit = self.origin.unit if len(lines) == 1 else f"{self.origin.unit}s"
            also = f"; next on {unit} {', '.join(lines)}" if lines else ""
            problem = Message(problem, f" ({len(rows):,} such {such}{also})")
        return InputError(self.where(rows[0]), ": ", problem, ". ", cause)

    def refuse_faults(self) -> None:
        """Raise an InputError for the first line that could not be divided, if there is one."""
        for fault in self.faults:
            raise InputError(self.origin.where(fault.line), ": ", fault.cause)

    def line_array(self) -> NDArray[np.int64]:
        return np.arange(self.lines.start, self.lines.stop) if isinstance(self.lines, range) else self.lines

    def filter(self, wanted: pl.Series) -> "Table":
        return self._with_rows(self.line_array()[wanted.to_numpy()], lambda cells: cells.filter(wanted))

    def rows_from(self, start: int, stop: int | None = None) -> "Table":
        return self._with_rows(self.lines[start:stop], lambda cells: cells[start:stop])

    def _with_rows(self, lines: Lines, pick: Callable[[pl.Series], pl.Series]) -> "Table":
        block = None if self.block is None else pick(self.block)
        lists = {index: pick(cells) for index, cells in self.lists.items()}
        return replace(self, columns=list(map(pick, self.columns)), lines=lines, block=block, lists=lists)

    def without_blank_rows(self) -> "Table":
        if not all(column.null_count() for column in self.columns):
            return self
        return self.filter(~all_of([column.is_null() for column in self.columns]))

    def with_real_lists(self) -> "Table":
        """Move the cells with marked entries to `lists`. Lists of genres are only joined, by `|`."""
        columns, lists = list(self.columns), {}
        for index, cells in enumerate(self.columns):
            if cells.dtype == pl.String and (listed := cells.str.starts_with(ENTRY_MARK)).any():
                between = "|"
                if not plain_name(self.name(index)).startswith(("genre", "categor")):
                    between, lists[index] = " ", null_unless(listed, cells)
                entries = cells.str.slice(1).str.replace_all(ENTRY_MARK, between, literal=True)
                columns[index] = trimmed(entries.zip_with(listed.fill_null(False), cells))
        return replace(self, columns=columns, lists=lists)


def all_of(masks: list[pl.Series]) -> pl.Series:
    """Mark the rows that every mask marks."""
    return reduce(operator.and_, masks)


def trimmed(cells: pl.Series) -> pl.Series:
    """Return text without the space around it, and null for nothing."""
    if cells.dtype != pl.String:
        return cells
    cells = cells.str.strip_chars()
    return cells.replace("", None) if (cells == "").any() else cells


def join_pieces(pieces: list[Table]) -> Table:
    """Put the pieces of one table together."""
    first = pieces[0]
    if len(pieces) == 1:
        return first
    count = sum(map(len, pieces))
    if all(map(len, pieces)) and pieces[-1].lines[-1] + 1 - first.lines[0] == count:
        lines: Lines = range(first.lines[0], first.lines[0] + count)
    else:
        lines = np.concatenate([piece.line_array() for piece in pieces])
    blocks = [piece.block for piece in pieces if piece.block is not None]
    block = pl.concat(blocks) if blocks else None
    lists = {
        index: pl.concat([piece.lists.get(index, piece.text(index).clear(len(piece))) for piece in pieces])
        for index in {index for piece in pieces for index in piece.lists}
    }
    columns = [pl.concat([piece.columns[index] for piece in pieces]) for index in range(first.width)]
    faults = [fault for piece in pieces for fault in piece.faults]
    return Table(first.header, columns, lines, first.origin, block, faults, lists)
