"""Which column of a submission holds what."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from scoring.data.errors import InputError
from scoring.data.phrases import shown
from scoring.tables import names
from scoring.tables.cells import Table
from scoring.tables.names import plain_name, role_of

_PAIRS = "user,item,prediction"
_LISTS = "user,item,rank or user,item,score or user,items"
_RANK = {"rank", "ranks", "ranking", "position", "pos", "place", "order"}
_DATE = re.compile(r"\d{1,4}[-/.]\d{1,2}[-/.]\d{2,4}|\d{4}-\d\d-\d")


@dataclass(frozen=True)
class Columns:
    """The position of each part of a submission in its table."""

    user: int | None = None
    item: int | None = None
    value: int | None = None
    # "prediction" (higher is better), "rank", or "unnamed" when no header says which of the two it is.
    meaning: str = "prediction"
    index: int | None = None  # the row numbers that pandas or R wrote


def pair_columns(table: Table, *, ranked: bool) -> Columns:
    """Find the columns of a value for each given pair. `ranked` says that a rank will do as well."""
    if not has_names(table):
        return _pairs_by_position(table)
    user, item, index, rest = _classify_columns(table)
    if user is None and item is not None and table.block is None:
        user = _stand_in_user(table, rest, names.stands_for_user)
    if user is None and item is None and len(rest) == 3 and table.block is None:
        return _pairs_by_position(table)
    if not rest:
        raise _unclear(table, "there is no column of predictions")
    if (user is None) != (item is None) and table.block is None:
        lacking = "user" if user is None else "item"
        raise _unclear(table, f"there is no {lacking} column")
    value = _value_column(table, rest, _PAIRS)
    meaning = "rank" if plain_name(table.name(value)) in _RANK else "prediction"
    if meaning == "rank" and not ranked:
        raise _unclear(table, "this task asks for predicted ratings, not ranks")
    if user is None and len(rest) > 1:
        raise _unclear(table, "there are no user and item columns")
    return Columns(user, item, value, meaning, index)


def list_columns(table: Table) -> Columns:
    """Find the columns of a list for each user. Without a value column, the order is the ranking."""
    if table.block is not None:
        raise InputError(f"Netflix blocks cannot hold lists. Write the columns {_LISTS}")
    if not has_names(table):
        return _lists_by_position(table)
    user, item, _, rest = _classify_columns(table)
    if user is None:
        user = _stand_in_user(table, rest, names.stands_for_user)
    if user is None and table.width == 2:
        # Beside a list, `Id` is its owner, even where it runs 1, 2, 3 as row numbers do.
        rest = [column for column in range(2) if column != item]
        user = _stand_in_user(table, rest, lambda name: plain_name(name) == "id" and _holds_lists(table, 1))
    if item is None and user is not None:
        lists = [column for column in rest if names.names_lists(table.name(column))]
        # A lone column of numbers under another name is more likely a score than a list.
        if lists or (len(rest) == 1 and _holds_lists(table, rest[0])):
            item = (lists or rest)[0]
            rest.remove(item)
    if user is None or item is None:
        lacking = "user" if user is None else "item"
        raise _unclear(table, f"there is no {lacking} column", _LISTS)
    if not rest or (names.names_lists(table.name(item)) and _holds_lists(table, item)):
        return Columns(user, item)
    # The rank comes first: a model's scores may tie where its ranks do not.
    if ranks := [column for column in rest if plain_name(table.name(column)) in _RANK]:
        return Columns(user, item, ranks[0], "rank")
    value = _value_column(table, rest, _LISTS)
    if names.names_predictions(table.name(value)) or role_of(table.name(value)) == "rating":
        return Columns(user, item, value)
    return Columns(user, item, value, "unnamed")


def has_names(table: Table) -> bool:
    """Say whether there is a header that does more than number the columns, as pandas and R do for a matrix."""
    return not all(re.fullmatch(r"(v|x|column)?\d*", plain_name(name)) for name in table.header or ())


def _classify_columns(table: Table) -> tuple[int | None, int | None, int | None, list[int]]:
    """Return the user, item and index columns, and those that are left once times are set aside too."""
    header = table.header or []
    users = names.columns_named("user", header, tie_advice=lambda: "Keep one of them")
    items = names.columns_named("item", header, tie_advice=lambda: "Keep one of them")
    index, rest = None, []
    for column, name in enumerate(header):
        if role_of(name) in ("user", "item", "time"):
            continue
        numbers_rows = plain_name(name) == "id" and table.counts_rows(column)
        if column < table.width - 1 and (names.names_row_numbers(name) or numbers_rows):
            index = column
        elif table.columns[column].count() or name:
            rest.append(column)
    return next(iter(users), None), next(iter(items), None), index, rest


def _stand_in_user(table: Table, rest: list[int], fits: Callable[[str], bool]) -> int | None:
    """Take from `rest` the one column that will do as the user."""
    found = [column for column in rest if fits(table.name(column))]
    if len(found) != 1:
        return None
    table.origin.note(f"the column {shown(table.name(found[0]))} was read as the user")
    rest.remove(found[0])
    return found[0]


def _value_column(table: Table, rest: list[int], wanted: str) -> int:
    predictions = [column for column in rest if names.names_predictions(table.name(column))]
    scores = [column for column in rest if plain_name(table.name(column)) == "score"]
    ratings = [column for column in rest if role_of(table.name(column)) == "rating"]
    # probe.csv with a column added holds the true rating too, and that must never pass for the prediction.
    if ratings and not predictions and not scores:
        ratings = [column for column in rest if column in ratings or is_numeric(table, column)]
    candidates = predictions or scores or ratings or rest
    if len(candidates) > 1:
        choices = " or ".join(shown(table.name(column)) for column in candidates[:4])
        raise _unclear(table, f"the predictions could be in {choices}", wanted)
    return candidates[0]


def _pairs_by_position(table: Table) -> Columns:
    columns = [column for column in range(table.width) if not _holds_dates(table, column)]
    if table.block is not None and len(columns) == 2:
        return Columns(user=columns[0], value=columns[1])
    index = None
    if len(columns) in (2, 4) and _is_index(table):
        index = columns.pop(0)
    if len(columns) == 1:
        return Columns(value=columns[0], index=index)
    if len(columns) == 3:
        return Columns(user=columns[0], item=columns[1], value=columns[2])
    raise _unclear(table, f"there are {table.width} columns")


def _lists_by_position(table: Table) -> Columns:
    if table.width in (5, 6) and table.text(1).is_in(["Q0", "q0", "0"]).all():
        # trec_eval goes by the score alone. A run with one score throughout can only mean its ranks.
        if table.columns[4].n_unique() == 1:
            return Columns(0, 2, 3, "rank")
        return Columns(0, 2, 4)
    if table.width == 4 and _is_index(table):
        return Columns(1, 2, 3, "unnamed")
    if table.width == 3:
        return Columns(0, 1, 2, "unnamed")
    if table.width == 2:
        return Columns(0, 1)
    count = "is 1 column" if table.width == 1 else f"are {table.width} columns"
    raise _unclear(table, f"there {count}", _LISTS)


def _is_index(table: Table) -> bool:
    return (table.header is not None and not table.name(0)) or table.counts_rows(0)


def _holds_dates(table: Table, column: int) -> bool:
    cells = table.columns[column].head(20).drop_nulls()
    return len(cells) > 0 and all(_DATE.match(str(cell)) for cell in cells)


def _holds_lists(table: Table, column: int) -> bool:
    return table.rows_from(0, 1000).text(column).str.contains(" ").any()


def is_numeric(table: Table, column: int) -> bool:
    """Say whether a column starts with some number."""
    return table.rows_from(0, 20).numbers(column, decimal=".").count() > 0


def _unclear(table: Table, problem: str, wanted: str = _PAIRS) -> InputError:
    if table.header is None:
        return InputError(table.where(0), f": {problem} and no header. Write the columns {wanted}")
    return InputError(f"the header is {shown(','.join(table.header))}: {problem}. Write the columns {wanted}")
