"""Reads a file of ratings, in any form, into `Ratings`."""

from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

import numpy as np
import polars as pl

from scoring.data.errors import InputError, require_choice
from scoring.data.messages import Example, Message, Setting
from scoring.data.phrases import shown
from scoring.data.progress import Progress, silent
from scoring.data.ratings import Ratings
from scoring.data.settings import ReadSettings
from scoring.readers.item_lists import holds_lists, one_item_a_row, users_and_items
from scoring.readers.ratings_builder import BadRows, RatingsBuilder
from scoring.readers.roles import COLUMNS, Roles, find_roles, parse_columns
from scoring.tables.cells import Origin, Table, trimmed
from scoring.tables.members import ARCHIVES, NETFLIX_FILES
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
    ARCHIVES,
    NETFLIX_FILES,
)
_FIRST_PLAUSIBLE_SECOND = 10**8
_YEAR_2100 = 4_102_444_800
_ONE_ROW_A_PAIR = "Write one row for each user and item"
_IF_MISREAD = Message("If the columns are misread, name them with ", COLUMNS)


@dataclass(frozen=True)
class Reading:
    """What was detected and assumed about a file."""

    format: str
    assumptions: list[str]
    warnings: list[str]
    skipped_rows: int


def read_ratings(
    path: str | Path,
    settings: ReadSettings = ReadSettings(),
    *,
    events: bool = False,
    progress: Progress = silent,
) -> tuple[Ratings, Reading]:
    """Read a file or a folder. Rows keep their order, and repeats of a pair are kept."""
    progress(_STAGE, 0.0)
    skipped: list[BadRows] = []
    with closing(stream_ratings(path, settings)) as tables:
        first = next(tables)
        origin, roles = first.origin, find_roles(first, settings.columns, events=events)
        if settings.time_from_order and "time" in roles.columns:
            origin.note("the column of times was skipped, since the order of the rows stands for time")
            roles.columns = [role if role != "time" else "_" for role in roles.columns]
        _check_thousands(first, roles, settings)
        builder, advice = RatingsBuilder(roles, first), None
        if not settings.columns:
            advice = Message("say so with ", Setting("columns", ",".join(roles.columns)))
        listed = holds_lists(first, roles, one_id_a_cell=advice)
        if not listed and not settings.layout:
            origin.types = _plain_types(first, roles, settings)
        for table in chain([first], tables):
            rows, item = table, roles.index("item")
            if item is not None and (name := table.name(item)) in origin.nested:
                raise InputError(f"the column {shown(name)} holds objects or pairs. {_ONE_ROW_A_PAIR}")
            if item is not None and listed:
                rows = one_item_a_row(table, item, one_id_a_cell=advice)
            if bad := builder.add(rows):
                if not settings.skip_bad_rows:
                    raise InputError(bad.message, ". ", _advice_on(bad, table))
                skipped.append(bad)
            progress(_STAGE, 0.9 * min(origin.share_read, 1.0))
    if not builder.rows and not skipped:
        raise InputError("every list of items is empty")
    if not builder.rows:
        raise InputError("no row can be used. ", skipped[0].message, ". ", _IF_MISREAD)
    ratings = builder.finish()
    _warn_of_odd_times(ratings, origin)
    if settings.time_from_order:
        ratings = replace(ratings, time=np.arange(len(ratings), dtype=np.uint32), time_is_order=True)
    if not settings.layout:
        _warn_if_cut_off(table)
    if not settings.columns:
        _warn_if_users_number_rows(ratings, first, roles)
    if count := sum(bad.total for bad in skipped):
        origin.warn(f"skipped {count:,} bad row(s); the first is ", skipped[0].message)
    progress(_STAGE, 1.0)
    assumptions, warnings = roles.assumptions + origin.notes, roles.warnings + origin.warnings
    return ratings, Reading(origin.format, assumptions, warnings, count)


def ratings_from_columns(
    user: pl.Series,
    item: pl.Series,
    rating: pl.Series | None = None,
    time: pl.Series | None = None,
    *,
    warn: Callable[[str], None] = lambda text: None,
) -> Ratings:
    """Make ratings from columns of any sensible type, checked as a file's are. Messages count rows from 1."""
    given = {"user": user, "item": item, "rating": rating, "time": time}
    columns = {role: _as_cells(role, column) for role, column in given.items() if column is not None}
    if len({len(column) for column in columns.values()}) > 1:
        raise InputError(f"the columns {', '.join(columns)} differ in length")
    if not len(user):
        raise InputError("there are no ratings")
    table = Table(None, list(columns.values()), range(1, len(user) + 1), Origin(unit="row"))
    builder = RatingsBuilder(Roles(list(columns)), table)
    if bad := builder.add(table):
        raise InputError(bad.message, f" ({bad.total:,} bad row(s) in all)")
    ratings = builder.finish()
    for warning in table.origin.warnings:
        warn(warning)
    return ratings


def stream_ratings(path: str | Path, settings: ReadSettings) -> Generator[Table, None, None]:
    """Check the settings, and return the raw table of a ratings file in pieces."""
    if settings.columns:
        parse_columns(settings.columns)
    if settings.date_order:
        require_choice("date order", settings.date_order, ("dmy", "mdy"))
    if settings.decimal and settings.decimal not in (".", ","):
        raise InputError(f"unknown decimal mark {settings.decimal!r}. Choose '.' or ','")
    if encoding := settings.encoding:
        try:
            "a".encode(encoding).decode(encoding)
        except (LookupError, ValueError):
            usual = "utf-8, utf-16, cp1252, latin-1, cp1251, shift_jis or gb18030"
            raise InputError(f"unknown encoding {encoding!r}. Try {usual}") from None
    origin = Origin(settings=settings, member=settings.member)
    if not settings.layout:
        return stream_table(path, origin, _USUAL_FILES)
    require_choice("layout", settings.layout, ("lists",))
    if settings.columns:
        raise InputError(
            COLUMNS, " does not apply to ", Setting("layout", "lists"), ". Leave one of them out"
        )
    origin.separator = ""
    return users_and_items(stream_table(path, origin, _USUAL_FILES))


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
    """Return the columns that the first rows show to be plain numbers, which parse twice as fast as text."""
    top = first.rows_from(0, 1000)
    types: dict[int, pl.DataType] = {}
    for index, role in enumerate(roles.columns):
        if role == "rating":
            has_commas = settings.decimal == "," or first.text(index).str.contains(",", literal=True).any()
            if not has_commas and not roles.yes_or_no:
                types[index] = pl.Float64()
        elif (
            role not in ("_", "event") and top.integers(index) is not None and (index or first.block is None)
        ):
            types[index] = pl.Int64()
    return types


def _advice_on(bad: BadRows, table: Table) -> str:
    last = max([*table.lines[-1:], *(fault.line for fault in table.faults[-1:])])
    skip = Setting("skip_bad_rows", True)
    if table.ends_mid_line and bad.first_line == last:
        return Message("The file ends in the middle of this line: was it cut off? ", skip, " drops the line")
    if 2 * bad.total > len(table) > 2:
        return Message("Most rows are like it. ", _IF_MISREAD, "; or else drop such rows with ", skip)
    return Message("Mend it, or drop such rows with ", skip)


def _check_thousands(table: Table, roles: Roles, settings: ReadSettings) -> None:
    """Refuse `1.234` among whole numbers where semicolons separate fields, since it may well be a count."""
    index = roles.index("rating")
    if index is None or settings.decimal or table.origin.separator != ";":
        return
    cells = table.text(index)
    dotted = cells.str.contains(r"^[1-9]\d{0,2}\.\d{3}$")
    if dotted.any() and not dotted.all() and (dotted | cells.str.contains(r"^\d{1,3}$")).all():
        row = dotted.arg_true()[0]
        raise table.number_reader().ambiguous(table.where(row), cells[row])


def _warn_if_users_number_rows(ratings: Ratings, first: Table, roles: Roles) -> None:
    guessed = first.header is None and first.block is None and first.width > 2 and roles.columns[0] == "user"
    if guessed and len(ratings.user_ids) == len(ratings) > 4 and first.integers(0) is not None:
        first.origin.warn(
            "the first column was read as the user, but no two rows share one. If it numbers the rows, as "
            "pandas' index does, skip it with ",
            COLUMNS,
            Example(", such as ", Setting("columns", "_,user,item")),
        )


def _warn_of_odd_times(ratings: Ratings, origin: Origin) -> None:
    if ratings.time is None:
        return
    if 0 <= ratings.time.min() <= ratings.time.max() < _FIRST_PLAUSIBLE_SECOND:
        doubt = "all times fall in the early 1970s when read as seconds"
        origin.warn(doubt, "; if they are not times, say so with ", COLUMNS)
    if int(ratings.time.min()) > _YEAR_2100 * ratings.ticks_per_second:
        doubt = "all times fall after the year 2100"
        origin.warn(doubt, "; write them as ISO dates, or skip them with ", COLUMNS)


def _warn_if_cut_off(last: Table) -> None:
    if last.ends_mid_line and len(last) > 2 and last.origin.separator is not None:
        cells = last.text(last.width - 1).tail(1000).fill_null("")
        lengths = cells.str.len_bytes()
        if (lengths[:-1] > lengths[-1]).all():
            last.origin.warn(
                f"{last.where(len(last) - 1)} has no line end, and its last field {shown(cells[-1])} "
                "is shorter than those above it: the file may be cut off"
            )
