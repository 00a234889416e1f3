"""The short way for the usual submission: a plain CSV of integer ids, parsed straight into numbers.

Anything unusual returns None and is left to the general reader, which also words every refusal.
"""

import re
from pathlib import Path

import polars as pl

from scoring.formats.cells import Origin, Table

_HEADER = re.compile(rb"(user|userId),(item|movieId),(prediction|rating|score|rank)\r?\n")
_BLOCK_BYTES = 64 << 20
_SCHEMA = {"user": pl.Int32(), "item": pl.Int32(), "value": pl.Float64()}


def read_clean(path: Path, max_bytes: int, max_rows: int) -> Table | None:
    """Only for splits with integer ids, where `007` can mean nothing but 7."""
    try:
        if not path.is_file() or path.stat().st_size > max_bytes:
            return None
        with path.open("rb") as file:
            header = _HEADER.fullmatch(file.readline(100))
            if not header:
                return None
        frame = pl.read_csv(path, schema=_SCHEMA, quote_char=None, n_rows=max_rows + 1, glob=False)
    except (OSError, pl.exceptions.PolarsError):
        return None
    if not 0 < len(frame) <= max_rows or any(column.null_count() for column in frame):
        return None
    names = [name.decode() for name in header.groups()]
    return Table(names, frame.get_columns(), range(2, len(frame) + 2), Origin("CSV", ","))
