"""Reads item metadata: `movies.csv`, `movies.dat`, `u.item`, Netflix's titles and the like."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from scoring.data.errors import InputError
from scoring.data.ids import id_warnings, respelt
from scoring.data.phrases import shown, shown_names
from scoring.readers.skipped import are_row_numbers
from scoring.tables import limits
from scoring.tables.cells import Table, trimmed
from scoring.tables.names import columns_ids_first, is_heading, names_an_id, plain_name, role_of
from scoring.tables.opening import read_table

_USUAL_FILES = (
    r"^(movies|items)\.",
    r"^u\.item$",
    r"^movie_titles\.",
    r"\.item$",
    "movie|item|book|artists|meta",
)
_NAMES = {
    "title": "title movietitle booktitle itemtitle name itemname moviename productname",
    "genres": "genres genre categories category class",
}
# The flags of MovieLens 100K's u.item, in order.
_FLAGGED_GENRES = (
    "unknown Action Adventure Animation Children's Comedy Crime Documentary Drama Fantasy Film-Noir Horror "
    "Musical Mystery Romance Sci-Fi Thriller War Western"
)
_NO_GENRES = ["(no genres listed)", "unknown", "\\N", ""]


def read_items(path: str | Path, *, note: Callable[[str], None] = lambda text: None) -> pl.DataFrame:
    """Return a row an item, all text: `item`, `title` and `genres` (joined by `|`) where known, and the rest."""
    table = read_table(path, max_bytes=limits.MAX_ITEMS_BYTES, usual=_USUAL_FILES, keep_faults=True)
    if is_netflix := _is_netflix(table):
        table = _with_whole_titles(table)
    table.refuse_faults()
    if table.block is not None:
        raise InputError("this file holds Netflix blocks of ratings. The titles are in movie_titles.txt")
    if is_netflix:
        columns = {"item": table.text(0), "title": table.text(2), "year": table.text(1).replace("NULL", None)}
    else:
        columns = _by_name(table, table.header) if table.header else _by_position(table)
    if "genres" in columns:
        columns["genres"] = _genres(columns["genres"])
    table.refuse_rows(columns["item"].is_null(), "the item id is missing")
    columns["item"] = checked_ids(table, "item", columns["item"])
    for text in table.notes:
        note(text)
    return _without_repeats(pl.DataFrame(columns), table)


def checked_ids(table: Table, role: str, ids: pl.Series) -> pl.Series:
    """Return the ids that a file describes, as a ratings file would give them and with the same warnings."""
    if (whole := respelt(ids)) is not None:
        table.origin.note(f"{role} ids that are written as floats were read as integers")
        ids = whole
    table.origin.warnings += id_warnings(role, ids.unique(maintain_order=True))
    return ids


def _is_netflix(table: Table) -> bool:
    """Say whether the rows are an id, a year and a title, in which commas are not quoted."""
    if table.origin.separator != "," or table.width < 3:
        return False
    if table.header:
        return table.width == 3 and "year" in table.header[1].lower() and "title" in table.header[2].lower()
    return table.text(1).str.contains(r"^((18|19|20)\d\d|NULL)$").sum() > 0.9 * len(table)


def _with_whole_titles(table: Table) -> Table:
    """Take all that follows the year as the title."""
    # Cells were trimmed, and a comma in a title is followed by a space unless it is inside a number.
    titles = pl.select(pl.concat_str(table.columns[2:], separator="\n", ignore_nulls=True)).to_series()
    titles = titles.str.replace_all(r"(\d)\n(\d{3})", "$1,$2").str.replace_all("\n", ", ")
    mended = [[*fault.text.split(",", 2), "", ""][:3] for fault in table.faults]
    lines = np.concatenate([table.line_array(), np.array([fault.line for fault in table.faults], np.int64)])
    order = np.argsort(lines)
    columns = [
        trimmed(pl.concat([column, pl.Series([row[index] for row in mended], dtype=pl.String)])).gather(order)
        for index, column in enumerate([*table.columns[:2], titles])
    ]
    return replace(table, columns=columns, lines=lines[order], faults=[])


def _by_name(table: Table, header: list[str]) -> dict[str, pl.Series]:
    plain = [plain_name(name) for name in header]
    if not any(map(is_heading, header)):
        raise InputError(
            f"cannot tell the item id from the column names {shown_names(header)}. "
            "Name the columns in the first line, such as item,title,genres"
        )
    known = {}
    for role, names in _NAMES.items():
        if found := [plain.index(name) for name in names.split() if name in plain]:
            known[found[0]] = role
    named = [index for index in columns_ids_first("item", header) if index not in known]
    if "id" in plain and not (named and names_an_id(header[named[0]])):
        named = [plain.index("id")]
    item = named[0] if named else int(not header[0] and table.width > 1)
    if not (role_of(header[item]) == "item" or plain[item] == "id"):
        table.origin.note(f"no column is named as the item, so {shown(header[item])} was read as its id")
    known[item] = "item"
    columns = {role: table.text(index) for index, role in known.items()}
    skipped = []
    for index, name in enumerate(header):
        bare, cells = name.partition(":")[0].strip(), table.columns[index]
        if known.get(index) == "genres" and name.endswith(":token_seq"):  # RecBole's words of a sequence
            columns["genres"] = table.text(index).str.replace_all(" ", "|")
        if index in known:
            continue
        if bare and bare not in columns and cells.count():
            columns[bare] = table.text(index)
        elif name in table.origin.nested or (cells.count() and (bare or not are_row_numbers(name, cells))):
            skipped.append(table.label(index))
    if skipped:
        table.origin.note(
            f"skipped the column(s) {shown_names(skipped)}, which hold objects or have no name of their own"
        )
    return {name: columns[name] for name in ("item", *_NAMES, *columns) if name in columns}


def _by_position(table: Table) -> dict[str, pl.Series]:
    cells = [table.text(index) for index in range(table.width)]
    genres = _FLAGGED_GENRES.split()
    if table.width == 5 + len(genres) and all(flags.is_in(["0", "1"]).all() for flags in cells[5:]):
        names = [pl.when(on == "1").then(pl.lit(name)) for name, on in zip(genres, cells[5:], strict=True)]
        flagged = pl.select(pl.concat_str(names, separator="|", ignore_nulls=True)).to_series()
        return {"item": cells[0], "title": cells[1], "genres": flagged, "release_date": cells[2]}
    worded = all(2 * column.str.contains(r"\pL").sum() >= column.count() for column in cells[1:])
    if table.width > 3 or not worded:
        raise InputError(
            "the item file has no header, and its columns are not an id, a title and genres. "
            "Add a first line that names them, such as item,title,year,genres"
        )
    columns = dict(zip(("item", "title", "genres"), cells, strict=False))
    if table.origin.separator != "::":  # The form of movies.dat, which never has a header.
        table.origin.note(f"there is no header, so the columns were read as {','.join(columns)}")
    return columns


def _genres(cells: pl.Series) -> pl.Series:
    """Return each cell's genres with `|` between them, however they were separated."""
    if not cells.str.contains("|", literal=True).any():
        listed = cells.str.contains(r"^\[.*\]$").fill_null(False)
        cells = (
            cells.str.replace_all(r"""^\[["']?|["']?\]$""", "")
            .str.replace_all(r"""["'], *["']""", "|")
            .zip_with(listed, cells.str.replace_all("[,;]", "|"))
        )
    name = pl.element().str.strip_chars()
    return trimmed(cells.str.split("|").list.eval(name.filter(~name.is_in(_NO_GENRES))).list.join("|"))


def _without_repeats(items: pl.DataFrame, table: Table) -> pl.DataFrame:
    fresh = items.select(pl.struct(pl.all()).is_first_distinct()).to_series()
    for row in (fresh & ~items["item"].is_first_distinct()).arg_true():
        item = items["item"][row]
        first = table.where((items["item"] == item).arg_true()[0])
        cause = f": the item {shown(item)} is described differently on {first}. Keep one row for each item"
        raise InputError(table.where(row), cause)
    return items.filter(fresh)
