"""Which column of an organiser's answer file holds what."""

import re
from dataclasses import dataclass, replace

from scoring.data.errors import InputError
from scoring.data.messages import Message, Setting
from scoring.data.phrases import shown, shown_names
from scoring.data.schema import GROUP, PART
from scoring.data.settings import ImportSettings
from scoring.readers.named.table import NamedTable
from scoring.tables import names
from scoring.tables.layout import has_value

_LIST = r"^[0-9]+( [0-9]+)+$"


@dataclass(frozen=True)
class AnswerColumns:
    """Each by its name in the header."""

    query: tuple[str, ...]
    user: str | None  # in the query or not
    item: str | None
    values: tuple[str, ...]
    usage: str | None
    group: str | None
    part: str | None

    @property
    def used(self) -> set[str]:
        return {*self.query, *self.values, *filter(None, (self.item, self.usage, self.group, self.part))}


def find_answer_columns(
    table: NamedTable, settings: ImportSettings, *, lists: bool, graded: bool
) -> AnswerColumns:
    """Take the columns that the settings name, and tell the others from the header.

    With `lists`, an answer is an item. `graded` answers must have a value.
    """
    require_header(table)
    query, values = (
        tuple(_named(table, setting, name) for name in getattr(settings, setting))
        for setting in ("query", "value")
    )
    item, usage, group, part = (
        _named(table, setting, name) if (name := getattr(settings, setting)) else None
        for setting in ("item", "usage", "group", "part")
    )
    if settings.usage is None and (found := table.find("Usage")) is not None:
        usage = table.header[found]
    free = [name for name in table.header if name and name not in (*values, usage, item)]
    user = _by_role("user", [name for name in query if names.role_of(name)] + free)
    if item is None:
        item = _by_role(
            "item", [name for name in free if name not in query] if lists else list(query or free)
        )
    if not query and user:
        query = (user,) if lists or item is None else (user, item)
    if not query:
        query = tuple([name for name in free if not lists or name != item][:1])
    left = [name for name in free if name not in (*query, item, group, part)]
    if lists and item is None:
        listing = [
            name for name in left if table.first.text(table.header.index(name)).str.contains(_LIST).any()
        ]
        item = _the_one_left(table, "item", listing or left, unlikely=("user", "time", "rating"))
    if graded and not values:
        left = [name for name in left if name != item]
        values = (_the_one_left(table, "value", left, unlikely=("user", "item", "time")),)
    item = item if lists or item in query else None
    group = user if settings.group is None else group
    return _checked(table, AnswerColumns(query, user, item, values, usage, group, part), lists=lists)


def require_header(table: NamedTable) -> None:
    """Refuse a table whose first row is data."""
    first = table.first.text(0).head(1).to_list()
    shapes = {re.sub("[0-9]+", "0", cell or "") for cell in (table.header[0], *first)}
    # As u1 is above u2.
    if has_value(table.header) or (first and len(shapes) == 1 and "0" in shapes.pop()):
        raise InputError(
            f"the first row, {shown_names(table.header)}, looks like data. Add a header that names the columns"
        )


def same_columns(table: NamedTable, columns: AnswerColumns) -> AnswerColumns:
    """Return the answers' columns as another file of answers has them. It needs no sides, groups or parts."""
    for name in (*columns.query, *filter(None, [columns.item]), *columns.values):
        table.require(name, "Give it the columns of the answers")
    user, group, part = (
        name if name and table.find(name) is not None else None
        for name in (columns.user, columns.group, columns.part)
    )
    return replace(columns, user=user, usage=None, group=group, part=part)


def _named(table: NamedTable, setting: str, name: str) -> str:
    if (column := table.find(name.strip())) is None:
        raise table.lacking(name, Message("Give ", Setting(setting), " one of those"))
    return table.header[column]


def _by_role(role: str, header: list[str]) -> str | None:
    found = names.columns_ids_first(role, header)
    return header[found[0]] if found else None


def _the_one_left(table: NamedTable, setting: str, left: list[str], unlikely: tuple[str, ...]) -> str:
    likely = [name for name in left if names.role_of(name) not in unlikely]
    if len(found := likely or [name for name in left if names.role_of(name) != "time"]) == 1:
        return found[0]
    problem = (
        f"the {setting} could be {' or '.join(map(shown, found[:4]))}"
        if found
        else f"no column is left for the {setting}"
    )
    raise table.unclear(
        problem, Message("Name it with ", Setting(setting), ", and the query with ", Setting("query"))
    )


def _checked(table: NamedTable, columns: AnswerColumns, *, lists: bool) -> AnswerColumns:
    """Refuse a column with two jobs, above all one that would publish an answer as part of its query."""
    if not columns.query:
        raise table.unclear("no column is left for the query", Message("Name it with ", Setting("query")))
    jobs = [*columns.query, *columns.values, *filter(None, [columns.usage, columns.item if lists else None])]
    for name in (*jobs, *filter(None, [columns.part])):
        if jobs.count(name) > 1:
            raise InputError(
                f"the column {shown(name)} is given two jobs. Give different ones to ",
                *(Setting("query"), ", ", Setting("item"), ", ", Setting("value"), " and ", Setting("usage")),
            )
        if name in (GROUP, PART) or not name.isprintable():
            raise InputError(f"a column cannot be named {shown(name)}. Rename it")
    if lists and len(columns.values) > 1:
        raise InputError(
            "an item has one grade, so give ",
            Setting("value"),
            " one column. For parts, use ",
            Setting("part"),
        )
    return columns
