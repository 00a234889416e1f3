"""The forms of a ranked list that do not say outright what the ranks are."""

from dataclasses import replace

import numpy as np
import polars as pl

from scoring.data.errors import InputError
from scoring.data.phrases import id_text, shown
from scoring.readers.submissions.rows import Expected, Rows
from scoring.tables.cells import Table
from scoring.tables.literal import LiteralReading
from scoring.tables.printed import PLAIN_LISTS, listed_items, refuse_sets, with_groups

_ITEM = r"\S+"
# What is left of a Python or NumPy list that went through `to_csv`: [1, 2], ['a', 'b'] or [np.int64(1)].
_LIST_MARKS = r"np\.\w+\(|[\[\](),'\"]"
ALL_EMPTY = ": this list is empty, and so is every other"
TWO_WAYS = (
    ": the last column could hold ranks (the lowest is the best) or scores (the highest is). "
    "Start the file with the header user,item,rank or user,item,score"
)


def whole_lists(table: Table, user: pl.Series, column: int, expected: Expected) -> Rows:
    """Make rows from `user,items`, or from `user,item` with each user's best item first."""
    if table.name(column) in table.origin.nested:
        table.origin.refuse(f"the column {shown(table.name(column))} holds objects or pairs. {PLAIN_LISTS}")
    cells = table.text(column).fill_null("")
    if table.origin.literal:
        table.origin.literal.differs |= column in table.lists
        cells = _literal_lists(table, cells, table.origin.literal)
        _check_size(
            int(cells.str.count_matches(_ITEM).clip(lower_bound=1).cast(pl.Int64).sum()), table, expected
        )
        lists = cells.str.extract_all(_ITEM)
    else:
        # Before the cells are taken apart, which takes far more memory. A score may stand beside each item.
        _check_size(int(cells.str.count_matches(r"[^\s,;|]+").cast(pl.Int64).sum()) // 3, table, expected)
        refuse_sets(table, cells)
        lists = listed_items(table, column, expected.item_ids)
    lengths = lists.list.len().to_numpy().clip(min=1)
    _check_size(int(lengths.sum()), table, expected)
    source = np.repeat(np.arange(len(table), dtype=np.int32), lengths)
    item = lists.explode(empty_as_null=True)
    if item.null_count() == len(item) and not expected.is_block:
        raise InputError(table.where(0), ALL_EMPTY)
    ranks = np.arange(len(item), dtype=np.float64)
    rows = Rows(table, user.gather(source), item, ranks, is_rank=True, source=source, list_column=column)
    again = np.flatnonzero(~user.is_first_distinct().to_numpy())
    if len(again) and lengths.max() > 1:
        problem = f"user {id_text(user[int(again[0])])} has a second list"
        raise replace(rows, source=None).fault(again, problem, "Give each user one line")
    if len(again):
        rows.note("there is no rank or score, so each user's items were ranked in the order of the lines")
    return rows


def _literal_lists(table: Table, cells: pl.Series, literal: LiteralReading) -> pl.Series:
    """Return the cells with spaces in place of the marks of a list."""
    literal.differs |= bool(cells.str.contains(r"[\[({:;|…]|\.\.\.").any())
    if cells.str.contains(r"^(\[[\s\S]*\])?$").all():
        if cells.str.slice(1).str.contains(r"[\[(]").any() and (grouped := with_groups(cells)).any():
            cause = f": this list holds pairs, such as items with their scores. {PLAIN_LISTS}"
            table.origin.refuse(table.where(grouped.arg_true()[0]), cause)
        return cells.str.replace_all(_LIST_MARKS, " ")
    if cells.str.contains(r"^([0-9]+(, ?[0-9]+)*)?$").all():
        return cells.str.replace_all(",", " ", literal=True)
    return cells


def _check_size(items: int, table: Table, expected: Expected) -> None:
    if items > expected.max_rows and expected.is_block:
        cause = ": this list, or another of a few users, is far longer than the limit. Keep each user's best"
        raise InputError(table.where(0), cause)
    if items > expected.max_rows:
        raise InputError(f"the lists hold more than the limit of {expected.max_rows:,} items in all")


def ranked_rows(rows: Rows, name: str | None) -> Rows:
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
    column = "no header names the last column"
    if name is not None:
        column = f"no direction is known for the column {shown(name)}"
    if whole and (rising or (ranks and not falling)):
        rows.note(f"{column}, which was read as ranks: the lowest is the best")
        return replace(rows, is_rank=True)
    if not whole or (not ranks and (falling or not lists["ranks"].any())):
        rows.note(f"{column}, which was read as scores: the highest is the best")
        return rows
    raise InputError(rows.where(0), TWO_WAYS)
