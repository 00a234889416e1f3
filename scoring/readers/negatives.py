"""Published negatives: on each line a user and their held-out item in brackets, and then the negatives."""

from pathlib import Path

import polars as pl

from scoring.tables import limits
from scoring.tables.opening import read_table

_ID = r"[\w.-]+"
_LINE = rf"^\s*\(\s*{_ID}\s*,\s*{_ID}\s*\)(\s+{_ID})+\s*$"


def candidate_rows(path: Path) -> pl.DataFrame:
    """Return a `user` and an `item` for each listed item, with each user's held-out one first."""
    table = read_table(path, max_bytes=limits.MAX_BYTES, separator="")
    lines = table.text(0).fill_null("")
    form = "a user and their held-out item in brackets, and then the negatives, as in (0,25) 1064 174"
    table.refuse_rows(~lines.str.contains(_LINE), f"this is not {form}")
    words = lines.str.extract_all(_ID)
    table.refuse_rows(~words.list.first().is_first_distinct(), "this user has an earlier line too")
    return pl.DataFrame({"user": words.list.first(), "item": words.list.slice(1)}).explode(
        "item", empty_as_null=False
    )
