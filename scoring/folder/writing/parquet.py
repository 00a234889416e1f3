"""Parquet copies, made from the public CSV files so that they cannot hold anything more."""

import polars as pl

from scoring.data.progress import Progress
from scoring.folder.writing.columns import Columns
from scoring.folder.writing.files import FolderWriter

_COPIED = ("training", "probe", "qualifying", "probe_candidates", "items")
_ROW_GROUP = 1 << 20


def write_parquet_copies(folder: FolderWriter, columns: Columns, progress: Progress) -> None:
    """A typed copy beside each table of the data."""
    types = {"user": columns.users.dtype, "item": columns.items.dtype}
    for number, name in enumerate(_COPIED):
        if f"public/{name}.csv" not in folder.checksums:
            continue
        progress("Writing Parquet", number / len(_COPIED))
        source = folder.root / "public" / f"{name}.csv"
        header = pl.scan_csv(source, infer_schema=False, glob=False).collect_schema().names()
        # Item metadata is text, whatever its columns are called.
        known = types if name == "items" else types | {"rating": pl.Float64()}
        table = pl.scan_csv(
            source, schema={column: known.get(column, pl.String()) for column in header}, glob=False
        )
        if "time" in header and name != "items":
            table = table.with_columns(_typed_time(columns))
        table.sink_parquet(source.with_suffix(".parquet"), row_group_size=_ROW_GROUP)
        folder.adopt(f"public/{name}.parquet")


def _typed_time(columns: Columns) -> pl.Expr:
    text, kind = pl.col("time").str, columns.time_type
    if isinstance(kind, pl.Datetime):
        return text.to_datetime(columns.time_format, time_unit=kind.time_unit).dt.replace_time_zone("UTC")
    return text.to_date("%Y-%m-%d")
