"""Further public files beside a split that Holdout makes, whose ids may be mapped."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

import numpy as np
import polars as pl

from scoring.data.arrays import Integers, pack
from scoring.data.errors import InputError
from scoring.data.id_lookup import positions
from scoring.data.ids import whole_numbers
from scoring.data.messages import Message, Setting
from scoring.data.phrases import counted, shown_names
from scoring.folder.writing import further_files
from scoring.folder.writing.files import FolderWriter
from scoring.readers.named.table import open_named
from scoring.readers.skipped import are_row_numbers
from scoring.splits.labels import QUALIFYING
from scoring.splits.published_columns import PublishedColumns, PublishedIds
from scoring.tables import names
from scoring.tables.cells import join_pieces

# A split reads these if it has them, so no other file may have their names.
OPTIONAL_TABLES = ("items.csv", "item_weights.csv", "user_weights.csv")


def write_further_files(
    folder: FolderWriter, columns: PublishedColumns, files: Mapping[str, Path]
) -> Iterator[str]:
    """Publish each file, as a table with the split's ids if those are mapped. Yield warnings."""
    keeps_ids = columns.division.settings.keep_ids
    for name, path in files.items():
        table = _read_table(path, name, ids_only=keeps_ids)
        found = _id_columns(table, columns)
        if hidden := _hidden_pairs(table, found, columns):
            yield f"{name} has {counted(hidden, 'row')} about a hidden user and item, which may give answers away."
        is_mapped = bool(found) and not keeps_ids
        own_name = (
            name if not is_mapped or name.endswith((".tsv", ".parquet")) else f"{name.partition('.')[0]}.csv"
        )
        further_files.check_names([own_name], folder.public_checksums())
        if is_mapped:
            yield _write_mapped(folder, own_name, table, found)
            continue
        folder.copy(f"public/{name}", path)
        if not keeps_ids:
            yield Message(
                f"{name} is published as it is: any user or item id in it will not match the mapped ones. "
                "Give a table a column named user or item, or add ",
                Setting("keep_ids", True),
                ".",
            )


def _read_table(path: Path, name: str, *, ids_only: bool) -> pl.DataFrame:
    """Return a file's columns, or none if it is no plain table with a header."""
    with suppress(InputError, pl.exceptions.PolarsError):
        with open_named(path) as source:
            if name.endswith(".parquet"):  # whose types, and lists of numbers, are worth keeping
                return pl.scan_parquet(path, glob=False).select(_wanted(source.header, ids_only)).collect()
            wanted = _wanted(source.header, ids_only)
            table = join_pieces(list(source.pieces())) if wanted else source.first
        if not table.origin.nested and len(set(source.header)) == len(source.header):
            return pl.DataFrame({name: table.columns[source.header.index(name)] for name in wanted})
    return pl.DataFrame()


def _wanted(header: list[str], ids_only: bool) -> list[str]:
    """Name the columns to read: none if no column is named as an id."""
    ids = [header[at] for role in ("user", "item") for at in names.columns_or_stand_ins(role, header)]
    return ids if ids_only or not ids else header


def _places(cells: pl.Series, ids: PublishedIds) -> Integers:
    """Return where each cell's id stands among the published ones, or -1."""
    return positions(whole_numbers(cells), ids.source)


def _id_columns(table: pl.DataFrame, columns: PublishedColumns) -> dict[str, PublishedIds]:
    """Find the user's and the item's column: by its name, and by ids of which most are, or cover, the split's."""
    found = {}
    for ids in (columns.users, columns.items):
        for cells in (table.to_series(at) for at in names.columns_or_stand_ins(ids.name, table.columns)):
            distinct = cells.drop_nulls().unique()
            shared = 0 if cells.dtype.is_nested() else np.count_nonzero(_places(distinct, ids) >= 0)
            if 2 * shared > min(len(distinct), len(ids.codes)):
                found[cells.name] = ids
                break
    return found


def _hidden_pairs(table: pl.DataFrame, found: Mapping[str, PublishedIds], columns: PublishedColumns) -> int:
    if len(found) < 2:
        return 0
    user, item = (np.append(ids.codes, -1)[_places(table[name], ids)] for name, ids in found.items())
    entries, hidden = columns.division.entries, columns.division.labels == QUALIFYING
    known = (user >= 0) & (item >= 0)
    return int(
        np.isin(pack(user[known], item[known]), pack(entries.user[hidden], entries.item[hidden])).sum()
    )


def _write_mapped(
    folder: FolderWriter, name: str, table: pl.DataFrame, found: Mapping[str, PublishedIds]
) -> str:
    """Write a table with the published ids and in their order: the source's order would undo the mapping."""
    places = {column: _places(table[column], ids) for column, ids in found.items()}
    known = np.all([each >= 0 for each in places.values()], axis=0)
    numbering = [
        cells.name for cells in table if cells.name not in found and are_row_numbers(cells.name, cells)
    ]
    mapped = (ids.of(ids.codes[places[column][known]]).alias(column) for column, ids in found.items())
    frame = table.drop(numbering).filter(known).with_columns(mapped).sort(list(found), maintain_order=True)
    if name.endswith(".parquet"):
        frame.write_parquet(folder.root / "public" / name)
    else:
        frame.write_csv(folder.root / "public" / name, separator="\t" if name.endswith(".tsv") else ",")
    folder.adopt(f"public/{name}")
    left_out = f" {counted(len(table) - len(frame), 'row')} with an id that the split lacks: left out." * (
        not known.all()
    )
    return (
        f"{name} has mapped ids in {shown_names(list(found))}, and is sorted by them.{left_out} "
        "Its other columns are as they were, and may tell who or what is behind an id."
    )
