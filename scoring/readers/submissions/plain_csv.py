"""Parses the usual submission, a plain CSV, straight into numbers, in about half the time.

Anything unusual returns None and is left to the general reader, which also words every refusal.
"""

import re
from pathlib import Path

import polars as pl

from scoring.tables.cells import Origin, Table

_HEADER = re.compile(rb"(user|userId),(item|movieId),(prediction|rating|score|rank)\r?\n")
_LONGEST_ROW, _LONGEST_WITH_TEXT = 64, 192
_SAMPLES = 1024


def read_plain_csv(path: Path, max_bytes: int, max_rows: int, *, text_ids: bool = False) -> Table | None:
    """Read a plain CSV, or return None.

    Ids are read as integers, for splits in which `007` can mean nothing but 7. `text_ids` are not even trimmed.
    """
    longest = _LONGEST_WITH_TEXT if text_ids else _LONGEST_ROW
    try:
        size = path.stat().st_size
        if not path.is_file() or size > min(max_bytes, max_rows * longest):
            return None
        with path.open("rb") as file:
            header = _HEADER.fullmatch(file.readline(_LONGEST_ROW))
            if not header:
                return None
            # Polars would take an endless line into memory whole.
            for place in range(0, size, max(size // _SAMPLES, 1 << 18)):
                file.seek(place)
                if len(file.readline(longest)) == longest:
                    return None
            file.seek(-1, 2)
            origin = Origin("CSV", ",", ends_mid_line=file.read(1) != b"\n")
        names = [name.decode() for name in header.groups()]
        schema = dict.fromkeys(names[:2], pl.String if text_ids else pl.Int32) | {names[2]: pl.Float64}
        # A byte that is not UTF-8 fails as a number or as an id, so the pass that looks for one can be saved.
        frame = pl.read_csv(path, schema=schema, n_rows=max_rows + 1, encoding="utf8-lossy", glob=False)
    except (OSError, pl.exceptions.PolarsError):
        return None
    if not 0 < len(frame) <= max_rows or any(column.null_count() for column in frame):
        return None
    return Table(names, frame.get_columns(), range(2, len(frame) + 2), origin)
