"""Ratings files that give each user one row, with a list of items."""

from collections.abc import Generator, Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from scoring.data.errors import InputError
from scoring.data.messages import Message
from scoring.data.phrases import shown
from scoring.readers.roles import Roles
from scoring.tables.cells import Table
from scoring.tables.names import is_heading, names_lists, plain_name
from scoring.tables.printed import BRACKETED, listed_items

# A list in square brackets whose first entry is plainly a program's, as that of the title `[REC]` is not.
_PRINTED = r"""^\[\s*(\]$|(b?['"]|[(\[{]|np\.|tensor\(|-?\d[\d.\s]*[,:\]])[\s\S]*)"""
_SEVERAL = r"^\[(.*,.*|\s*\d+\s+\d[\d\s]*)\]$"
# Words that each hold a digit, as ids do and titles do not.
CODES = r"^\S*\d\S*(\s+\S*\d\S*)*$"
_WORD = r"""[^\s,;"'\[\]]+"""


def holds_lists(table: Table, roles: Roles, *, one_id_a_cell: str | None) -> bool:
    """Say whether the item column holds lists. An id may have spaces or brackets too, so those alone do not say so.

    `one_id_a_cell` tells how to say that it holds none, and is None if that has been said.
    """
    user, item = roles.index("user"), roles.index("item")
    if user is None or item is None or "rating" in roles.columns or table.columns[item].dtype != pl.String:
        return False
    if item in table.lists:
        return True
    cells = table.text(item).head(1000).drop_nulls()
    if cells.is_empty() or one_id_a_cell is None:
        return False
    name = table.name(item)
    bracketed = cells.str.contains(BRACKETED)
    if bracketed.all() and (names_lists(name) or cells.str.contains(_PRINTED).all()):
        return True
    if not table.columns[user].is_unique().all():
        return False
    bare = cells.filter(~bracketed)
    spaced = bare.filter(bare.str.contains(r"\s"))
    if names_lists(name):
        if spaced.str.contains(CODES).all():
            return True
        doubt = f"each cell of the column {shown(name)}, such as {shown(spaced[0])}, was read as one id"
        table.origin.warn(doubt, ". If they are lists, write one row for each item; if not, ", one_id_a_cell)
        return False
    if bracketed.any():
        return spaced.is_empty() and cells.str.contains(_SEVERAL).any()
    integers = cells.str.contains(r"^\d+( \d+)*$").all()
    thousands = cells.str.contains(r"^\d{1,3}( \d{3})*$").all()
    could_be_several = not table.header or plain_name(name).endswith("s")
    return could_be_several and integers and not thousands and not spaced.is_empty()


def one_item_a_row(table: Table, column: int, *, one_id_a_cell: str | None) -> Table:
    """Return the table with a row for each listed item. An empty list gives none."""
    if table.columns[column].dtype != pl.String or not len(table):
        return table
    lists = listed_items(table, column)
    source = np.repeat(np.arange(len(table)), lists.list.len().to_numpy())
    columns = [cells.gather(source) for cells in table.columns]
    columns[column] = lists.explode(empty_as_null=False)
    if not columns[column].equals(table.text(column)):
        name = shown(table.header[column]) if table.header else column + 1
        note = f"column {name} was read as lists, with a row for each of their items"
        if one_id_a_cell and column not in table.lists:
            note = Message(note, ". If each cell is one id, ", one_id_a_cell)
        table.origin.note(note)
    return replace(table, columns=columns, lines=table.line_array()[source], lists={})


def users_and_items(tables: Iterator[Table]) -> Generator[Table, None, None]:
    """Read each line as a user and then their items, and yield tables with a row for each item, in that order."""
    found = False
    for number, table in enumerate(tables):
        table.origin.ragged, table.origin.format = False, "lists"
        lines = pl.concat_str([table.text(at) for at in range(table.width)], separator=" ", ignore_nulls=True)
        words = pl.select(lines.str.extract_all(_WORD)).to_series()
        if not number and len(words) and all(is_heading(word) or names_lists(word) for word in words[0]):
            table, words = table.rows_from(1), words[1:]
        items = words.list.slice(1)
        source = np.repeat(np.arange(len(table)), items.list.len().to_numpy())
        if len(source) or table.faults:
            found, columns = True, [words.list.first().gather(source), items.explode(empty_as_null=False)]
            yield Table(
                ["user", "item"], columns, table.line_array()[source], table.origin, faults=table.faults
            )
    if not found:
        raise InputError("no line has an item after its user. Separate the ids by spaces")
