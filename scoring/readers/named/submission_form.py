"""Which of its forms a submission to an imported contest has, told from the header."""

import re
from dataclasses import dataclass

from scoring.data.phrases import shown, shown_names
from scoring.data.schema import GROUP, PART, Schema
from scoring.readers.named.table import NamedTable
from scoring.tables import names


@dataclass(frozen=True)
class Form:
    """The columns that count."""

    query: list[int]
    values: list[int]  # one for each part; or the ranks or scores of lists that have a row for each item
    items: list[int]  # one for lists in a cell or a row for each item; else one for each place
    lowest_is_best: bool = False

    @property
    def columns(self) -> list[int]:
        return [*self.query, *self.items, *self.values]

    @property
    def has_list_cells(self) -> bool:
        """Whether a cell may hold a whole list."""
        return len(self.items) == 1 and not self.values


def values_form(table: NamedTable, schema: Schema) -> Form:
    """Find the query's columns, and one of predictions for each part."""
    several = len(schema.values) > 1
    advice = f"Write the columns {','.join([*schema.query, *(schema.values if several else ['prediction'])])}"
    query, rest = _query_and_rest(table, schema, advice)
    if several:
        values = [table.require(name, advice) for name in schema.values]
    else:
        values = [_surest_value(table, rest, advice)]
    return _noted(table, Form(query, values, []), rest)


def lists_form(table: NamedTable, schema: Schema) -> Form:
    """Find the query's columns, and those of a list in one cell, a column for each place or a row for each item."""
    item_name = str(schema.item)
    advice = (
        f"Write the columns {','.join([*schema.query, item_name])}, with a list in each cell or a column rank"
    )
    query, rest = _query_and_rest(table, schema, advice)
    if len(rest) == 1 and table.find(item_name) != rest[0] and names.measure_of(table.header[rest[0]]):
        raise table.lacking(item_name, advice)
    if len(rest) == 1 or (places := _places(table, rest)):
        return Form(query, [], rest if len(rest) == 1 else places)
    lists = [at for at in rest if _holds_lists(table, at, item_name)]
    if len(lists) == 1 and not any(
        _measure(table.header[at]) or at == table.find(item_name) for at in {*rest} - {*lists}
    ):
        return _noted(table, Form(query, [], lists), rest)
    item = _item_column(table, item_name, rest, advice)
    others = [at for at in rest if at != item]
    if not (measures := [at for at in others if _measure(table.header[at])]):
        if any(names.role_of(table.header[at]) not in ("user", "time") for at in others):
            raise table.unclear(
                "no column is named rank (the lowest is the best) or score (the highest is)", advice
            )
        return _noted(table, Form(query, [], [item]), rest)
    # The rank comes first: a model's scores may tie where its ranks do not.
    ranks = [at for at in measures if _measure(table.header[at]) == "rank"]
    value = _surest_value(table, ranks or measures, advice)
    return _noted(table, Form(query, [value], [item], _measure(table.header[value]) != "score"), rest)


def _query_and_rest(table: NamedTable, schema: Schema, advice: str) -> tuple[list[int], list[int]]:
    query = [table.require(name, advice) for name in schema.query]
    last = len(table.header) - 1
    rest = [
        at
        for at, name in enumerate(table.header)
        if at not in query and name not in (GROUP, PART) and not (names.names_row_numbers(name) and at < last)
    ]
    if not rest:
        raise table.unclear("there is no column of predictions", advice)
    return query, rest


def _surest_value(table: NamedTable, columns: list[int], advice: str) -> int:
    """Choose by name. Beside a prediction, a column that is named as the answers are never passes for one."""
    predictions = [at for at in columns if names.names_predictions(table.header[at])]
    scores = [at for at in columns if names.plain_name(table.header[at]) == "score"]
    if len(found := predictions or scores or columns) > 1:
        choices = " or ".join(shown(table.header[at]) for at in found[:4])
        raise table.unclear(f"the predictions could be in {choices}", advice)
    return found[0]


def _places(table: NamedTable, columns: list[int]) -> list[int]:
    """Return columns such as city_1, city_2… in the order of their numbers, if all are like that."""
    found = {at: match for at in columns if (match := re.fullmatch(r"(.*?)([0-9]{1,6})", table.header[at]))}
    if len(found) < len(columns) or len({match[1] for match in found.values()}) > 1:
        return []
    return sorted(columns, key=lambda at: int(found[at][2]))


def _holds_lists(table: NamedTable, column: int, item_name: str) -> bool:
    """Say whether a column has real lists, or several ids in a cell under a name that lists have."""
    name, cells = table.header[column], table.first.text(column)
    is_named = column == table.find(item_name) or names.names_lists(name) or names.names_predictions(name)
    return column in table.first.lists or (is_named and cells.str.contains(r"[0-9]\S* \S*[0-9]").any())


def _item_column(table: NamedTable, name: str, rest: list[int], advice: str) -> int:
    named = [at for at in rest if at == table.find(name)]
    by_role = [at for at in rest if names.role_of(table.header[at]) == "item"]
    found = named or by_role or [at for at in rest if not _measure(table.header[at])]
    if len(found) != 1:
        raise table.lacking(name, advice)
    return found[0]


def _measure(name: str) -> str | None:
    return names.measure_of(name) or ("score" if names.names_predictions(name) else None)


def _noted(table: NamedTable, form: Form, rest: list[int]) -> Form:
    if ignored := [table.header[at] for at in rest if at not in form.columns]:
        used = shown_names([table.header[at] for at in (*form.items, *form.values)])
        table.first.origin.note(
            f"ignored the column(s) {shown_names(ignored)}: every row counts, by {used} alone"
        )
    return form
