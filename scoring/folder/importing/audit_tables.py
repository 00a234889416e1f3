"""Searching one public table for the hidden answers, and for an order that foretells them."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from scoring.data.arrays import Flags, Floats, Integers, find, pack
from scoring.data.errors import InputError
from scoring.data.id_lookup import Ids, positions
from scoring.data.phrases import shown
from scoring.folder.importing.audit_findings import Finding, Hidden
from scoring.folder.importing.audit_statistics import correlated, foretells, order_bins, stands_out
from scoring.folder.importing.public_tables import column_like, item_column
from scoring.folder.importing.sides import QUIZ
from scoring.readers.named.columns import IdColumn
from scoring.readers.named.table import NamedTable, open_named

_COMPARED_ROWS = 100_000
# A column of another name is taken for the answer from this correlation on.
_SAME_COLUMN = 0.9
_WORDS = dict.fromkeys(("true", "yes", "y", "public"), "1") | dict.fromkeys(
    ("false", "no", "n", "private"), "0"
)


class _Matches(NamedTuple):
    """The rows of a table that are about scored queries, in the table's order."""

    query: Integers  # of each such row. Empty if the table names only users
    rows: Integers  # those that are about an entry of the answers
    entry: Integers
    query_rows: Integers  # where the rows of `query` stand in the table
    ids: list[int]  # the columns by which they were found


def audit_table(hidden: Hidden, name: str, path: Path) -> list[Finding]:
    """Return the leaks in a file. One that is no table has none that can be found."""
    try:
        with open_named(path) as table:
            matches = _match(hidden, table)
        if matches is None:
            return []
        return [
            *_answers(hidden, name, path, matches),
            *_usage(hidden, name, path, matches),
            *_order(hidden, name, matches),
        ]
    except InputError:
        return []


def _match(hidden: Hidden, table: NamedTable) -> _Matches | None:
    answers, schema = hidden.answers, hidden.task.schema
    roles = {schema.user: "user", schema.item: "item"}
    found = [column_like(table, name, roles.get(name), schema) for name in schema.query]
    columns = [column for column in found if column is not None]
    by_user = len(columns) < len(found)
    user = (
        answers.queries.column(schema.user)
        if schema.user
        else answers.of_query.get(answers.columns.user or "")
    )
    items = None if answers.item is None else item_column(table, schema)
    if by_user:
        column = column_like(table, schema.user or answers.columns.user, "user", schema)
        if column is None or user is None or items is None:
            return None
        columns = [column]
    ids = [IdColumn(column, optional=True) for column in columns]
    table.read([*ids, items] if items else ids)
    coded = [column.finish() for column in ids]
    owner_of_query = user.codes if by_user and user else np.arange(len(hidden.sides))
    owner = (
        positions(coded[0].ids, user.ids)[coded[0].codes] if by_user and user else answers.queries.find(coded)
    )
    rows = np.flatnonzero(np.isin(owner, owner_of_query[hidden.is_scored]))
    rows = rows[:0] if by_user else rows
    query = owner[rows]
    if answers.item is None:
        return _Matches(query, rows, query, rows, columns)
    if items is None:
        return _Matches(query, rows[:0], rows[:0], rows, columns)
    lengths, listed = items.finish()
    row, item = (
        np.repeat(np.arange(len(owner), dtype=np.int32), lengths),
        listed.among(Ids(answers.item.ids))[0][listed.codes],
    )
    known = (owner[row] >= 0) & (item >= 0)
    scored = np.flatnonzero(hidden.is_scored[answers.query])
    keys = pack(owner_of_query[answers.query[scored]], answers.item.codes[scored])
    entry = find(keys, pack(owner[row[known]], item[known]))
    return _Matches(query, row[known][entry >= 0], scored[entry[entry >= 0]], rows, columns)


def _answers(hidden: Hidden, name: str, path: Path, matches: _Matches) -> Iterator[Finding]:
    if not len(matches.rows):
        return
    answers, task = hidden.answers, hidden.task
    scored = hidden.is_scored[answers.query]
    present = np.bincount(matches.entry, minlength=len(scored))[scored] > 0
    is_right = hidden.right[scored] > 0
    if not task.free_lists and (column := _column_of_answers(hidden, path, matches)):
        count = f"{np.count_nonzero(present):,} of the {len(present):,} hidden answers"
        yield Finding("answers", f"{name} holds {count}, in its column {shown(column)}. Take them out of it.")
    elif (task.case.labels or not task.predicts_values) and _only_right_ones(
        present, is_right, free_lists=task.free_lists
    ):
        count = (
            f"{np.count_nonzero(present & is_right):,} of the {np.count_nonzero(is_right):,} right answers"
        )
        yield Finding(
            "answers",
            f"{name} holds {count}. Unless those are true repeats of earlier events, take them out of it.",
        )


def _only_right_ones(present: Flags, is_right: Flags, *, free_lists: bool) -> bool:
    """Say whether being in a table marks an entry as right: it holds no wrong one, or far fewer than its share."""
    if free_lists or not (present & ~is_right).any():
        return bool((present & is_right).any())
    return present[is_right].mean() > 2 * present[~is_right].mean() and stands_out(
        is_right[present] - is_right.mean()
    )


def _column_of_answers(hidden: Hidden, path: Path, matches: _Matches) -> str | None:
    """Return a column that has the answers: some under the answers' own name, or nearly all under any other."""
    rows, first = np.unique(matches.rows, return_index=True)
    rows, answers = rows[:_COMPARED_ROWS], hidden.answers.values[matches.entry[first[:_COMPARED_ROWS]]]
    schema = hidden.task.schema
    with open_named(path) as table:
        named = {column_like(table, name, "rating", schema) for name in schema.values}
        for at, values in enumerate(_numbers(table, rows).T):
            if at in matches.ids or not (filled := np.isfinite(values)).any():
                continue
            for true in answers[filled].T:
                if _mirrors(values[filled], true) or (at in named and _agree(values[filled], true)):
                    return table.header[at]
    return None


def _mirrors(values: Floats, secret: Floats) -> bool:
    """Say whether a column goes with a secret: by its size, or by being above 0, as time spent after a click is."""
    return any(
        correlated(each, secret, least=_SAME_COLUMN) for each in (values, (values > 0).astype(np.float64))
    )


def _usage(hidden: Hidden, name: str, path: Path, matches: _Matches) -> Iterator[Finding]:
    if not hidden.answers.columns.usage or not len(rows := matches.query_rows[:_COMPARED_ROWS]):
        return
    is_quiz = (hidden.sides[matches.query[: len(rows)]] == QUIZ) * 1.0
    with open_named(path) as table:
        for at, values in enumerate(_numbers(table, rows).T):
            filled = np.isfinite(values)
            if at not in matches.ids and correlated(values[filled], is_quiz[filled], least=_SAME_COLUMN):
                column = shown(table.header[at])
                yield Finding(
                    "answers", f"{name} holds the Usage, in its column {column}. Take it out of it."
                )
                return


def _agree(values: Floats, true: Floats) -> bool:
    """Say whether two columns are equal throughout, or far more often than they are with one turned round."""
    same = (values == true).astype(np.float64)
    return bool(same.all()) or stands_out(same - (values == np.roll(true, len(true) // 2)))


def _numbers(table: NamedTable, rows: Integers) -> Floats:
    """Return some rows, given in order, as numbers. A cell that is none, nor one of `_WORDS`, gives NaN."""
    pieces, start = [], 0
    for piece in table.pieces():
        wanted = rows[np.searchsorted(rows, start) : np.searchsorted(rows, start + len(piece))] - start
        cells = (
            piece.text(at).gather(wanted).str.to_lowercase().replace(_WORDS).str.replace(",", ".")
            for at in range(piece.width)
        )
        pieces.append(np.column_stack([column.cast(pl.Float64, strict=False).to_numpy() for column in cells]))
        if (start := start + len(piece)) > rows[-1]:
            break
    return np.concatenate(pieces)


def _order(hidden: Hidden, name: str, matches: _Matches) -> Iterator[Finding]:
    """Find an order of the rows that goes with an answer or a side, unless it is just that of the ids."""
    query = pl.Series(matches.query).unique(maintain_order=True).to_numpy()
    foretold = []
    if (np.diff(query) < 0).any():
        for what, (queries, target) in hidden.targets.items():
            if foretells(order_bins(len(query)), target[np.searchsorted(queries, query)]):
                foretold.append(what)
    if hidden.has_candidates and len(matches.query) and len(matches.entry):
        entries = matches.entry[np.argsort(hidden.answers.query[matches.entry], kind="stable")]
        if (np.diff(entries) < 0).any() and hidden.place_foretells(entries):
            foretold.append("which candidate is right")
    for what in foretold:
        yield Finding("order", f"The order of the rows of {name} foretells {what}. Sort it by its ids.")
