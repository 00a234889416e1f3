"""What is published about users and items, under the same ids as the ratings."""

from collections.abc import Iterator

import polars as pl

from scoring.data.errors import InputError
from scoring.data.messages import Message, Setting
from scoring.data.phrases import shown
from scoring.folder.writing.files import FolderWriter
from scoring.splits.published_columns import PublishedColumns, PublishedIds


def check_overlap(table: pl.DataFrame, ids: pl.Series, setting: Setting) -> None:
    """Refuse a table whose first column has none of the ids of the ratings."""
    theirs = table.to_series(0)
    if not theirs.is_in(ids.implode()).any():
        raise InputError(
            f"no {theirs.name} of the ",
            setting,
            f" file is in the ratings: it has ids such as {shown(theirs[0])}, and the ratings have {shown(ids[0])}. "
            "Ids are text, so 007 is not 7",
        )


def _published(ids: PublishedIds, table: pl.DataFrame) -> tuple[pl.DataFrame, int]:
    """Return the table's row for each published id, and how many ids it has no row for."""
    joined = ids.source.to_frame(ids.name).join(
        table.unique(ids.name, keep="first"), on=ids.name, how="left", maintain_order="left"
    )
    lacking = int((~ids.source.is_in(table[ids.name].implode())).sum())
    return joined.with_columns(ids.of(ids.codes)), lacking


def write_items(
    folder: FolderWriter,
    columns: PublishedColumns,
    metadata: pl.DataFrame | None,
    catalogue: pl.Series | None,
) -> Iterator[str]:
    """Write items.csv if there is metadata or a catalogue, and yield warnings."""
    ids = columns.items
    frame, lacking = ids.of(ids.codes).to_frame(), 0
    if metadata is not None:
        frame, lacking = _published(ids, metadata)
    if catalogue is not None:
        folder.write_csv("public/items.csv", [frame.filter(pl.col("item").is_in(catalogue.implode()))])
    elif metadata is not None:
        folder.write_csv("public/items.csv", [frame])
    if lacking:
        yield Message(
            f"{lacking:,} of {len(frame):,} items are not in the ",
            Setting("items"),
            " file, and have no details.",
        )


def write_weights(folder: FolderWriter, columns: PublishedColumns, weights: pl.DataFrame) -> Iterator[str]:
    """Write item_weights.csv or user_weights.csv, with a row for every published id, and yield warnings."""
    ids = columns.users if "user" in weights.columns else columns.items
    frame, lacking = _published(ids, weights)
    frame = frame.with_columns(pl.col("weight").fill_null(1.0))
    if not frame["weight"].sum():
        raise InputError(f"every weight is 0. Give at least one {ids.name} a weight above 0")
    folder.write_csv(f"public/{ids.name}_weights.csv", [frame])
    if lacking:
        yield Message(
            f"{lacking:,} of {len(frame):,} {ids.name}s are not in the ",
            Setting("weights"),
            " file, and weigh 1.",
        )


def write_id_maps(folder: FolderWriter, columns: PublishedColumns) -> None:
    """Write for the organiser the source's id behind each published one."""
    for ids in (columns.users, columns.items):
        folder.write_csv(
            f"secret/{ids.name}_ids.csv", [pl.DataFrame([ids.of(ids.codes), ids.source.alias("source")])]
        )
