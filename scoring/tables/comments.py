"""Tells comment lines from rows."""

import re

from scoring.tables.layout import has_value, split_line
from scoring.tables.names import is_heading

_MARK = r"(?:#+|%+|//+)"
_SPACED = re.compile(rf" *{_MARK}(?: |\r?$)")
# What a spreadsheet writes in a cell that it cannot show. That is a bad row, and no comment.
_CELL_ERROR = r"#(?:N/A|[A-Z/0]+[!?]|#+[,;\t])"
MARKED_ID = rf"^{_MARK}"
_NUMBER = r"-?[\d.]+"


def is_comment(line: str) -> bool:
    """Whether a line is a comment, unless it proves to be a whole row of the table."""
    return bool(_SPACED.match(line))


def names_columns(comment: str) -> bool:
    """Whether a comment could be the header, as NumPy writes it."""
    cells = re.split(r"[,;\t|]", comment)
    return (len(cells) > 1 and any(map(is_heading, cells))) or sum(map(is_heading, comment.split())) > 1


class Comments:
    """The comments of a table whose first rows are these lines. A line that is a whole row is no comment."""

    def __init__(self, separator: str, width: int, texts: list[str]) -> None:
        self._separator, self._width = separator, width
        texts = [text for text in texts if not re.match(_MARK, text)]
        rows = [split_line(text, separator) or [text] for text in texts]
        self._among_numbers = bool(rows) and all(re.fullmatch(_NUMBER, row[0]) for row in rows)
        self._value_columns = [
            index
            for index in range(1, min(width, 50))
            if rows and all(has_value(row[index : index + 1]) for row in rows)
        ]
        self._padded = any(map(self._has_padding, texts))
        if self._among_numbers:
            start = rf" *(?!{_CELL_ERROR}){_MARK}"
        else:
            without_cells = rf"|{_MARK}[^\n{re.escape(separator)}]*$" if separator else ""
            start = _SPACED.pattern + without_cells
        # Matches each line that could be a comment.
        self.candidate = re.compile(f"^(?:{start}).*", re.MULTILINE)

    def any_in(self, text: str) -> bool:
        """Whether some line is a comment, if it stands outside quotes."""
        return not all(self._is_row(found[0]) for found in self.candidate.finditer(text))

    def include(self, line: str) -> bool:
        """Whether this line is a comment."""
        return bool(self.candidate.match(line)) and not self._is_row(line)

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
        """Whether a space follows a separator, as it follows a comma in prose."""
        return self._separator != " " and f"{self._separator} " in re.sub(r'"[^"]*"', "", line)


def has_marked_line(data: bytes) -> bool:
    """A quick test that rules out comments in nearly every piece of a file."""
    for mark in (b"#", b"%", b"//"):
        if mark[:1] in data and mark in data and re.search(b"\n *" + mark, b"\n" + data):
            return True
    return False
