"""From pandas to the library's own columns."""

from dataclasses import fields
from typing import Any, TypeVar

import numpy as np
import pandas as pd
import polars as pl

from scoring.errors import InputError, require_choice
from scoring.formats.names import ranked_role
from scoring.formats.ratings import ratings_from_columns
from scoring.ratings import Ratings
from scoring.settings import MetricSettings, ReadSettings, SplitSettings

_Settings = TypeVar("_Settings", ReadSettings, SplitSettings, MetricSettings)


def settings_from(
    kind: type[_Settings], given: dict[str, Any], *, without: tuple[str, ...] = ()
) -> _Settings:
    for name in given:
        require_choice("setting", name, (field.name for field in fields(kind) if field.name not in without))
    return kind(**given)


def column_names(frame: pd.DataFrame) -> dict[str, Any]:
    """The frame's own name for `user`, `item` and, where it has them, `rating` and `time`."""
    if not isinstance(frame, pd.DataFrame):
        raise TypeError(f"expected a pandas DataFrame, not {type(frame).__name__}")
    if frame.columns.has_duplicates:
        raise InputError(f"the frame has two columns named {frame.columns[frame.columns.duplicated()][0]!r}")
    guesses = [(found, name) for name in frame.columns if (found := ranked_role(str(name)))]
    names: dict[str, Any] = {role: role for role in ("user", "item", "rating", "time") if role in frame}
    for (role, _), name in sorted(guesses, key=lambda guess: guess[0]):
        names.setdefault(role, name)
    for role in ("user", "item"):
        if role not in names:
            raise InputError(f"no {role} column among {list(frame.columns)}. Rename one to {role!r}")
    return names


def to_ratings(frame: pd.DataFrame) -> Ratings:
    """The same rows in the same order."""
    names = column_names(frame)
    if frame.empty:
        raise InputError("the frame has no rows")
    for name in names.values():
        _require_values(frame[name])
    rating, time = (to_series(frame[names[role]]) if role in names else None for role in ("rating", "time"))
    return ratings_from_columns(id_texts(frame[names["user"]]), id_texts(frame[names["item"]]), rating, time)


def id_texts(column: pd.Series) -> pl.Series:
    """Ids as text, so that 7, 7.0 and "7" are one id, and "007" is another."""
    _require_values(column)
    codes, distinct = pd.factorize(column)
    texts = [str(int(v)) if isinstance(v, float) and v.is_integer() else str(v) for v in distinct.tolist()]
    return pl.Series(str(column.name), texts, dtype=pl.String).gather(codes)


def to_series(column: pd.Series) -> pl.Series:
    """Numbers and times keep their type, and all else becomes text."""
    if isinstance(column.dtype, pd.DatetimeTZDtype):
        column = column.dt.tz_convert(None)
    values = column.infer_objects().to_numpy()
    if values.dtype.kind == "M":
        return pl.Series(str(column.name), values.astype("datetime64[us]"))
    if values.dtype.kind in "biuf":
        return pl.Series(str(column.name), values.astype(np.int8) if values.dtype.kind == "b" else values)
    return id_texts(column.astype(object).fillna(""))


def own_ids(column: pd.Series, codes: np.ndarray) -> pd.Index:
    """The frame's own value for each code that `to_ratings` gave its rows."""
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
