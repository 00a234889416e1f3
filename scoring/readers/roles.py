"""Decides which column is the user, the item, the rating and the time."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

import polars as pl

from scoring.data.errors import InputError, require_choice
from scoring.data.messages import Example, Message, Setting
from scoring.data.phrases import shown, shown_names
from scoring.readers import skipped
from scoring.tables import names
from scoring.tables.cells import Table
from scoring.tables.names import role_of

ROLES = ("user", "item", "rating", "time")
COLUMNS = Setting("columns")
# From here on a number is more likely a date, as 19000101 is, than a rating.
FIRST_DATE = 19_000_101
_CHANGEABLE = Message(" (", COLUMNS, " changes that)")
_SAMPLE_ROWS = 1000
_MELT = "Write one row for each rating, as user,item,rating (pandas' melt does that)"
_AMAZON_ITEM, _AMAZON_USER = r"^(B[0-9A-Z]{9}|\d{9}[\dX])$", r"^A[0-9A-Z]{8,}$"
_FRACTION = r"^-?\d+[.,]\d*[1-9]\d*$"
_DATE = (
    r"^([A-Za-z]+,? )?(\d{1,4}[-/.](\d{1,2}|[A-Za-z]{3,9})[-/.]\d{1,4}"
    r"|\d{1,2} [A-Za-z]{3,9},? \d{4}|([A-Za-z]{3,9}\.?|\d\d) \d{1,2}, \d{4})([ T,]|$)"
)


@dataclass
class Roles:
    """The role of each column, or `_`. In Netflix blocks no column is the item."""

    columns: Sequence[str]
    assumptions: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    yes_or_no: bool = False  # what the rating column holds

    def index(self, role: str) -> int | None:
        return self.columns.index(role) if role in self.columns else None

    def account_for(self, others: dict[str, pl.Series]) -> None:
        """Name the columns that have no role."""
        assumptions, warnings = skipped.account_for(others)
        self.assumptions += assumptions
        self.warnings += warnings


def parse_columns(text: str) -> list[str]:
    """Return the roles in a value of the setting `columns`."""
    roles = [role_of(name) or name.strip() or "_" for name in text.lower().split(",")]
    for role in roles:
        require_choice(Message("column in ", COLUMNS), role, (*ROLES, "event", "_"))
        if role != "_" and roles.count(role) > 1:
            raise InputError(COLUMNS, f" names the {role} twice. Skip a column with _")
    return roles


def find_roles(table: Table, given: str | None, *, events: bool = False) -> Roles:
    """Return the roles that `given` names, or else those that the header or the cells show.

    A column of events is looked for only if `events` are wanted.
    """
    if not len(table):
        table.refuse_faults()
    if table.origin.ragged:
        raise InputError(
            table.where(0),
            ": each line looks like a user followed by a list of items, which cannot be read as it is. "
            "Write one row for each user and item, as user,item",
            Message(", or read it with ", Setting("layout", "lists")) if table.origin.settings else "",
        )
    roles = _as_given(table, parse_columns(given)) if given else _guess(table, events=events)
    rating = roles.index("rating")
    if rating is None:
        return roles
    name, cells = table.name(rating), table.text(rating).head(_SAMPLE_ROWS).drop_nulls()
    if names.measure_of(name) in ("rank", "distance"):
        roles.warnings.append(
            f"the column {shown(name)} is the rating, so its highest value counts as the best"
        )
    in_words = skipped.is_yes_or_no(cells) and cells.str.contains(r"^\pL").all()
    if in_words or skipped.is_response(name, table.columns[rating]):
        roles.assumptions.append("the ratings say yes or no, and were read as 1 and 0")
        roles.yes_or_no = True
    return roles


def has_clear_header(sample: Table) -> bool:
    """Say whether the names alone tell the columns."""
    try:
        return bool(_by_name(sample))
    except InputError:
        return False


def contradicts_header(sample: Table, roles: Sequence[str]) -> bool:
    """Say whether the roles take a column that is named as the user for the item, or the reverse."""
    return any({role, role_of(sample.name(index))} == {"user", "item"} for index, role in enumerate(roles))


def _as_given(table: Table, columns: list[str]) -> Roles:
    needed = ["user", "item"]
    if table.block is not None:
        # The item of a block is the line above it, wherever the setting puts it.
        columns, needed = [role for role in columns if role != "item"], ["user"]
    for role in needed:
        if role not in columns:
            example = Example(", as in ", Setting("columns", ",".join(ROLES)))
            raise InputError(COLUMNS, f" must name the {role}", example)
    unnamed = table.width - len(columns)
    if unnamed < 0:
        raise InputError(COLUMNS, f" names {len(columns)} columns, but the file has {table.width}")
    notes: list[str] = []
    if unnamed:
        notes.append(
            Message(f"the last {unnamed} column(s), which ", COLUMNS, " does not name, were skipped")
        )
    if table.header and not any(map(names.is_heading, table.header)):
        notes.append(f"the first row, which starts {shown(table.name(0))}, was read as a header")
    if contradicts_header(table, columns):
        notes.append(Message(COLUMNS, " swaps the user and the item that the header names"))
    return Roles(columns + ["_"] * unnamed, notes)


def _guess(table: Table, *, events: bool) -> Roles:
    sample, header = table.rows_from(0, _SAMPLE_ROWS), table.header or []
    if sample.block is not None:
        return Roles(_by_position(sample, ["user"]).columns)
    if sample.width < 2:
        if _share(sample, 0, r"[,;\t]{3}") > 0.5:
            raise InputError(f"this looks like a user-by-item matrix, with many empty cells. {_MELT}")
        raise InputError(
            sample.where(0),
            f": {shown(sample.text(0)[0])} is a single column, but ratings need a user and an item. "
            "Separate the fields by commas, tabs, semicolons, spaces or ::",
        )
    if roles := _by_name(table, events=events):
        return roles
    _refuse_matrix(sample)
    if not all(name.isdigit() for name in header if name):
        lacking = " and the ".join(role for role in ("user", "item") if role not in map(role_of, header))
        raise _unclear(sample, f"cannot tell the {lacking} from the column names {shown_names(header)}")
    if _share(sample, 0, _AMAZON_ITEM) > 0.9 and _share(sample, 1, _AMAZON_USER) > 0.9:
        return _by_position(sample, ["item", "user"])
    if not header or header[0]:
        return _by_position(sample, ["user", "item"])
    roles = _by_position(sample, ["_", "user", "item"])
    if not skipped.are_row_numbers("", table.columns[0]):
        roles.account_for({table.label(0): table.columns[0]})
    return roles


def _by_name(table: Table, *, events: bool = False) -> Roles | None:
    sample, header = table.rows_from(0, _SAMPLE_ROWS), table.header or []
    columns = ["_"] * len(header)
    roles = Roles(columns)
    for role in ROLES:
        is_sure = partial(_is_sure, sample, role)
        found = names.columns_named(role, header, is_sure=is_sure, tie_advice=partial(_advice, sample))
        if len(found) > 1:
            choice = f"the {role} is the column {shown(header[found[0]])}, not {shown(header[found[1]])}"
            roles.assumptions.append(Message(choice, _CHANGEABLE))
        elif found and role == "rating" and "rating" not in names.plain_name(header[found[0]]):
            roles.assumptions.append(f"the column {shown(header[found[0]])} is the rating")
        if found:
            columns[found[0]] = role
    stand_ins = {
        "user": [at for at, name in enumerate(header) if names.stands_for_user(name)],
        "item": [at for at, name in enumerate(header) if names.names_lists(name)],
        "rating": [at for at, name in enumerate(header) if skipped.is_response(name, table.columns[at])],
        "event": [at for at, name in enumerate(header) if events and names.names_events(name)],
    }
    for role, found in stand_ins.items():
        if role not in columns and len(found) == 1:
            columns[found[0]] = role
            roles.assumptions.append(f"the column {shown(header[found[0]])} is the {role}")
    if "user" not in columns or "item" not in columns:
        return None
    _name_the_rest(table, columns, roles)
    return roles


def _name_the_rest(table: Table, columns: list[str], roles: Roles) -> None:
    """Name each column that has no role, or refuse one that may well be the rating."""
    sample, others = table.rows_from(0, _SAMPLE_ROWS), {}
    for index, cells in enumerate(table.columns):
        name = table.name(index)
        if columns[index] == "time" and skipped.holds_only_words(cells):
            columns[index] = "_"
            roles.warnings.append(skipped.words_for_times(name))
            continue
        if columns[index] != "_" or table.is_empty(index) or skipped.are_row_numbers(name, cells):
            continue
        if not names.names_ids_or_rows(name):
            is_time = _is_time(sample, index)
            if is_time and "time" not in columns:
                doubt = f"the column {shown(name)} looks like times but was skipped. "
                roles.warnings.append(Message(doubt, _advice(sample)))
                continue
            if not is_time and "rating" not in columns and _is_number(sample, index):
                raise _unclear(sample, f"no column is named as the rating, but {shown(name)} holds numbers")
        others[table.label(index)] = cells
    roles.account_for(others)


def _is_sure(sample: Table, role: str, index: int) -> bool:
    """Prefer `user_id` to `user`, `ISBN` to `book`, and a `date` to a `time` that holds only a clock."""
    return _is_time(sample, index) if role == "time" else names.names_an_id(sample.name(index))


def _by_position(sample: Table, columns: list[str]) -> Roles:
    """Give the first columns these roles, and tell the rating and the time among the rest."""

    def refuse(cause: str) -> InputError:
        return _unclear(sample, f"the file has no header, and {cause}")

    if len(columns) > sample.width:
        raise refuse("too few columns")
    for index, role in enumerate(columns):
        if role != "_" and (_share(sample, index, _FRACTION) > 0.2 or _share(sample, index, _DATE) > 0.5):
            raise refuse(f"column {index + 1} holds fractions or dates rather than {role} ids")
    rest = [index for index in range(len(columns), sample.width) if sample.columns[index].count()]
    if len(rest) > 2:
        raise refuse(f"its {sample.width} columns cannot be guessed")
    times = [index for index in rest if _is_time(sample, index)]
    if len(rest) == 2 and not times:
        # Small numbers may count time, unless they are ratings pushed right by an index or a comma.
        if (len(sample) > 4 and sample.counts_rows(0)) or not (_numbers(sample, rest[1]) >= 100).any():
            raise refuse(f"its last column ({shown(sample.text(rest[1])[0])}) does not look like times")
        times = rest[1:]
    if len(times) > 1:
        raise refuse("two columns look like times")
    columns = columns + ["_"] * (sample.width - len(columns))
    for index in rest:
        columns[index] = "time" if index in times else "rating"
    assumption = f"there is no header, so the columns were read as {','.join(columns)}"
    return Roles(columns, [Message(assumption, _CHANGEABLE)])


def _refuse_matrix(sample: Table) -> None:
    if sample.width < 3:
        return
    columns = [_numbers(sample, index) for index in range(1, min(sample.width, 50))]
    cells = pl.concat(columns)
    gaps = cells.is_null() | (cells == 99) | (cells == 0)
    rated = cells.filter(~gaps)
    is_jester = sum((column == 99).any() for column in columns) >= 2
    if (is_jester or (sample.width > 5 and len(rated) and gaps.any())) and (rated.abs() <= 10).all():
        shape = f"this looks like a user-by-item matrix of {sample.width} columns"
        if is_jester:
            shape += ", with 99 for not rated"
        raise InputError(f"{shape}. {_MELT}. If it is no matrix, name its columns with ", COLUMNS)


def _unclear(sample: Table, problem: str) -> InputError:
    return InputError(problem, ". ", _advice(sample))


def _advice(sample: Table) -> str:
    """Advise naming the columns, with an example that fits the table."""
    columns, free = ["_"] * sample.width, []
    for index, name in enumerate(map(sample.name, range(sample.width))):
        if (role := role_of(name)) and role not in columns:
            columns[index] = role
        elif not (sample.header and names.names_row_numbers(name)):
            free.append(index)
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
        role = "time" if _is_time(sample, index) else "rating"
        if role not in columns and (role == "time" or _is_number(sample, index)):
            columns[index] = role
    order = ",".join(columns).rstrip("_,") if len(columns) > 12 else ",".join(columns)
    example = Example(", such as ", Setting("columns", order), " (_ skips one)")
    return Message("Name each column in order with ", COLUMNS, example)


def _numbers(sample: Table, index: int) -> pl.Series:
    return sample.numbers(index, decimal=".")


def _share(sample: Table, index: int, pattern: str) -> float:
    cells = sample.text(index)
    return int(cells.str.contains(pattern).sum()) / max(cells.count(), 1)


def _is_number(sample: Table, index: int) -> bool:
    return 2 * _numbers(sample, index).count() > sample.columns[index].count()


def _is_time(sample: Table, index: int) -> bool:
    if _share(sample, index, _DATE) > 0.5:
        return True
    return 2 * (_numbers(sample, index) >= FIRST_DATE).sum() > sample.columns[index].count()
