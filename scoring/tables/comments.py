"""Tells comment lines from rows, and accounts for both."""

import re

from scoring.data.phrases import shown
from scoring.tables.cells import Origin, Table
from scoring.tables.layout import has_value, split_line
from scoring.tables.names import is_heading

_MARK = r"(?:#+|%+|//+)"
_SPACED = re.compile(rf" *{_MARK}(?: |\r?$)")
# What a spreadsheet writes in a cell that it cannot show. That is a bad row, and no comment.
_CELL_ERROR = r"#(?:N/A|[A-Z/0]+[!?]|#+[,;\t])"
_NUMBER = r"-?[\d.]+"


def is_comment(line: str) -> bool:
    """Say whether a line is a comment, unless it proves to be a whole row of the table."""
    return bool(_SPACED.match(line))


def names_columns(comment: str) -> bool:
    """Say whether a comment could be the header, as NumPy writes it."""
    cells = re.split(r"[,;\t|]", comment)
    return (len(cells) > 1 and any(map(is_heading, cells))) or sum(map(is_heading, comment.split())) > 1


class Comments:
    """The comments of a table whose first rows are these lines. A line that is a whole row is no comment."""

    def __init__(self, separator: str, width: int, texts: list[str], origin: Origin) -> None:
        self._separator, self._width, self._origin = separator, width, origin
        self._skipped, self._first_skipped = 0, ""
        self._marked_rows, self._first_marked_id = 0, ""
        texts = [text for text in texts if not re.match(_MARK, text)]
        rows = [split_line(text, separator) or [text] for text in texts]
        self._among_numbers = bool(rows) and all(re.fullmatch(_NUMBER, row[0]) for row in rows)
        self._value_columns = [
            index
            for index in range(1, min(width, 50))
            if rows and all(has_value(row[index : index + 1]) for row in rows)
        ]
        self._padded = any(map(self._has_padding, texts))
        start = _SPACED.pattern
        if self._among_numbers:
            start = rf" *(?!{_CELL_ERROR}){_MARK}"
        elif separator:
            start += rf"|{_MARK}[^\n{re.escape(separator)}]*$"
        self._candidate = re.compile(f"^(?:{start}).*", re.MULTILINE)

    def includes(self, line: str) -> bool:
        """Say whether this line is a comment."""
        return bool(self._candidate.match(line)) and not self._is_row(line)

    def any_in(self, text: str) -> bool:
        """Say whether some line is to be skipped, if it stands outside quotes. A literal reading skips none."""
        if self._origin.literal is None:
            return not all(map(self._is_row, self._candidate.findall(text)))
        if self._candidate.search(text):
            self._origin.literal.differs = True
            self._origin.note("some lines start as comments do, but fit the table and were read as data")
        return False

    def skip(self, text: str, line: int) -> bool:
        """Count a line if it is to be skipped, and say whether it is."""
        if self._origin.literal or not self.includes(text):
            return False
        self._skipped += 1
        self._first_skipped = self._first_skipped or f"{self._origin.where(line)}, {shown(text)}"
        return True

    def count_marked_rows(self, table: Table) -> None:
        """Count the rows that start as comments do."""
        ids = table.text(0).filter(table.text(0).str.contains(f"^{_MARK}"))
        self._marked_rows += len(ids)
        self._first_marked_id = self._first_marked_id or next(iter(ids), "")

    def report(self, rows: int) -> None:
        """Note the comments, and warn of rows that look like them, if those are the fewer."""
        if self._skipped:
            self._origin.note(f"skipped {self._skipped:,} comment line(s), from {self._first_skipped}")
        if 0 < 2 * self._marked_rows < rows and not self._origin.literal:
            self._origin.warn(
                f"{self._marked_rows:,} line(s), such as that of {shown(self._first_marked_id)}, start as a "
                "comment does, but fit the table and were read as rows. If they are comments, remove them"
            )

    def _is_row(self, line: str) -> bool:
        if self._width < 2 or line.count(self._separator) < self._width - 1:
            return False
        cells = split_line(line, self._separator)
        if not 1 < len(cells) <= self._width or (self._has_padding(line) and not self._padded):
            return False
        name = re.sub(_MARK, "", cells[0], count=1).strip()
        # A number behind the mark, in a column of numbers, is a row that was switched off.
        if not name or (self._among_numbers and re.fullmatch(_NUMBER, name)):
            return False
        values = [cells[index] for index in self._value_columns if index < len(cells)]
        return not self._value_columns or has_value(values)

    def _has_padding(self, line: str) -> bool:
        """Say whether a space follows a separator, as it follows a comma in prose."""
        return self._separator != " " and f"{self._separator} " in re.sub(r'"[^"]*"', "", line)


def has_marked_line(data: bytes) -> bool:
    """Say whether a line starts with a mark. This quickly rules out comments in nearly every piece of a file."""
    present = [mark for mark in (b"#", b"%", b"//") if mark[:1] in data and mark in data]
    return any(re.search(b"\n *" + mark, b"\n" + data) for mark in present)
