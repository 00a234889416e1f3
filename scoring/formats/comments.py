"""Tells comment lines from rows."""

import re

from scoring.formats.names import is_heading

_MARK = r"(?:#+|%+|//+)"
# An id may start with a mark too, as a hashtag does, but then no space follows.
_SPACED = re.compile(rf" *{_MARK}(?: |\r?$)")
# What a spreadsheet writes in a cell that it cannot show. That is a bad row, and no comment.
_CELL_ERROR = r"#(?:N/A|[A-Z/0]+[!?]|#+[,;\t])"


def is_comment(line: str) -> bool:
    """Whether a line is a comment in any table."""
    return bool(_SPACED.match(line))


def names_columns(comment: str) -> bool:
    """Whether a comment could be the header, as NumPy writes it."""
    cells = re.split(r"[,;\t|]", comment)
    return (len(cells) > 1 and any(map(is_heading, cells))) or sum(map(is_heading, comment.split())) > 1


def comment_pattern(separator: str, first_cells: list[str]) -> re.Pattern[str]:
    """What starts a comment line in a table whose first column begins with these cells."""
    unmarked = [cell for cell in first_cells if not re.match(_MARK, cell)]
    if unmarked and all(re.fullmatch(r"-?[\d.]+", cell) for cell in unmarked):
        # Among numbers, a mark cannot start an id.
        return re.compile(rf"^ *(?!{_CELL_ERROR}){_MARK}", re.MULTILINE)
    without_cells = rf"|^{_MARK}[^\n{re.escape(separator)}]*$" if separator else ""
    return re.compile(f"^{_SPACED.pattern}{without_cells}", re.MULTILINE)


def has_marked_line(data: bytes) -> bool:
    """A quick test that rules out comments in nearly every piece of a file."""
    for mark in (b"#", b"%", b"//"):
        if mark[:1] in data and mark in data and re.search(b"\n *" + mark, b"\n" + data):
            return True
    return False
