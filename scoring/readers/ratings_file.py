"""Reads a file of ratings, in any form, into `Ratings`."""

import os
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass
from itertools import chain

import polars as pl

from scoring.data.errors import InputError, require_choice
from scoring.data.messages import Example, Message, Setting
from scoring.data.numbers import NumberReader
from scoring.data.progress import Progress, silent
from scoring.data.ratings import Ratings
from scoring.data.settings import ReadSettings
from scoring.readers.assembly import Assembly, BadRows
from scoring.readers.item_lists import holds_lists, one_item_a_row
from scoring.readers.roles import COLUMNS, Roles, find_roles, parse_columns
from scoring.tables.cells import Origin, Table, shown, trimmed
from scoring.tables.members import Wanted
from scoring.tables.opening import stream_table

_STAGE = "Reading ratings"
_USUAL_FILES = (
    r"^ratings?\.",
    r"^u\.data$",
    r"^training_set\.",
    r"\.inter$",
    r"^user_artists\.",
    r"rating",
    r"interaction|review",
    r"\.(zip|tar|tgz|tar\.\w+)$",
)
_FIRST_PLAUSIBLE_SECOND = 10**8
_YEAR_2100 = 4_102_444_800
_INDEX_AS_USER = Message(
    "the first column was read as the user, but no two rows share one. If it numbers the rows, as pandas' "
    "index does, skip it with ",
    COLUMNS,
    Example(", such as ", Setting("columns", "_,user,item")),
)


@dataclass(frozen=True)
class Reading:
    """What was detected and assumed about a file."""

    format: str
    assumptions: list[str]
    warnings: list[str]
    skipped_rows: int


def read_ratings(
    path: str | os.PathLike[str],
    settings: ReadSettings = ReadSettings(),  # noqa: B008
    *,
    progress: Progress = silent,
) -> tuple[Ratings, Reading]:
    """Read a file or a folder. Rows keep their order, and repeats of a pair are kept."""
    progress(_STAGE, 0.0)
    with closing(stream_ratings(path, settings)) as tables:
        first = next(tables)
        origin = first.origin
        if not len(first):
            raise InputError(origin.where(first.faults[0].line), f": {first.faults[0].cause}")
        roles = find_roles(first, settings.columns)
        _check_thousands(first, roles, settings)
        assembly = Assembly(roles, settings, first.number_reader(settings.decimal), origin.note)
        skipped: list[BadRows] = []
        advice = (
            None if settings.columns else Message("say so with ", Setting("columns", ",".join(roles.columns)))
        )
        listed = holds_lists(first, roles, one_id_a_cell=advice)
        origin.types = {} if listed else _plain_types(first, roles, settings)
        for table in chain([first], tables):
            _refuse_nested(table, roles)
            rows = (
                one_item_a_row(table, roles.columns.index("item"), one_id_a_cell=advice) if listed else table
            )
            if bad := assembly.add(rows):
                if not settings.skip_bad_rows:
                    raise _refusal(bad, table)
                skipped.append(bad)
            progress(_STAGE, 0.9 * min(origin.share_read, 1.0))
    if not assembly.rows and not skipped:
        raise InputError("every list of items is empty")
    if not assembly.rows:
        raise InputError(
            "no row can be used. ",
            skipped[0].message,
            ". If the columns are misread, name them with ",
            COLUMNS,
        )
    ratings = assembly.finish()
    warnings = [*roles.warnings, *origin.warnings, *assembly.warnings, *_doubts(ratings, table)]
    if not settings.columns and _users_number_rows(ratings, first, roles):
        warnings.append(_INDEX_AS_USER)
    count = sum(bad.count for bad in skipped)
    if skipped:
        warnings.append(f"skipped {count:,} bad row(s); the first is {skipped[0].message}")
    progress(_STAGE, 1.0)
    return ratings, Reading(origin.format, [*roles.assumptions, *origin.notes], warnings, count)


def ratings_from_columns(
    user: pl.Series,
    item: pl.Series,
    rating: pl.Series | None = None,
    time: pl.Series | None = None,
    *,
    warn: Callable[[str], None] = lambda text: None,
) -> Ratings:
    """Ratings from columns of any sensible type, checked as a file's are. Messages count rows from 1."""
    given = {"user": user, "item": item, "rating": rating, "time": time}
    columns = {role: _as_cells(role, column) for role, column in given.items() if column is not None}
    if len({len(column) for column in columns.values()}) > 1:
        raise InputError(f"the columns {', '.join(columns)} differ in length")
    if not len(user):
        raise InputError("there are no ratings")
    origin = Origin(unit="row")
    assembly = Assembly(Roles(tuple(columns)), ReadSettings(), NumberReader(), origin.note)
    if bad := assembly.add(Table(None, list(columns.values()), range(1, len(user) + 1), origin)):
        raise InputError(bad.message, f" ({bad.count:,} bad row(s) in all)")
    ratings = assembly.finish()
    for warning in assembly.warnings:
        warn(warning)
    return ratings


def stream_ratings(path: str | os.PathLike[str], settings: ReadSettings) -> Generator[Table, None, None]:
    """The raw table of a ratings file, in pieces."""
    check_read_settings(settings)
    wanted = Wanted(settings.member, _USUAL_FILES, blocks=True, has_settings=True)
    return stream_table(path, wanted, encoding=settings.encoding)


def check_read_settings(settings: ReadSettings) -> None:
    if settings.columns:
        parse_columns(settings.columns)
    if settings.date_order:
        require_choice("date order", settings.date_order, ("dmy", "mdy"))
    if settings.decimal and settings.decimal not in (".", ","):
        raise InputError(f"unknown decimal mark {settings.decimal!r}. Choose '.' or ','")


def _as_cells(role: str, column: pl.Series) -> pl.Series:
    if column.dtype.is_nested() or column.dtype in (pl.Object, pl.Duration, pl.Binary):
        kind = column.dtype.base_type().__name__.lower()
        raise InputError(f"the {role} column is of the type {kind}; give numbers, text or times")
    if column.dtype == pl.Boolean:
        return column.cast(pl.Int8)
    if column.dtype.is_integer() or column.dtype.is_float() or column.dtype.is_temporal():
        return column
    text = column.cast(pl.String)
    # Ids stay exactly as the caller has them, so that they can be looked up again.
    return text if role in ("user", "item") else trimmed(text)


def _plain_types(first: Table, roles: Roles, settings: ReadSettings) -> dict[int, pl.DataType]:
    """The columns that the first rows show to be plain numbers, which parse twice as fast as text."""
    top = first.rows_from(0, 1000)
    types: dict[int, pl.DataType] = {}
    for index, role in enumerate(roles.columns):
        if role == "rating":
            if (
                settings.decimal != ","
                and not roles.yes_or_no
                and not first.text(index).str.contains(",", literal=True).any()
            ):
                types[index] = pl.Float64()
        elif role != "_" and top.integers(index) is not None and (index or first.block is None):
            types[index] = pl.Int64()
    return types


def _refuse_nested(table: Table, roles: Roles) -> None:
    for name, role in zip(table.header or (), roles.columns, strict=False):
        if role == "item" and name in table.origin.nested:
            raise InputError(
                f"the column {shown(name)} holds objects or pairs. Write one row for each user and item"
            )


def _refusal(bad: BadRows, table: Table) -> InputError:
    last = max([*table.lines[-1:], *(fault.line for fault in table.faults[-1:])])
    skip = Setting("skip_bad_rows", True)
    if table.ends_mid_line and bad.first_line == last:
        advice = Message(
            "The file ends in the middle of this line: was it cut off? ", skip, " drops the line"
        )
    elif 2 * bad.count > len(table) > 2:
        advice = Message(
            "Most rows are like it. If the columns are misread, name them with ",
            COLUMNS,
            "; or else drop such rows with ",
            skip,
        )
    else:
        advice = Message("Mend it, or drop such rows with ", skip)
    return InputError(bad.message, ". ", advice)


def _check_thousands(table: Table, roles: Roles, settings: ReadSettings) -> None:
    """Where semicolons separate fields, `1.234` among whole numbers may well be a count."""
    index = roles.index("rating")
    if index is None or settings.decimal or table.separator != ";":
        return
    cells = table.text(index)
    dotted = cells.str.contains(r"^[1-9]\d{0,2}\.\d{3}$")
    if dotted.any() and not dotted.all() and (dotted | cells.str.contains(r"^\d{1,3}$")).all():
        row = dotted.arg_true()[0]
        raise table.number_reader(None).ambiguous(table.where(row), cells[row])


def _users_number_rows(ratings: Ratings, first: Table, roles: Roles) -> bool:
    guessed = first.header is None and first.block is None and first.width > 2 and roles.columns[0] == "user"
    return guessed and len(ratings.user_ids) == len(ratings) > 4 and first.integers(0) is not None


def _doubts(ratings: Ratings, last: Table) -> list[str]:
    doubts: list[str] = []
    if ratings.time is not None and 0 <= ratings.time.min() <= ratings.time.max() < _FIRST_PLAUSIBLE_SECOND:
        doubts.append(
            Message(
                "all times fall in the early 1970s when read as seconds; if they are not times, say so with ",
                COLUMNS,
            )
        )
    if ratings.time is not None and int(ratings.time.min()) > _YEAR_2100 * ratings.ticks_per_second:
        doubts.append(
            Message(
                "all times fall after the year 2100; write them as ISO dates, or skip them with ", COLUMNS
            )
        )
    if last.ends_mid_line and len(last) > 2 and last.separator is not None:
        cells = last.text(last.width - 1).tail(1000)
        lengths = cells.str.len_bytes().fill_null(0)
        if (lengths[:-1] > lengths[-1]).all():
            doubts.append(
                f"{last.where(len(last) - 1)} has no line end, and its last field {shown(cells[-1] or '')} "
                "is shorter than those above it: the file may be cut off"
            )
    return doubts
