"""Divides lines into cells: by Polars where a piece is regular, else line by line."""

import csv
import operator
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import chain

import numpy as np
import polars as pl

from scoring.data.errors import InputError
from scoring.tables import limits
from scoring.tables.cells import Fault, Origin, Table, all_of, trimmed
from scoring.tables.comments import Comments, has_marked_line
from scoring.tables.layout import Layout, filled
from scoring.tables.lines import Piece

_UNUSED = "\x1f"
_PADDING = (b"\t", b"  ", b"\n ")
_STRETCH = 1 << 16
_PIECE_CELLS = 3_000_000
_Cells = list[str] | None  # None where the quotes make no sense
_NUMBER = re.compile(r"-?[\d.,]+")
# Programs that write these separators often quote nothing, and prose seldom holds them.
_OFTEN_UNQUOTED = ("\t", "|")
_OPEN_QUOTE = "a quotation mark is not closed, or has text after it"


class Parser:
    """Turns the pieces of one file of separated text into tables."""

    def __init__(self, separator: str, layout: Layout, origin: Origin, comments: Comments) -> None:
        self._separator, self._origin, self._comments = separator, origin, comments
        self._header, self._width = layout.header, layout.width
        self._mark = separator if len(separator) == 1 else _UNUSED
        self._rows = 0
        # Only the first stray quote is named, and the first doubtful one.
        self._quotes_named: set[bool] = set()
        # The start of a quoted cell that runs on into the next piece.
        self._unfinished: Piece | None = None

    def tables(self, pieces: Iterator[Piece]) -> Iterator[Table]:
        for piece in chain.from_iterable(map(self._subdivide, pieces)):
            if start := self._unfinished:
                piece = Piece(start.data + piece.data, start.first_line, start.line_count + piece.line_count)
                self._unfinished = None
            yield self._parse(piece, final=False)
        if self._unfinished:
            yield self._parse(self._unfinished, final=True)
        self._comments.report(self._rows)

    def _subdivide(self, piece: Piece) -> Iterator[Piece]:
        """Divide a piece of very short lines, since even an empty cell takes memory."""
        if piece.data.isspace() and not self._unfinished:
            return
        cells = piece.line_count * self._width
        if cells <= _PIECE_CELLS:
            yield piece
            return
        if cells > 8 * len(piece.data):
            cause = f" on, most lines have far fewer than the table's {self._width} fields"
            raise InputError("from ", self._origin.where(piece.first_line), cause)
        cut = piece.data.rfind(b"\n", 0, len(piece.data) // 2) + 1 or piece.data.index(b"\n") + 1
        count = piece.data.count(b"\n", 0, cut)
        yield from self._subdivide(Piece(piece.data[:cut], piece.first_line, count))
        yield from self._subdivide(
            Piece(piece.data[cut:], piece.first_line + count, piece.line_count - count)
        )

    def _parse(self, piece: Piece, *, final: bool) -> Table:
        data = piece.data
        if b"`" in data:
            data = re.sub(rb"(?m)^```\s*?$", b"", data)
        if self._separator == " " and (data.startswith(b" ") or any(gap in data for gap in _PADDING)):
            data = re.sub(rb"[ \t]+", b" ", data).replace(b"\r", b"").replace(b" \n", b"\n")
            data = data.replace(b"\n ", b"\n").lstrip(b" ")
        piece = piece._replace(data=data)
        table = None
        marked = has_marked_line(data)
        if not (marked and self._comments.any_in(data.decode())):
            if self._origin.types and _spelt_plainly(data, self._separator):
                table = self._parse_whole(piece, self._origin.types)
            if table is None:
                table = self._parse_whole(piece, {})
        if table is None:
            table = self._parse_by_line(piece, final)
        spaces = (b" ", b"\t", b'"', b"\x0b", b"\x0c")
        if not data.isascii() or any(space in data for space in spaces if space != self._mark.encode()):
            table = replace(table, columns=[trimmed(column) for column in table.columns])
        table = self._without_repeated_header(table.without_blank_rows())
        self._rows += len(table)
        if marked:
            self._comments.count_marked_rows(table)
        return table

    def _parse_whole(self, piece: Piece, types: Mapping[int, pl.DataType]) -> Table | None:
        """Parse a piece with Polars, or return None unless that gives one sound row for each line."""
        data, mark, width = piece.data, self._mark, self._width
        quote = '"' if b'"' in data and self._separator != "::" else None
        if quote and (b'\\"' in data or (mark != " " and mark.encode() + b' "' in data)):
            return None
        if self._separator == "::":
            # Parsing at single colons and dropping the gaps is quicker than rewriting the text.
            columns = _parse_csv(data, ":", 2 * width - 1, {2 * at: kind for at, kind in types.items()})
            if columns and all(gap.null_count() == len(gap) for gap in columns[1::2]):
                columns = columns[::2]
            else:
                columns = _parse_csv(data.replace(b"::", mark.encode()), mark, width, types)
        else:
            columns = _parse_csv(data, mark, width, types, quote)
            if columns is None and not types:
                columns = _parse_csv(data, mark, width + 1, types, quote)
                if columns and (trimmed(columns.pop()).is_not_null()).any():
                    return None
        if columns is None or len(columns[0]) != piece.line_count:
            return None
        lines = range(piece.first_line, piece.first_line + piece.line_count)
        return Table(self._header, columns, lines, self._origin)

    def _parse_by_line(self, piece: Piece, final: bool) -> Table:
        texts = piece.data.decode().replace("\r", "").split("\n")[:-1]
        columns: list[list[str | None]] = [[] for _ in range(self._width)]
        lines, faults = [], []
        for index, cells in self._records(texts, piece.first_line, final):
            line = piece.first_line + index
            if cells is None:
                faults.append(Fault(line, _OPEN_QUOTE, texts[index]))
            elif len(cells) > self._width and (count := len(filled([*map(str.strip, cells)]))) > self._width:
                cause = f"there are {count} fields where the table has {self._width}"
                if self._mark == ",":
                    cause += " (a decimal comma, or a comma in a cell, needs quotes)"
                faults.append(Fault(line, cause, texts[index]))
            elif cells:
                cells += [""] * (self._width - len(cells))
                for column, cell in zip(columns, cells, strict=False):
                    column.append(cell or None)
                lines.append(line)
        series = [pl.Series(column, dtype=pl.String) for column in columns]
        return Table(self._header, series, np.array(lines, np.int64), self._origin, faults=faults)

    def _records(self, texts: list[str], first_line: int, final: bool) -> Iterator[tuple[int, _Cells]]:
        """Yield the index of each record's first line, and its cells."""
        index = reread = 0
        while index < len(texts):
            text, line, used = texts[index], first_line + index, 1
            cells: _Cells
            if not text or self._comments.skip(text, line):
                cells = []
            elif '"' not in text or self._separator == "::":
                cells = text.split(self._separator or _UNUSED)
            else:
                cells, used = self._quoted_record(texts, index)
                if cells and used > 1 and self._is_stray_quote(texts[index : index + used], line):
                    cells, used = text.split(self._mark), 1
            if cells is None:
                if index + used > len(texts) and not final:
                    rest = "\n".join([*texts[index:], ""]).encode()
                    if len(rest) <= limits.MAX_LINE_BYTES:
                        self._unfinished = Piece(rest, line, len(texts) - index)
                        return
                reread, used = reread + used - 1, 1
                if reread > 4 * len(texts) + 100_000:
                    raise InputError(self._origin.where(line), f": {_OPEN_QUOTE}")
            yield index, cells
            index += used

    def _is_stray_quote(self, texts: list[str], line: int) -> bool:
        """Say whether a record of several lines is really as many rows, joined by quotation marks in their text."""
        first, *others = (_number_pattern(text.split(self._mark)) for text in texts if text)
        # A number in a column of text, such as the title 1984, does not make a row unlike the first.
        alike = [len(shape) == len(first) and all(map(operator.ge, shape, first)) for shape in others]
        if len(first) != self._width or self._width < 2 or not any(alike):
            return False
        place = self._origin.where(line)
        problem = f": a quotation mark opens a cell that takes in {sum(alike):,} line(s) that look like rows"
        advice = "If the mark is part of the text, put the cell in quotes and double the mark"
        could_be_stray = all(alike) and self._mark in _OFTEN_UNQUOTED
        if self._origin.literal and could_be_stray:
            self._origin.refuse(place, f"{problem}. {advice}")
            return False
        is_stray = could_be_stray and any(first)
        if is_stray not in self._quotes_named:
            self._quotes_named.add(is_stray)
            if is_stray:
                self._origin.note(place, f"{problem}. They were read as rows, and such marks as text")
            else:
                self._origin.warn(place, f"{problem}. Such lines were read as part of the cell. {advice}")
        return is_stray

    def _quoted_record(self, texts: list[str], start: int) -> tuple[_Cells, int]:
        """Return one record and how many lines it takes: one more than there are, if it runs past the end."""
        text = texts[start]
        if '\\"' in text:
            # Book-Crossing escapes a quote by a backslash, but standard CSV may also end a cell with one.
            for spelling in (text.replace('\\"', '""'), text):
                cells = self._read_record(iter([spelling]))[0]
                if cells is not None and len(cells) == self._width:
                    return cells, 1
        return self._read_record(texts[index] + "\n" for index in range(start, len(texts)))

    def _read_record(self, lines: Iterator[str]) -> tuple[_Cells, int]:
        reader = csv.reader(lines, delimiter=self._mark, skipinitialspace=True, strict=True)
        try:
            return next(reader), reader.line_num
        except csv.Error as error:
            return None, reader.line_num + ("end of data" in str(error))

    def _without_repeated_header(self, table: Table) -> Table:
        """Drop the copies of the header that files bring when they are joined end to end."""
        if not self._header or not any(name[:1].isalpha() for name in self._header):
            return table
        matches = []
        for column, name in zip(table.columns, self._header, strict=True):
            if column.dtype != pl.String or not (same := column.eq_missing(name or None)).any():
                return table
            matches.append(same)
        if (repeats := all_of(matches)).any():
            self._origin.note("skipped lines that repeat the header")
        return table.filter(~repeats)


def _number_pattern(cells: list[str]) -> list[bool]:
    """Mark the cells that are numbers."""
    return [bool(_NUMBER.fullmatch(cell.strip())) for cell in cells]


def _spelt_plainly(data: bytes, separator: str) -> bool:
    """Say whether no cell starts with what a number would lose: a sign, a space or a leading zero."""
    zero = np.uint8(ord("0"))
    # In stretches that fit the processor's cache, which makes this several times faster.
    stretches = (data[start : start + _STRETCH + 2] for start in range(0, len(data), _STRETCH))
    for stretch in chain([b"\n" + data[:2]], stretches):
        codes = np.frombuffer(stretch, np.uint8)
        before, first, second = codes[:-2], codes[1:-1], codes[2:]
        starts = (before == ord("\n")) | (before == ord(separator[-1]))
        if (starts & ((first < zero) | ((first == zero) & (second - zero < 10)))).any():
            return False
    return True


def _parse_csv(
    data: bytes, separator: str, width: int, types: Mapping[int, pl.DataType], quote: str | None = None
) -> list[pl.Series] | None:
    # Polars takes the width from the first line, and would unpack text that starts like a zlib stream.
    schema = {f"c{index}": types.get(index, pl.String) for index in range(width)}
    text = separator.join(schema).encode() + b"\n" + data
    try:
        return pl.read_csv(text, separator=separator, quote_char=quote, schema=schema).get_columns()
    except pl.exceptions.PolarsError:
        return None
