"""The forms of a ranked list that do not say outright what the ranks are."""

from dataclasses import replace

import numpy as np
import polars as pl

from scoring.errors import InputError
from scoring.formats.cells import Table
from scoring.formats.submissions.rows import Rows, id_text

_ITEM = r"\S+"
# What is left of a Python or NumPy list that went through `to_csv`: [1, 2], ['a', 'b'] or [np.int64(1)].
_LIST_MARKS = r"np\.\w+\(|[\[\](),'\"]"


def whole_lists(table: Table, user: pl.Series, cells: pl.Series, max_rows: int) -> Rows:
    """Rows from `user,items`, or from `user,item` with each user's best item first."""
    cells = cells.fill_null("")
    if cells.str.contains(r"^(\[[\s\S]*\])?$").all():
        cells = cells.str.replace_all(_LIST_MARKS, " ")
    elif cells.str.contains(r"^([0-9]+(, ?[0-9]+)*)?$").all():
        cells = cells.str.replace_all(",", " ", literal=True)
    lengths = cells.str.count_matches(_ITEM).to_numpy().clip(min=1)
    if lengths.sum() > max_rows:
        raise InputError(f"the lists hold more than the limit of {max_rows:,} items in all")
    source = np.repeat(np.arange(len(table), dtype=np.int32), lengths)
    item = cells.str.extract_all(_ITEM).explode(empty_as_null=True)
    if item.null_count() == len(item):
        raise InputError(f"{table.where(0)}: this list is empty, and so is every other")
    rows = Rows(table, user.gather(source), item, np.arange(len(item), dtype=np.float64), None, True, source)
    again = np.flatnonzero(~user.is_first_distinct().to_numpy())
    if len(again) and lengths.max() > 1:
        raise Rows(table, user, None, np.zeros(len(user)), None).fault(
            again,
            f"user {id_text(user[int(again[0])])} has a second list",
            "Give each user one line",
        )
    if len(again):
        rows.note("there is no rank or score, so each user's items were ranked in the order of the lines")
    return rows


def ranked_rows(rows: Rows) -> Rows:
    """Settle whether an unnamed column holds ranks, where less is better, or scores, where more is."""
    frame = pl.DataFrame({"user": rows.user, "value": rows.value}).filter(pl.col("value").is_finite())
    value = pl.col("value")
    lists = frame.group_by("user").agg(
        whole=((value == value.round()) & (value >= 0)).all(),
        ranks=(value.min() <= 1)
        & (value.max() - value.min() + 1 == pl.len())
        & (value.n_unique() == pl.len()),
        rising=(value.diff() > 0).all(),
        falling=(value.diff() < 0).all(),
    )
    whole, ranks, rising, falling = (lists[name].all() for name in ("whole", "ranks", "rising", "falling"))
    if whole and (rising or (ranks and not falling)):
        rows.note("no header names the last column, which was read as ranks: the lowest is the best")
        return replace(rows, is_rank=True)
    if not whole or (not ranks and (falling or not lists["ranks"].any())):
        rows.note("no header names the last column, which was read as scores: the highest is the best")
        return rows
    raise InputError(
        f"{rows.where(0)}: the last column could hold ranks (the lowest is the best) or scores (the highest "
        "is). Start the file with the header user,item,rank or user,item,score"
    )
