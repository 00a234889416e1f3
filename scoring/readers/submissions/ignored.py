"""Names the columns of a submission that play no part in its score."""

import polars as pl

from scoring.data.phrases import shown, shown_names
from scoring.readers.skipped import are_row_numbers
from scoring.readers.submissions.columns import Columns, has_names, is_numeric
from scoring.tables.cells import Table
from scoring.tables.names import is_heading, measure_of, plain_name, role_of

_SAMPLE_ROWS = 10_000


def note_ignored(table: Table, columns: Columns, *, lists: bool) -> None:
    """Note every column but row numbers, times, probe's ratings, and scores that agree with the ranks."""
    if not has_names(table):
        return
    ignored = []
    scored = None if columns.value is None else table.name(columns.value)
    for column, name in enumerate(table.header or ()):
        if column in (columns.user, columns.item, columns.value) or _is_no_data(table, column, name):
            continue
        if columns.value is None or not is_numeric(table, column):
            ignored.append(table.label(column))
            continue
        if lists and columns.meaning == "rank" and not _is_constant(table, column):
            assert columns.user is not None
            if _gives_other_order(table, columns.user, columns.value, column, measure_of(name)):
                table.origin.note(
                    f"the lists follow the column {shown(scored)}, and {shown(name)}, which gives "
                    "another order, was ignored. If that holds the scores, keep it alone"
                )
            elif measure_of(name) is None and not is_heading(name):
                ignored.append(name)
        elif _is_constant(table, columns.value) and not _is_constant(table, column):
            # sample_submission.csv with a column added still has its constant under the surer name.
            table.origin.note(
                f"the column {shown(scored)} was scored, though it is the same in every row, and "
                f"{shown(name)} was ignored. If that holds the predictions, keep it alone"
            )
        elif plain_name(name) not in ("rating", "rui") or not is_heading(scored or ""):
            ignored.append(table.label(column))
    if ignored:
        basis = "the order of the items" if scored is None else f"the column {shown(scored)}"
        table.origin.note(f"ignored the column(s) {shown_names(ignored)}: every row counts, by {basis} alone")


def _is_no_data(table: Table, column: int, name: str) -> bool:
    if plain_name(name) == "id" and table.counts_rows(column):
        return True
    return role_of(name) == "time" or table.is_empty(column) or are_row_numbers(name, table.columns[column])


def _is_constant(table: Table, column: int) -> bool:
    cells = table.columns[column]
    return cells.eq_missing(cells[0]).all()


def _gives_other_order(table: Table, user: int, rank: int, column: int, measure: str | None) -> bool:
    """Say whether a column goes against the ranks: up and down, or the way that its name rules out."""
    top = table.rows_from(0, _SAMPLE_ROWS)
    ranks, values = top.numbers(rank, decimal="."), top.numbers(column, decimal=".")
    frame = pl.DataFrame({"user": top.text(user), "rank": ranks, "value": values}).sort("rank", "value")
    step = pl.col("value").diff().filter(pl.col("rank").diff() > 0)
    lists = frame.group_by("user").agg(rises=(step > 0).any(), falls=(step < 0).any())
    rises, falls = lists["rises"].any(), lists["falls"].any()
    if measure is None:
        return rises and falls
    return rises if measure == "score" else falls
