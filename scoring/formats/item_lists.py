"""Ratings files that give each user one row, with a list of items."""

from dataclasses import replace

import numpy as np
import polars as pl

from scoring.formats.cells import Table, shown
from scoring.formats.names import names_lists
from scoring.formats.printed import listed_items
from scoring.formats.roles import Roles


def holds_lists(table: Table, roles: Roles) -> bool:
    """Whether the item column holds lists. An id may have spaces too, so it takes more than a space to say so."""
    user, item = roles.index("user"), roles.index("item")
    if user is None or item is None or "rating" in roles.columns or table.columns[item].dtype != pl.String:
        return False
    cells = table.text(item).head(1000).drop_nulls()
    if cells.is_empty():
        return False
    if cells.str.contains(r"^\[.*\]$").all():
        return True
    named = table.header is not None and names_lists(table.header[item])
    integers = cells.str.contains(r"^\d+( \d+)*$").all()
    thousands = cells.str.contains(r"^\d{1,3}( \d{3})*$").all()
    numbered = integers and not thousands and cells.str.contains(" ").any()
    return (named or numbered) and table.columns[user].is_unique().all()


def one_item_a_row(table: Table, column: int) -> Table:
    """The table with a row for each listed item. An empty list gives none."""
    if table.columns[column].dtype != pl.String or not len(table):
        return table
    lists = listed_items(table.text(column), table.where)
    lengths = lists.list.len().to_numpy()
    source = np.repeat(np.arange(len(table)), lengths)
    columns = [cells.gather(source) for cells in table.columns]
    columns[column] = lists.explode(empty_as_null=False)
    if not columns[column].equals(table.text(column)):
        name = shown(table.header[column]) if table.header else column + 1
        table.origin.note(f"column {name} was read as lists, with a row for each of their items")
    return replace(table, columns=columns, lines=table.line_array()[source])
