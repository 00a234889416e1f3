"""Reading and checking a file of answers."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl

from scoring.data.arrays import Floats, Integers, run_starts
from scoring.data.errors import InputError
from scoring.data.id_lookup import Codes, Ids
from scoring.data.ids import id_warnings
from scoring.data.messages import Message, Setting
from scoring.data.pair_keys import pair_keys, sort_keys
from scoring.data.phrases import counted, id_text, shown
from scoring.data.progress import Progress, silent
from scoring.readers.named.answer_columns import AnswerColumns
from scoring.readers.named.columns import AnswerColumn, Coded, IdColumn, ListColumn
from scoring.readers.named.queries import Queries
from scoring.readers.named.table import NamedTable, open_named
from scoring.tables.cells import Table
from scoring.tables.names import names_lists

WHOLE_CELLS = "queries repeat, so each cell was read as one item, spaces and all"


@dataclass(frozen=True, eq=False)
class Answers:
    """Entries sorted by query and item. A query whose list is empty has none."""

    columns: AnswerColumns
    table: Table  # without its cells, to point at lines
    queries: Queries
    row: Integers  # of each entry, in the table
    query: Codes
    item: Coded | None
    values: Floats  # a row for each entry, and a column for each of `columns.values`
    # By the name of a column, such as that of the usage, its one value for each query.
    of_query: dict[str, Coded]

    def rows_of(self, queries: Integers) -> Integers:
        """Return the rows of the table that have some queries."""
        return np.flatnonzero(np.isin(self.queries.of_row, queries))


def read_answers(
    path: Path,
    columns: AnswerColumns,
    *,
    lists: bool,
    free_lists: bool,
    what: str,
    progress: Progress = silent,
) -> Answers:
    """Read values, or `lists` of right items. `what` is the word for a value, such as "label"."""
    split = free_lists and not columns.values
    answers = _read(path, columns, lists, split, what, progress)
    if answers is None:
        answers = _read(path, columns, lists, False, what, progress)
        assert answers is not None
        answers.table.origin.note(WHOLE_CELLS)
    if lists and not free_lists and len(empty := np.setdiff1d(np.arange(len(answers.table)), answers.row)):
        raise answers.table.fault(empty, f"the {columns.item} is empty", "Give each candidate a row")
    return _without_repeats(answers, may_repeat=split)


def _read(
    path: Path, columns: AnswerColumns, lists: bool, split: bool, what: str, progress: Progress
) -> Answers | None:
    """Read the entries in the file's order. Return None if cells were split that prove to be single ids."""
    others = [name for name in (columns.usage, columns.group, columns.part, columns.user) if name]
    with open_named(path) as source:
        required = {*columns.query, columns.usage, columns.group, columns.part}
        ids = {
            name: IdColumn(_at(source, name), optional=name not in required)
            for name in (*columns.query, *others)
        }
        item = _at(source, str(columns.item)) if lists else None
        usage = _at(source, columns.usage) if columns.usage else None
        listed = [] if item is None else [ListColumn([item], split=split)]
        numbers = [AnswerColumn(_at(source, name), what, item, usage) for name in columns.values]
        table = source.read([*ids.values(), *listed, *numbers], progress, "Reading the answers")
    coded = {name: column.finish() for name, column in ids.items()}
    queries = Queries(columns.query, [coded[name] for name in columns.query])
    of_query = {
        name: _one_for_each_query(table, queries, coded[name], name, columns, strict=name in required)
        for name in others
    }
    row, items = np.arange(len(table), dtype=np.int32), None
    if listed:
        lengths, items = listed[0].finish()
        if len(queries) < len(table) and lengths.max() > 1:
            refuse_repeated_lists(table, queries, queries.of_row, items)
            return None
        row = np.repeat(row, lengths)
        items = _in_order_of_ids(items)
        table.origin.warnings += id_warnings("item", items.ids)
        if split:
            _doubt_the_lists(table, str(columns.item), lengths, items)
    for known in queries.ids:
        table.origin.warnings += [] if known.are_integers else id_warnings("query", known.text)
    values = (
        np.column_stack([column.finish()[row] for column in numbers]) if numbers else np.ones((len(row), 1))
    )
    return Answers(columns, table, queries, row, queries.of_row[row], items, values, of_query)


def _doubt_the_lists(table: Table, name: str, lengths: Integers, items: Coded) -> None:
    """Warn of titles that were cut into words, and of lists that were not cut at their commas."""
    words = items.ids.filter(items.ids.str.contains(r"^\p{L}+$"))
    if lengths.max() > 1 and len(words) > 1 and not names_lists(name) and not name.endswith("s"):
        table.origin.warn(
            f"no query repeats, so each cell of {shown(name)} was read as a list, and {shown(words[0])} as an item. "
            "If a cell is one id with spaces in it, add a column of 1s and name it with ",
            Setting("value"),
        )
    if len(joined := items.ids.filter(items.ids.str.contains("[,;|]"))):
        table.origin.warn(
            f"{shown(joined[0])} was read as one item. In a list, only spaces separate the items"
        )


def _at(source: NamedTable, name: str) -> int:
    column = source.find(name)
    assert column is not None
    return column


def _in_order_of_ids(items: Coded) -> Coded:
    ids = Ids(items.ids)
    return Coded(ids.text, items.among(ids)[0][items.codes])


def _one_for_each_query(
    table: Table, queries: Queries, cells: Coded, name: str, columns: AnswerColumns, *, strict: bool
) -> Coded:
    """Return a column's value for each query. If `strict`, refuse a query whose rows differ in it."""
    first = np.empty(len(queries), np.int64)
    first[queries.of_row[::-1]] = np.arange(len(table))[::-1]
    codes = cells.codes[first]
    if strict and len(rows := np.flatnonzero(cells.codes != codes[queries.of_row])):
        query = queries.of_row[rows[0]]
        here, there = (shown(cells.at(row)) for row in (rows[0], first[query]))
        problem = f"{queries.text(query)} has the {name} {here}, but {there} on {table.where(first[query])}"
        if name == columns.usage:
            raise table.fault(rows, problem, "A query cannot lie on both sides")
        kind = "part" if name == columns.part else "group"
        advice = Message(
            f"A query lies in one {kind}. Add the column to ", Setting("query"), ", or change ", Setting(kind)
        )
        raise table.fault(rows, problem, advice)
    return Coded(cells.ids, codes)


def refuse_repeated_lists(table: Table, queries: Queries, query: Codes, items: Coded | None) -> None:
    """Refuse a file of lists in which a query repeats by mistake. In any other, cells with spaces are single ids.

    `items` are what the cells were divided into, or None if each item had a column.
    """
    if (
        items is None
        or items.ids.str.contains("[0-9]").all()
        or 10 * (len(query) - len(queries)) < len(queries)
    ):
        cause = "Give each query one row with its whole list, or else one row for each item"
        raise repeated(table, query, np.arange(len(query)), lambda at: queries.text(query[at]), cause)


def repeated(
    table: Table, keys: Integers, rows: Integers, name: Callable[[int], str], cause: str
) -> InputError:
    """Return the error for entries of which some have the same key. `rows` has each one's row of the table."""
    again = np.flatnonzero(~pl.Series(keys).is_first_distinct().to_numpy())
    first = rows[np.argmax(keys == keys[again[0]])]
    place = "twice in the list" if first == rows[again[0]] else f"on {table.where(first)} too"
    return table.fault(rows[again], f"{name(again[0])} is {place}", cause)


def _without_repeats(answers: Answers, *, may_repeat: bool) -> Answers:
    """Sort the entries. A repeat is refused, unless it `may_repeat`: then it counts once."""
    item = answers.item
    unsorted = (
        answers.query.astype(np.int64)
        if item is None
        else pair_keys(answers.query, item.codes, len(item.ids))
    )
    keys, order = sort_keys(unsorted)
    kept = (np.arange(len(keys)) if order is None else order)[run_starts(keys)]
    if repeats := len(keys) - len(kept):
        if not may_repeat:

            def name(at: int) -> str:
                query = answers.queries.text(answers.query[at])
                return query if item is None else f"{query}, {answers.columns.item} {id_text(item.at(at))}"

            cause = Message(
                "Give each one row. If more columns name a query, list them in ", Setting("query")
            )
            raise repeated(answers.table, unsorted, answers.row, name, cause)
        answers.table.origin.note(
            f"{counted(repeats, 'right item')} repeated within a query, and counted once"
        )
    return replace(
        answers,
        row=answers.row[kept],
        query=answers.query[kept],
        item=item and item.take(kept),
        values=answers.values[kept],
    )
