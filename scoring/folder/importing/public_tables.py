"""Finding a contest's queries and items in the other tables that it publishes."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import polars as pl

from scoring.data.errors import InputError
from scoring.data.id_lookup import Ids
from scoring.data.schema import Schema
from scoring.readers.item_lists import CODES
from scoring.readers.named.columns import ListColumn
from scoring.readers.named.table import NamedTable, open_named
from scoring.tables import names


def column_like(table: NamedTable, name: str | None, role: str | None, schema: Schema) -> int | None:
    """Return the column that has a name of the answers', or else that of training or the usual one for its role."""
    for each in (name, schema.training.get(role or "")):
        if each and (column := table.find(each)) is not None:
            return column
    return next(iter(names.columns_ids_first(role or "", table.header)), None)


def item_column(table: NamedTable, schema: Schema) -> ListColumn | None:
    """Return a collector for a table's items. A cell is a list if the header says so, or each word is a code."""
    lists = [
        at for at, name in enumerate(table.header) if names.names_lists(name) or name.lower() == "candidates"
    ]
    if (column := column_like(table, schema.item, "item", schema)) is None:
        if not lists:
            return None
        column = lists[0]
    return ListColumn([column], split=column in lists or table.first.text(column).str.contains(CODES).all())


def named_items(tables: Iterable[Path], schema: Schema) -> pl.Series:
    """Return every item that some files name, in the order of ids. One that is no table names none."""
    found = [pl.Series([], dtype=pl.String)]
    for path in tables:
        with suppress(InputError), open_named(path) as table:
            if items := item_column(table, schema):
                table.read([items])
                found.append(items.finish()[1].ids)
    return Ids(pl.concat(found)).text.alias("item")
