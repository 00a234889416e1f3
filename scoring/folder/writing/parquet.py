"""Parquet copies, made from the public CSV files so that they cannot hold anything more."""

import polars as pl

from scoring.data.progress import Progress
from scoring.folder.writing.files import FolderWriter
from scoring.splits.published_columns import PublishedColumns

_ROW_GROUP = 1 << 20


def write_parquet_copies(folder: FolderWriter, columns: PublishedColumns, progress: Progress) -> None:
    """Write a typed copy beside each table of the data. The sample and the weights get none."""
    types = {"user": columns.users.dtype, "item": columns.items.dtype}
    tables = sorted((folder.root / "public").glob("*.csv"))
    tables = [path for path in tables if not path.stem.endswith(("_submission", "_weights"))]
    for number, source in enumerate(tables):
        progress("Writing Parquet", number / len(tables))
        name = source.stem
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


def _typed_time(columns: PublishedColumns) -> pl.Expr:
    text, kind = pl.col("time").str, columns.time_type
    if isinstance(kind, pl.Datetime):
        return text.to_datetime(columns.time_format, time_unit=kind.time_unit).dt.replace_time_zone("UTC")
    return text.to_date("%Y-%m-%d") if kind == pl.Date else pl.col("time").cast(kind)
