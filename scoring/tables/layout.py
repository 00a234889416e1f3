"""Finds the separator, the header and the first row of data from the top of a file."""

import csv
import re
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from scoring.tables.limits import check_columns
from scoring.tables.names import is_heading

SAMPLE_ROWS = 200
# In order of precedence: the later ones also turn up inside cells.
SEPARATORS = {
    "::": "'::'-separated",
    "\t": "tab-separated",
    ";": "semicolon-separated",
    ",": "CSV",
    "|": "'|'-separated",
    " ": "space-separated",
    "": "one column",
}
_TITLE_ROWS = 30
_VALUE = re.compile(r"[+\-−]?[.,]?\d[\d\s.,:/+\-eETZ]*|nan|n/a|null|none|-?inf", re.IGNORECASE)


class Layout(NamedTuple):
    """What the first rows show of a table."""

    header: list[str] | None
    width: int
    titles: int  # how many rows stand above the header, or above the data if there is none

    @property
    def data_start(self) -> int:
        return self.titles + (self.header is not None)


def split_line(line: str, separator: str) -> list[str]:
    """Divide one line into cells, leniently, and drop the empty ones at its end."""
    if separator == " ":
        line = " ".join(line.split())
    cells = line.split(separator) if separator else [line]
    if '"' in line and len(separator) == 1:
        with suppress(csv.Error, StopIteration):
            cells = next(csv.reader([line.replace('\\"', "")], delimiter=separator, skipinitialspace=True))
    elif '"' in line:
        cells = [cell.strip().strip('"') for cell in cells]
    return filled([cell.strip() for cell in cells])


def filled(cells: list[str]) -> list[str]:
    """Return the cells up to the last that is not empty."""
    end = len(cells)
    while end and not cells[end - 1]:
        end -= 1
    return cells[:end]


def find_separator(lines: list[str]) -> str:
    """Return the separator that best divides these lines, or nothing for a single column."""
    tables = {mark: [split_line(line, mark) for line in lines] for mark in SEPARATORS if mark}
    support = {mark: _usual_width([row for row in rows if len(row) > 1])[1] for mark, rows in tables.items()}
    for mark, rows in tables.items():
        named = any(_count_headings(row) >= 2 for row in rows[:_TITLE_ROWS])
        if named and mark != " " and 2 * support[mark] >= max(support.values()):
            return mark
    for mark in ",;":
        # One column beside an empty one, as a spreadsheet may save it.
        lone = not support[mark] and all(line.rstrip().endswith(mark) for line in lines[1:] or lines)
        if lone and (is_heading(lines[0]) or not any(support.values())):
            return mark
    if is_heading(lines[0]) and all(re.fullmatch(r'"?-?\d+(,\d+)?"?', line.strip()) for line in lines[1:]):
        return ""
    # Spaces between the fields and a decimal comma, as in "12 7 3,5".
    if 2 * sum(bool(re.match(r"\w*\d\w* +\w+ +-?\d+,\d", line)) for line in lines) > support[","]:
        support[","] = 0
    # Spaces between some fields and a tab between others, as in "12 7 3\t881250949".
    if 2 * sum(bool(re.search(r"^\d+ +\d[\d. ]*\t", line)) for line in lines) > support["\t"]:
        support["\t"] = 0
    best = max(support.values())
    worded = sum(bool(re.search(r"[^\W\d]{3}", line)) for line in lines)
    if not best or (2 * best < len(lines) and len(lines) - worded > best):
        return ""
    return next(mark for mark in support if support[mark] >= 0.6 * best)


def _first_header(rows: list[list[str]], is_header: Callable[[list[str]], bool] | None) -> int | None:
    return next((top for top, row in enumerate(rows[:_TITLE_ROWS]) if is_header and is_header(row)), None)


def separator_of_header(lines: list[str], is_header: Callable[[list[str]], bool] | None = None) -> str:
    """Return a headed table's separator: of those in most lines, the one that divides the earliest line."""
    lines = lines[_first_header([re.split(r"[,;\t|]", line) for line in lines], is_header) :]
    usual = [mark for mark in SEPARATORS if mark and 2 * sum(mark in line for line in lines) >= len(lines)]

    def doubt(mark: str) -> tuple[bool, int]:
        divided = (top for top, line in enumerate(lines) if len(split_line(line, mark)) > 1)
        return mark == " ", next(divided, len(lines))

    return min(usual, key=doubt, default=",")


def headed_layout(rows: list[list[str]], is_header: Callable[[list[str]], bool] | None) -> Layout:
    """Take the row that `is_header` knows, or else the first with several cells, for the header. Above are titles."""
    if (top := _first_header(rows, is_header)) is None:
        width = min(2, max(map(len, rows)))
        top = next(top for top, row in enumerate(rows) if len(row) >= width)
    check_columns(len(rows[top]))
    return Layout(rows[top], len(rows[top]), top)


def commented_header(lines: list[str], separator: str | None) -> list[str] | None:
    """Return the names in a first line such as `# user item rating`, which NumPy writes whatever the separator."""
    if len(lines) < 2 or not lines[0].startswith(("# ", "% ")):
        return None
    names = re.split(r"[,;\s]+", lines[0][2:].strip())
    if _count_headings(names) < max(2, len(names) - 1):
        return None
    if separator is None:
        separator = find_separator(lines[1:])
    below = split_line(lines[1], separator)
    return names if len(below) == len(names) and has_value(below) else None


def find_layout(rows: list[list[str]], *, row_names: bool = False) -> Layout:
    """Tell titles, header and data apart among rows that are not blank.

    `row_names` says that rows may start with a name that the header lacks, as R writes them.
    """
    width = _usual_width(rows)[0]
    check_columns(width)
    top = _named_header(rows, width)
    if top is None:
        top = 0
        while top < min(_TITLE_ROWS, len(rows) - 1) and _is_title(rows[top], width):
            top += 1
        if len(rows) == top + 1 or not _looks_like_header(rows[top], rows[top + 1 :]):
            # The widest usual row, since the last cell of many may be empty.
            widths = Counter(map(len, rows[top:]))
            return Layout(None, max(w for w in widths if w == width or 4 * widths[w] > len(rows)), top)
    header, below = rows[top], rows[top + 1 :]
    check_columns(len(header))
    if row_names and below and all(len(row) == len(header) + 1 and row[0].isdigit() for row in below):
        header = ["", *header]
    return Layout(header, len(header), top)


def _usual_width(rows: list[list[str]]) -> tuple[int, int]:
    """Return the commonest number of cells, the larger on a tie, and how many rows have it."""
    return max(Counter(map(len, rows)).items(), key=lambda entry: entry[::-1], default=(0, 0))


def _count_headings(row: list[str]) -> int:
    return len({cell for cell in row[:100] if is_heading(cell)})


def has_value(row: list[str]) -> bool:
    """Say whether some cell is a number or a date."""
    return any(_VALUE.fullmatch(cell) for cell in row)


def _named_header(rows: list[list[str]], width: int) -> int | None:
    """Return the row with the most familiar column names, above the first that could be data."""
    best, most = None, min(2, width) - 1
    for index, row in enumerate(rows[:_TITLE_ROWS]):
        count = _count_headings(row)
        if count > most and (count > 1 or not has_value(row)):
            best, most = index, count
            if len(row) >= width and all(row[1:]):
                break
        elif len(row) >= width and (width > 2 or re.search(r"\d", row[0])) and has_value(row):
            break
    return best


def _is_title(row: list[str], width: int) -> bool:
    if row[0].startswith(("#", "%", "```")) and not (len(row) == width and has_value(row[1:])):
        return len(row) != width or width == 1 or not _count_headings(row)
    return len(row) < width and not has_value(row) and (len(row) == 1 or 2 * len(row) <= width)


def _looks_like_header(row: list[str], below: list[list[str]]) -> bool:
    columns = [[other[index] for other in below if len(other) > index] for index in range(min(len(row), 50))]
    # pandas numbers the columns of a frame that has no names.
    numbered = row if row[0] else row[1:]
    if numbered == [str(index) for index in range(len(numbered))]:
        unlike = (cells and not any(re.fullmatch(r"-?\d{1,8}", cell) for cell in cells) for cells in columns)
        return not row[0] or any(unlike)
    if has_value(row) or any(name in cells for name, cells in zip(row, columns, strict=False) if name):
        return False
    return any(
        any(map(str.isalpha, name)) and 2 * sum(bool(_VALUE.fullmatch(cell)) for cell in cells) > len(cells)
        for name, cells in zip(row, columns, strict=False)
    )
