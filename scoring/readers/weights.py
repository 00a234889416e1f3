"""Reads the weights of users or items."""

from collections.abc import Callable
from pathlib import Path

import polars as pl

from scoring.data.errors import InputError
from scoring.data.phrases import counted, shown
from scoring.readers.items import checked_ids
from scoring.tables import limits
from scoring.tables.cells import Table
from scoring.tables.names import plain_name, role_of
from scoring.tables.opening import read_table


def read_weights(path: Path, *, note: Callable[[str], None] = lambda text: None) -> pl.DataFrame:
    """Read a table of `item,weight` or `user,weight`, in either column order."""
    return weights_of(read_table(path, max_bytes=limits.MAX_ITEMS_BYTES), note)


def weights_of(table: Table, note: Callable[[str], None]) -> pl.DataFrame:
    """Return the ids, under the name `item` or `user`, and their weights."""
    roles = [role_of(name) for name in table.header or []]
    sides = [column for column, role in enumerate(roles) if role in ("user", "item")]
    if table.width != 2 or len(sides) != 1:
        raise InputError(table.where(0), ": weights need two columns, headed item,weight or user,weight")
    side, name = str(roles[sides[0]]), table.name(1 - sides[0])
    ids, weights = checked_ids(table, side, table.text(sides[0])), table.numbers(1 - sides[0])
    if "weight" not in plain_name(name):
        table.origin.note(
            f"the column {shown(name)} was read as the weight, so a higher value counts for more"
        )
    for faulty, cause in (
        (ids.is_null(), f"the {side} is missing"),
        (~(weights.is_finite() & (weights >= 0)).fill_null(False), "the weight must be a number from 0 up"),
        (~ids.is_first_distinct(), f"this {side} has a weight already"),
    ):
        table.refuse_rows(faulty, f"{cause} ({counted(int(faulty.sum()), 'such row')})")
    for text in table.notes:
        note(text)
    return pl.DataFrame({side: ids, "weight": weights})
