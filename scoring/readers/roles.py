"""Decides which column is the user, the item, the rating and the time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import polars as pl

from scoring.data.errors import InputError, require_choice
from scoring.data.messages import Example, Message, Setting
from scoring.readers.skipped import (
    account_for,
    are_row_numbers,
    holds_only_words,
    is_response,
    is_yes_or_no,
    words_for_times,
)
from scoring.tables.cells import Table, shown, shown_names
from scoring.tables.names import (
    is_heading,
    measure_of,
    names_an_id,
    names_lists,
    names_row_numbers,
    plain_name,
    ranked_role,
    role_of,
    stands_for_user,
)

ROLES = ("user", "item", "rating", "time")
COLUMNS = Setting("columns")
_CHANGEABLE = Message(" (", COLUMNS, " changes that)")
_SAMPLE_ROWS = 1000
_MELT = "Write one row for each rating, as user,item,rating (pandas' melt does that)"
_DATE = (
    r"^([A-Za-z]+,? )?(\d{1,4}[-/.](\d{1,2}|[A-Za-z]{3,9})[-/.]\d{1,4}"
    r"|\d{1,2} [A-Za-z]{3,9},? \d{4}|([A-Za-z]{3,9}\.?|\d\d) \d{1,2}, \d{4})([ T,]|$)"
)


@dataclass(frozen=True)
class Roles:
    """The role of each column, or `_`. In Netflix blocks no column is the item."""

    columns: tuple[str, ...]
    assumptions: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    yes_or_no: bool = False  # what the rating column holds

    def index(self, role: str) -> int | None:
        return self.columns.index(role) if role in self.columns else None


def parse_columns(text: str) -> list[str]:
    """The roles in a value of the setting `columns`."""
    names = [name.strip().lower() or "_" for name in text.split(",")]
    roles = [name if name == "_" else role_of(name) or name for name in names]
    for role in roles:
        require_choice(Message("column in ", COLUMNS), role, (*ROLES, "_"))
        if role != "_" and roles.count(role) > 1:
            raise InputError(COLUMNS, f" names the {role} twice. Skip a column with _")
    return roles


def find_roles(table: Table, given: str | None) -> Roles:
    """The roles that `given` names, or else those that the header or the cells show."""
    if table.origin.ragged:
        raise InputError(
            table.where(0),
            ": each line looks like a user followed by a list of items, which cannot be read as "
            "it is. Write one row for each user and item, as user,item",
        )
    roles = _find(table, given)
    rating = roles.index("rating")
    if rating is None:
        return roles
    name = table.header[rating] if table.header else ""
    if measure_of(name) in ("rank", "distance"):
        warning = f"the column {shown(name)} is the rating, so its highest value counts as the best"
        roles = replace(roles, warnings=(*roles.warnings, warning))
    cells = table.text(rating).head(_SAMPLE_ROWS).drop_nulls()
    in_words = is_yes_or_no(cells) and cells.str.contains(r"^\pL").all()
    if in_words or is_response(name, table.columns[rating]):
        assumption = "the ratings say yes or no, and were read as 1 and 0"
        return replace(roles, assumptions=(*roles.assumptions, assumption), yes_or_no=True)
    return roles


def _find(table: Table, given: str | None) -> Roles:
    sample = table.rows_from(0, _SAMPLE_ROWS)
    if given:
        return _given(sample, parse_columns(given))
    if sample.block is not None:
        return _by_position(sample, ["user"])
    if sample.width < 2:
        if _share(sample, 0, r"[,;\t]{3}") > 0.5:
            raise InputError(f"this looks like a user-by-item matrix, with many empty cells. {_MELT}")
        raise InputError(
            sample.where(0),
            f": {shown(sample.text(0)[0])} is a single column, but ratings need a user "
            "and an item. Separate the fields by commas, tabs, semicolons, spaces or ::",
        )
    if sample.header and (roles := _by_name(table, sample.header)):
        return roles
    _refuse_matrix(sample)
    if sample.header and not all(name.isdigit() for name in sample.header if name):
        named = set(map(role_of, sample.header))
        lacking = " and the ".join(role for role in ("user", "item") if role not in named)
        raise InputError(
            f"cannot tell the {lacking} from the column names {shown_names(sample.header)}. ", _how(sample)
        )
    index = ["_"] if sample.header and not sample.header[0] else []
    if _share(sample, 0, r"^(B[0-9A-Z]{9}|\d{9}[\dX])$") > 0.9 < _share(sample, 1, r"^A[0-9A-Z]{8,}$"):
        return _by_position(sample, ["item", "user"])
    roles = _by_position(sample, [*index, "user", "item"])
    if index and not are_row_numbers("", table.columns[0]):
        assumptions, warnings = account_for({"column 1": table.columns[0]})
        return replace(roles, assumptions=(*roles.assumptions, *assumptions), warnings=tuple(warnings))
    return roles


def has_clear_header(sample: Table) -> bool:
    """Whether the names alone tell the columns."""
    try:
        return bool(sample.header and _by_name(sample, sample.header))
    except InputError:
        return False


def contradicts_header(sample: Table, roles: Sequence[str]) -> bool:
    """Whether the roles take a column that is named as the user for the item, or the reverse."""
    pairs = zip(roles, sample.header or (), strict=False)
    return any({role, role_of(name)} == {"user", "item"} for role, name in pairs)


def _given(sample: Table, roles: list[str]) -> Roles:
    if sample.block is not None and "item" in roles:
        # The item of a block is the line above it, wherever the setting puts it.
        roles = [role for role in roles if role != "item"]
    for role in ("user",) if sample.block is not None else ("user", "item"):
        if role not in roles:
            raise InputError(
                COLUMNS, f" must name the {role}", Example(", as in ", Setting("columns", ",".join(ROLES)))
            )
    if len(roles) > sample.width:
        raise InputError(COLUMNS, f" names {len(roles)} columns, but the file has {sample.width}")
    unnamed = sample.width - len(roles)
    notes: tuple[str, ...] = (
        (Message(f"the last {unnamed} column(s), which ", COLUMNS, " does not name, were skipped"),)
        if unnamed
        else ()
    )
    if sample.header and not any(map(is_heading, sample.header)):
        notes += (f"the first row, which starts {shown(sample.header[0])}, was read as a header",)
    if contradicts_header(sample, roles):
        notes += (Message(COLUMNS, " swaps the user and the item that the header names"),)
    return Roles((*roles, *["_"] * unnamed), notes)


def _how(sample: Table) -> str:
    """The advice to name the columns, with an example that fits the table."""
    columns = ["_"] * sample.width
    header = sample.header or []
    for index, role in enumerate(map(role_of, header)):
        if role and role not in columns:
            columns[index] = role
    free = [
        index
        for index, role in enumerate(columns)
        if role == "_" and not (header and names_row_numbers(header[index]))
    ]
    lacking = [role for role in ("user", "item") if role not in columns]
    if len(free) < len(lacking):
        columns = ["user", "item", *["_"] * (sample.width - 2)]
        free, lacking = list(range(2, sample.width)), []
    for role in lacking:
        # TREC's qrels have a column of zeros between the user and the item.
        if role == "item" and len(free) > 2 and sample.text(free[0]).is_in(["0", "Q0"]).all():
            free.pop(0)
        columns[free.pop(0)] = role
    for index in free[:10]:
        if _is_time(sample, index):
            columns[index] = "_" if "time" in columns else "time"
        elif "rating" not in columns and _is_number(sample, index):
            columns[index] = "rating"
    example = ",".join(columns).rstrip("_,") if len(columns) > 12 else ",".join(columns)
    return Message(
        "Name each column in order with ",
        COLUMNS,
        Example(", such as ", Setting("columns", example), " (_ skips one)"),
    )


def _by_name(table: Table, header: list[str]) -> Roles | None:
    sample = table.rows_from(0, _SAMPLE_ROWS)
    ranked = [ranked_role(name) for name in header]
    columns = ["_"] * len(header)
    assumptions: list[str] = []
    for role in ROLES:
        found = sorted(
            (not _is_sure(sample, index, header[index], role), entry[1], index)
            for index, entry in enumerate(ranked)
            if entry and entry[0] == role
        )
        if len(found) > 1:
            first, second = (shown(header[entry[2]]) for entry in found[:2])
            if found[0][:2] == found[1][:2]:
                raise InputError(f"both {first} and {second} could be the {role}. ", _how(sample))
            assumptions.append(Message(f"the {role} is the column {first}, not {second}", _CHANGEABLE))
        elif found and role == "rating" and "rating" not in plain_name(header[found[0][2]]):
            assumptions.append(f"the column {shown(header[found[0][2]])} is the rating")
        if found:
            columns[found[0][2]] = role
    stand_ins = {
        "user": [index for index, name in enumerate(header) if stands_for_user(name)],
        "item": [index for index, name in enumerate(header) if names_lists(name)],
        "rating": [index for index, name in enumerate(header) if is_response(name, table.columns[index])],
    }
    for role, indices in stand_ins.items():
        if role not in columns and len(indices) == 1:
            columns[indices[0]] = role
            assumptions.append(f"the column {shown(header[indices[0]])} is the {role}")
    if "user" not in columns or "item" not in columns:
        return None
    return _with_the_rest(table, header, Roles(tuple(columns), tuple(assumptions)))


def _with_the_rest(table: Table, header: list[str], roles: Roles) -> Roles:
    """Name each column that has no role, or refuse one that may well be the rating."""
    sample = table.rows_from(0, _SAMPLE_ROWS)
    columns, skipped = list(roles.columns), {}
    warnings: list[str] = []
    for index, name in enumerate(header):
        if columns[index] == "time" and holds_only_words(table.columns[index]):
            columns[index] = "_"
            warnings.append(words_for_times(name))
            continue
        is_empty = not table.columns[index].count() and name not in table.origin.nested
        if columns[index] != "_" or is_empty or are_row_numbers(name, table.columns[index]):
            continue
        if not names_row_numbers(name) and not plain_name(name).endswith(("id", "index")):
            if _is_time(sample, index):
                if "time" not in columns:
                    warnings.append(
                        Message(f"the column {shown(name)} looks like times but was skipped. ", _how(sample))
                    )
                    continue
            elif "rating" not in columns and _is_number(sample, index):
                raise InputError(
                    f"no column is named as the rating, but {shown(name)} holds numbers. ", _how(sample)
                )
        skipped[name or f"column {index + 1}"] = table.columns[index]
    assumptions, doubts = account_for(skipped)
    return Roles(tuple(columns), (*roles.assumptions, *assumptions), (*warnings, *doubts))


def _is_sure(sample: Table, index: int, name: str, role: str) -> bool:
    """Prefers `user_id` to `user`, `ISBN` to `book`, and a `date` to a `time` that holds only a clock."""
    return _is_time(sample, index) if role == "time" else names_an_id(name)


def _by_position(sample: Table, columns: list[str]) -> Roles:
    def refuse(cause: str) -> InputError:
        return InputError(f"the file has no header, and {cause}. ", _how(sample))

    if len(columns) > sample.width:
        raise refuse("too few columns")
    for index, role in enumerate(columns):
        if role != "_" and (
            _share(sample, index, r"^-?\d+[.,]\d*[1-9]\d*$") > 0.2 or _share(sample, index, _DATE) > 0.5
        ):
            raise refuse(f"column {index + 1} holds fractions or dates rather than {role} ids")
    rest = [index for index in range(len(columns), sample.width) if sample.columns[index].count()]
    if len(rest) > 2:
        raise refuse(f"its {sample.width} columns cannot be guessed")
    times = [index for index in rest if _is_time(sample, index)]
    if len(rest) == 2 and not times:
        if not _could_be_ticks(sample, rest[1]):
            raise refuse(f"its last column ({shown(sample.text(rest[1])[0])}) does not look like times")
        times = rest[1:]
    if len(times) > 1:
        raise refuse("two columns look like times")
    columns = columns + ["_"] * (sample.width - len(columns))
    for index in rest:
        columns[index] = "time" if index in times else "rating"
    if sample.block is not None:
        return Roles(tuple(columns))
    order = ",".join(columns)
    return Roles(
        tuple(columns), (Message(f"there is no header, so the columns were read as {order}", _CHANGEABLE),)
    )


def _could_be_ticks(sample: Table, index: int) -> bool:
    """Whether small numbers could count time, and are not ratings pushed right by an index or a comma."""
    values, first = _numbers(sample, index), sample.integers(0)
    counts_rows = first is not None and len(first) > 4 and first[0] in (0, 1) and (first.diff() == 1).all()
    return not counts_rows and bool((values >= 100).any())


def _refuse_matrix(sample: Table) -> None:
    if sample.width < 3:
        return
    cells = pl.concat([_numbers(sample, index) for index in range(1, min(sample.width, 50))])
    gaps = cells.is_null() | (cells == 99) | (cells == 0)
    marked = sum(bool((_numbers(sample, index) == 99).any()) for index in range(1, min(sample.width, 50)))
    rated = cells.filter(~gaps)
    jester = marked >= 2 and (rated.abs() <= 10).all()
    if jester or (sample.width > 5 and len(rated) and gaps.any() and (rated.abs() <= 10).all()):
        raise InputError(
            f"this looks like a user-by-item matrix of {sample.width} columns"
            f"{', with 99 for not rated' if jester else ''}. {_MELT}. "
            "If it is no matrix, name its columns with ",
            COLUMNS,
        )


def _numbers(sample: Table, index: int) -> pl.Series:
    return sample.numbers(index, decimal=".")


def _most(sample: Table, index: int, test: Callable[[pl.Series], pl.Series]) -> bool:
    return 2 * test(_numbers(sample, index)).sum() > sample.columns[index].count()


def _share(sample: Table, index: int, pattern: str) -> float:
    cells = sample.text(index)
    return int(cells.str.contains(pattern).sum()) / max(cells.count(), 1)


def _is_number(sample: Table, index: int) -> bool:
    return _most(sample, index, pl.Series.is_not_null)


def _is_time(sample: Table, index: int) -> bool:
    return _share(sample, index, _DATE) > 0.5 or _most(sample, index, lambda values: values >= 19_000_101)
