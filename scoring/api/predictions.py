"""Predictions in the shapes that pandas gives them."""

import inspect
import warnings
from typing import Any

import numpy as np
import pandas as pd
import polars as pl

from scoring.api.frames import column_names, id_texts, to_series
from scoring.baselines.model import Scores
from scoring.errors import InputError
from scoring.formats.names import role_of

_LIST_TYPES = (list, tuple, np.ndarray, pd.Series, pd.Index)


def submission(predictions: Any, truth: pd.DataFrame, task: str) -> pl.DataFrame:
    """The columns of a submission."""
    frame = _with_id_columns(predictions)
    if not isinstance(frame, pd.DataFrame):
        if task != "rating":
            raise InputError(f"the {task} task needs a frame of users and items, with a score or a rank")
        names = column_names(truth)
        frame = truth[[names["user"], names["item"]]].assign(prediction=one_value_a_row(predictions, truth))
    lists = [name for name, column in frame.items() if _holds_lists(column)]
    if lists and task == "topn":
        return _whole_lists(frame, lists[0])
    if lists and column_names(frame)["item"] in lists:
        raise InputError(f"the column {lists[0]!r} holds lists, which only task='topn' takes")
    frame = frame.drop(columns=lists)
    names = column_names(frame)
    ids = {role: id_texts(frame[names[role]]) for role in ("user", "item")}
    others = frame.drop(columns=[names[role] for role in ("user", "item", "time") if role in names])
    return pl.DataFrame(ids | {str(name): to_series(column) for name, column in others.items()})


def one_value_a_row(given: Any, rows: pd.DataFrame) -> Scores:
    """A finite number for each of the rows, in their order."""
    if isinstance(given, pd.Series) and len(given) == len(rows):
        given = _aligned(given, rows)
    try:
        values = np.array(given, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"the predictions are not numbers: {error}") from error
    if values.shape not in ((len(rows),), (len(rows), 1)):
        raise InputError(
            f"expected one prediction for each of {len(rows):,} rows, but got shape {values.shape}"
        )
    bad = np.flatnonzero(~np.isfinite(values))
    if len(bad):
        names = column_names(rows)
        user, item = (rows[names[role]].iloc[bad[0]] for role in ("user", "item"))
        raise InputError(
            f"the prediction for user {user}, item {item} is {values.flat[bad[0]]} ({len(bad):,} such rows). "
            "Does the model have a fallback for users and items that are not in training?"
        )
    return values.ravel()


def _aligned(given: pd.Series, rows: pd.DataFrame) -> pd.Series:
    """By label if the series has the rows' labels, or their users and items; otherwise by position."""
    index, wanted = given.index, rows.index
    if index.equals(wanted):
        return given
    if index.nlevels == wanted.nlevels and index.isin(wanted).all() and wanted.isin(index).all():
        if not index.is_unique:
            raise InputError(
                "the predictions have the rows' index in another order, but its labels repeat. "
                "Give a frame of user, item and prediction, or .to_numpy() to match by position"
            )
        _warn(
            "the predictions have the rows' index in another order, and were matched by label. "
            "If they are in the order of the rows, give .to_numpy()"
        )
        return given.reindex(wanted)
    if index.nlevels == 2:
        return _by_pair(given, rows)
    if not index.is_monotonic_increasing and index.is_unique and index.isin(range(len(index))).all():
        _warn(
            "the predictions do not have the rows' index, and were matched by position, "
            "but their own index is out of order. If they were sorted or shuffled, give .sort_index()"
        )
    return given


def _by_pair(given: pd.Series, rows: pd.DataFrame) -> pd.Series:
    names = column_names(rows)
    levels = (1, 0) if role_of(str(given.index.names[0])) == "item" else (0, 1)
    pairs = _pairs(*(given.index.get_level_values(level).to_series() for level in levels))
    wanted = _pairs(rows[names["user"]], rows[names["item"]])
    if pairs.equals(wanted):
        return given
    if not pairs.is_unique or not wanted.isin(pairs).all():
        raise InputError(
            "the predictions have an index of two levels, which does not hold each row's user and item once. "
            "To match them by position, give .to_numpy()"
        )
    return given.iloc[pairs.get_indexer(wanted)]


def _pairs(user: pd.Series, item: pd.Series) -> pd.MultiIndex:
    return pd.MultiIndex.from_arrays([id_texts(user).to_numpy(), id_texts(item).to_numpy()])


def _warn(message: str) -> None:
    """Points at the caller's own line, since Python shows a warning only once for each place."""
    level, frame = 1, inspect.currentframe()
    while frame and frame.f_globals.get("__name__", "").startswith("scoring."):
        level, frame = level + 1, frame.f_back
    warnings.warn(message, stacklevel=level)


def _with_id_columns(given: Any) -> Any:
    """A frame, if the index holds users and items, or the users of some lists."""
    if not isinstance(given, pd.Series | pd.DataFrame):
        return given
    roles = {role_of(str(name)) for name in given.index.names}
    if isinstance(given, pd.DataFrame):
        lacking = {"user", "item"} - {role_of(str(name)) for name in given.columns}
        levels = [name for name in given.index.names if role_of(str(name)) in lacking]
        return given.reset_index(levels) if levels else given
    if "user" in roles and _holds_lists(given):
        return given.rename("items").reset_index()
    if {"user", "item"} <= roles:
        return given.rename("rank" if given.name == "rank" else "prediction").reset_index()
    return given


def _holds_lists(column: pd.Series) -> bool:
    return column.dtype == object and any(isinstance(cell, (*_LIST_TYPES, set)) for cell in column.head(100))


def _whole_lists(frame: pd.DataFrame, first: Any) -> pl.DataFrame:
    name = next((name for name in frame.columns if role_of(str(name)) == "item"), first)
    user = id_texts(frame[column_names(frame.drop(columns=name).assign(item=0))["user"]])
    for owner, cell in zip(user, frame[name], strict=True):
        if not isinstance(cell, _LIST_TYPES):
            raise InputError(
                f"the items of user {owner} must be a list, best first, not {type(cell).__name__}"
            )
    lengths = np.array([len(cell) for cell in frame[name]])
    item = id_texts(pd.Series([entry for cell in frame[name] for entry in cell], name="item", dtype=object))
    if item.str.contains(r"\s").any():  # Within one cell, a space parts two ids.
        owners = user.gather(np.repeat(np.arange(len(user)), lengths))
        return pl.DataFrame({"user": owners, "item": item, "rank": np.arange(len(item))})
    texts, ends = item.to_list(), lengths.cumsum()
    cells = [" ".join(texts[end - length : end]) for end, length in zip(ends, lengths, strict=True)]
    return pl.DataFrame({"user": user, "items": cells})
