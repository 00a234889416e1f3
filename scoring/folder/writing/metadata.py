"""What is published about users and items, under the same ids as the ratings."""

from collections.abc import Callable, Iterator
from pathlib import Path

import polars as pl

from scoring.data.errors import InputError
from scoring.data.ids import id_warnings, respelt
from scoring.data.numbers import without_decimal_flag
from scoring.folder.writing.columns import Columns, PublishedIds
from scoring.folder.writing.files import FolderWriter
from scoring.tables import limits
from scoring.tables.cells import Table, shown
from scoring.tables.names import plain_name, role_of
from scoring.tables.opening import read_table


def read_weights(path: Path, *, note: Callable[[str], None] = lambda text: None) -> pl.DataFrame:
    """A table of `item,weight` or `user,weight`, in either column order."""
    return weights_of(read_table(path, max_bytes=limits.MAX_ITEMS_BYTES), note)


def weights_of(table: Table, note: Callable[[str], None]) -> pl.DataFrame:
    """The ids, under the name `item` or `user`, and their weights."""
    roles = [role_of(name) for name in table.header or []]
    sides = [column for column, role in enumerate(roles) if role in ("user", "item")]
    if table.width != 2 or len(sides) != 1:
        raise InputError(f"{table.where(0)}: weights need two columns, headed item,weight or user,weight")
    side = str(roles[sides[0]])
    try:
        ids, weights = table.text(sides[0]), table.numbers(1 - sides[0])
    except InputError as error:
        raise without_decimal_flag(error) from None
    if (whole := respelt(ids)) is not None:
        table.origin.note(f"{side} ids that are written as floats were read as integers")
        ids = whole
    name = (table.header or [])[1 - sides[0]]
    if "weight" not in plain_name(name):
        table.origin.note(
            f"the column {shown(name)} was read as the weight, so a higher value counts for more"
        )
    for faulty, cause in (
        (ids.is_null(), f"the {side} is missing"),
        (~(weights.is_finite() & (weights >= 0)).fill_null(False), "the weight must be a number from 0 up"),
        (~ids.is_first_distinct(), f"this {side} has a weight already"),
    ):
        if faulty.any():
            raise InputError(f"{table.where(faulty.arg_true()[0])}: {cause} ({faulty.sum():,} such rows)")
    for text in (*table.notes, *id_warnings(side, ids)):
        note(text)
    return pl.DataFrame({side: ids, "weight": weights})


def check_overlap(table: pl.DataFrame, ids: pl.Series, flag: str) -> None:
    """Refuse a table whose first column has none of the ids of the ratings."""
    theirs = table.to_series(0)
    if not theirs.is_in(ids.implode()).any():
        raise InputError(
            f"no {theirs.name} of the {flag} file is in the ratings: it has ids such as {shown(theirs[0])}, "
            f"and the ratings have {shown(ids[0])}. Ids are text, so 007 is not 7"
        )


def _published(ids: PublishedIds, table: pl.DataFrame) -> tuple[pl.DataFrame, int]:
    """The table's row for each published id, and how many ids it has no row for."""
    joined = ids.source.to_frame(ids.name).join(
        table.unique(ids.name, keep="first"), on=ids.name, how="left", maintain_order="left"
    )
    lacking = int((~ids.source.is_in(table[ids.name].implode())).sum())
    return joined.with_columns(ids.of(ids.codes)), lacking


def write_items(
    folder: FolderWriter, columns: Columns, metadata: pl.DataFrame | None, catalogue: pl.Series | None
) -> Iterator[str]:
    """items.csv, if there is metadata or a catalogue. Yields warnings."""
    ids = columns.items
    frame, lacking = (ids.of(ids.codes).to_frame(), 0) if metadata is None else _published(ids, metadata)
    if catalogue is not None:
        folder.write_csv("public/items.csv", [frame.filter(pl.col("item").is_in(catalogue.implode()))])
    elif metadata is not None:
        folder.write_csv("public/items.csv", [frame])
    if lacking:
        yield f"{lacking:,} of {len(frame):,} items are not in the --items file, and have no details."


def write_weights(folder: FolderWriter, columns: Columns, weights: pl.DataFrame) -> Iterator[str]:
    """item_weights.csv or user_weights.csv, with a row for every published id. Yields warnings."""
    ids = columns.users if "user" in weights.columns else columns.items
    frame, lacking = _published(ids, weights)
    frame = frame.with_columns(pl.col("weight").fill_null(1.0))
    if not frame["weight"].sum():
        raise InputError(f"every weight is 0. Give at least one {ids.name} a weight above 0")
    folder.write_csv(f"public/{ids.name}_weights.csv", [frame])
    if lacking:
        yield f"{lacking:,} of {len(frame):,} {ids.name}s are not in the --weights file, and weigh 1."


def write_id_maps(folder: FolderWriter, columns: Columns) -> None:
    """For the organiser: the source's id behind each published one."""
    for ids in (columns.users, columns.items):
        folder.write_csv(
            f"secret/{ids.name}_ids.csv", [pl.DataFrame([ids.of(ids.codes), ids.source.alias("source")])]
        )
