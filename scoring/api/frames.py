"""From pandas to the library's own columns."""

from typing import Any

import numpy as np
import pandas as pd
import polars as pl

from scoring.api.warning import warn
from scoring.data.errors import InputError
from scoring.data.phrases import shown, shown_names
from scoring.data.ratings import Ratings
from scoring.readers.ratings_file import ratings_from_columns
from scoring.readers.roles import FIRST_DATE, ROLES
from scoring.readers.skipped import (
    account_for,
    are_row_numbers,
    holds_only_words,
    is_yes_or_no,
    words_for_times,
)
from scoring.tables.names import (
    columns_named,
    measure_of,
    names_ids_or_rows,
    names_lists,
    names_row_numbers,
    role_of,
    stands_for_user,
)

LIST_TYPES = (list, tuple, np.ndarray, pd.Series, pd.Index)
_SAMPLE_ROWS = 10_000


def column_names(frame: pd.DataFrame) -> dict[str, Any]:
    """Return the frame's own name for `user`, `item` and, where it has them, `rating` and `time`."""
    if not isinstance(frame, pd.DataFrame):
        raise TypeError(f"expected a pandas DataFrame, not {type(frame).__name__}")
    if frame.columns.has_duplicates:
        raise InputError(f"the frame has two columns named {frame.columns[frame.columns.duplicated()][0]!r}")
    header, names = list(map(str, frame.columns)), {}
    for role in ROLES:
        if role in frame:
            names[role] = role
        elif named := columns_named(role, header):
            names[role] = frame.columns[named[0]]
    for role, stands_in in (("user", stands_for_user), ("item", names_lists)):
        others = [name for name in frame.columns if stands_in(str(name))]
        if role not in names and len(others) != 1:
            raise InputError(
                f"no {role} column among {shown_names(list(frame.columns))}. Rename one to {role!r}"
            )
        if role not in names:
            names[role] = others[0]
    if "time" in names and holds_only_words(_sample(frame[names["time"]])):
        del names["time"]
    return names


def holds_lists(column: pd.Series) -> bool:
    return column.dtype == object and any(isinstance(cell, (*LIST_TYPES, set)) for cell in column.head(100))


def to_ratings(frame: pd.DataFrame) -> Ratings:
    """Convert a frame row for row, and warn of a column that could matter but has no role."""
    names = column_names(frame)
    if frame.empty:
        raise InputError("the frame has no rows")
    for name in names.values():
        _require_values(frame[name])
    rating, time = (to_series(frame[names[role]]) if role in names else None for role in ("rating", "time"))
    user, item = id_texts(frame[names["user"]]), id_texts(frame[names["item"]])
    _warn_of_other_columns(frame, names)
    return ratings_from_columns(user, item, rating, time, warn=warn)


def _warn_of_other_columns(frame: pd.DataFrame, names: dict[str, Any]) -> None:
    skipped = {}
    for name, column in frame.items():
        role = role_of(str(name))
        if name in names.values():
            continue
        if role == "time" and role not in names:
            warn(words_for_times(str(name)))
        elif role == "rating" and names[role] != role:
            warn(
                f"the rating is the column {shown(names[role])}, not {shown(name)}. To choose, name one 'rating'"
            )
        elif not are_row_numbers(str(name), cells := _sample(column)):
            skipped[str(name)] = cells
    if "rating" not in names and (numbers := [name for name in skipped if _could_rate(name, skipped[name])]):
        warn(
            f"no column is named as the rating, so the numbers in {shown_names(numbers)} were skipped and "
            "every row counts alike. If a column holds the ratings, rename it to 'rating'"
        )
        skipped = {name: cells for name, cells in skipped.items() if name not in numbers}
    warn(*account_for(_index_levels(frame) | skipped)[1])


def _could_rate(name: str, cells: pl.Series) -> bool:
    """Say whether a column holds numbers that are neither ids, times, places nor yes and no."""
    if names_ids_or_rows(name):
        return False
    if not cells.dtype.is_numeric() or measure_of(name) in ("rank", "distance") or is_yes_or_no(cells):
        return False
    return bool(2 * (cells < FIRST_DATE).sum() > len(cells))


def _index_levels(frame: pd.DataFrame) -> dict[str, pl.Series]:
    """Return the levels of the index that are more than row numbers, ids or times."""
    levels = {}
    for level, name in enumerate(frame.index.names):
        label, values = "index" if name is None else str(name), frame.index.get_level_values(level)
        numbers_rows = (
            names_row_numbers(label) and pd.api.types.is_numeric_dtype(values) and values.dtype != bool
        )
        if not numbers_rows and role_of(label) is None and values.dtype.kind != "M":
            levels[label] = _sample(pd.Series(values))
    return levels


def _sample(column: pd.Series) -> pl.Series:
    """Take cells from all over a column, since a frame may be sorted by it."""
    return to_series(column.iloc[:: 1 + len(column) // _SAMPLE_ROWS].dropna())


def id_as_text(value: object) -> str:
    """Write an id as text, and a whole float as an integer."""
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    return str(value)


def id_texts(column: pd.Series) -> pl.Series:
    """Write ids as text, so that 7, 7.0 and "7" are one id, and "007" is another."""
    _require_values(column)
    try:
        codes, distinct = pd.factorize(column)
    except TypeError:
        raise InputError(
            f"the column {shown(column.name)} holds lists or dicts where ids belong. Give one row for each "
            "user and item (pandas' explode does that)"
        ) from None
    texts = list(map(id_as_text, distinct.tolist()))
    return pl.Series(str(column.name), texts, dtype=pl.String).gather(codes)


def to_series(column: pd.Series) -> pl.Series:
    """Convert a column. Numbers and times keep their type, and all else becomes text."""
    if isinstance(column.dtype, pd.DatetimeTZDtype):
        column = column.dt.tz_convert(None)
    values = column.infer_objects().to_numpy()
    if values.dtype.kind == "M":
        return pl.Series(str(column.name), values.astype("datetime64[us]"))
    if values.dtype.kind == "b":
        values = values.astype(np.int8)
    if values.dtype.kind in "iuf":
        return pl.Series(str(column.name), values)
    cells = column.astype(object).fillna("")
    try:
        return id_texts(cells)
    except InputError:  # Cells such as dicts, in a column that may well go unused.
        return id_texts(cells.map(str))


def own_ids(column: pd.Series, codes: np.ndarray) -> pd.Index:
    """Return the frame's own value for each code that `to_ratings` gave its rows."""
    row = np.zeros(codes.max() + 1, dtype=np.intp)
    row[codes] = np.arange(len(codes))
    return pd.Index(column.iloc[row])


def _require_values(column: pd.Series) -> None:
    missing = column.isna().to_numpy()
    if missing.any():
        raise InputError(
            f"the row with index {column.index[int(missing.argmax())]} has no {column.name} "
            f"({missing.sum():,} of {len(column):,} rows). Drop such rows with dropna(), or fill them"
        )
