"""Predictions in the shapes that pandas gives them."""

from typing import Any

import numpy as np
import pandas as pd
import polars as pl

from scoring.api.frames import LIST_TYPES, column_names, holds_lists, id_as_text, id_texts, to_series
from scoring.api.warning import warn
from scoring.baselines.model import Values
from scoring.data.errors import InputError
from scoring.data.messages import Setting
from scoring.data.phrases import counted, shown_names
from scoring.tables.names import measure_of, names_lists, role_of
from scoring.tasks import USUAL_FOR_RANKING
from scoring.tasks.split_task import SplitTask


def submission_frame(predictions: Any, truth: pd.DataFrame, task: SplitTask) -> pl.DataFrame:
    """Give predictions in any shape the columns of a submission."""
    frame = _with_id_columns(predictions)
    if not isinstance(frame, pd.DataFrame):
        if not task.predicts_values:
            raise InputError(f"the {task.name} task needs a frame of users and items, with a score or a rank")
        names = column_names(truth)
        frame = truth[[names["user"], names["item"]]].assign(prediction=one_value_a_row(predictions, truth))
    lists = [
        name for name, column in frame.items() if holds_lists(column) or _holds_scored_items(name, column)
    ]
    if task.free_lists and (name := _column_of_lists(frame, lists)) is not None:
        return _whole_lists(frame, name, truth)
    if lists and column_names(frame)["item"] in lists:
        for_lists = Setting("task", USUAL_FOR_RANKING)
        raise InputError(f"the column {lists[0]!r} holds lists, which only ", for_lists, " takes")
    if lists:
        warn(f"ignored the column(s) {shown_names(lists)} of the predictions, which hold lists")
    frame = frame.drop(columns=lists)
    if task.free_lists and len(frame.columns) == 2:
        # Lists that are text, as `read_csv` gives them, go by the same names as in a file.
        return pl.DataFrame({str(name): id_texts(column) for name, column in frame.items()})
    names = column_names(frame)
    ids = {role: id_texts(frame[names[role]]) for role in ("user", "item")}
    others = frame.drop(columns=[names[role] for role in ("user", "item", "time") if role in names])
    return pl.DataFrame(ids | {str(name): to_series(column) for name, column in others.items()})


def one_value_a_row(given: Any, rows: pd.DataFrame, *, ranked: bool = False) -> Values:
    """Return a finite number for each of the rows, in their order. Among `ranked` ones, -inf masks an item."""
    if isinstance(given, pd.Series) and len(given) == len(rows):
        given = _aligned(given, rows)
    try:
        values = np.array(given, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError("the predictions are not numbers. Give one number for each row") from error
    if values.shape not in ((len(rows),), (len(rows), 1)):
        raise InputError(
            f"expected one prediction for each of {len(rows):,} rows, but got shape {values.shape}"
        )
    if ranked:
        values[values == -np.inf] = np.finfo(np.float32).min
    bad = np.flatnonzero(~np.isfinite(values))
    if len(bad):
        names = column_names(rows)
        user, item = (rows[names[role]].iloc[bad[0]] for role in ("user", "item"))
        raise InputError(
            f"the prediction for user {user}, item {item} is {values.flat[bad[0]]} "
            f"({counted(len(bad), 'such row')}). "
            "Does the model have a fallback for users and items that are not in training?"
        )
    return values.ravel()


def _aligned(given: pd.Series, rows: pd.DataFrame) -> pd.Series:
    """Match by label if the series has the rows' labels, or their users and items; otherwise by position."""
    index, wanted = given.index, rows.index
    if index.equals(wanted):
        return given
    if index.nlevels == wanted.nlevels and index.isin(wanted).all() and wanted.isin(index).all():
        if not index.is_unique:
            raise InputError(
                "the predictions have the rows' index in another order, but its labels repeat. "
                "Give a frame of user, item and prediction, or .to_numpy() to match by position"
            )
        warn(
            "the predictions have the rows' index in another order, and were matched by label. "
            "If they are in the order of the rows, give .to_numpy()"
        )
        return given.reindex(wanted)
    if index.nlevels == 2:
        return _by_pair(given, rows)
    if not index.is_monotonic_increasing and index.is_unique and index.isin(range(len(index))).all():
        warn(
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


def _with_id_columns(given: Any) -> Any:
    """Make a frame, if the index holds users and items, or the users of some lists."""
    if not isinstance(given, pd.Series | pd.DataFrame):
        return given
    roles = {role_of(str(name)) for name in given.index.names}
    if isinstance(given, pd.DataFrame):
        lacking = {"user", "item"} - {role_of(str(name)) for name in given.columns}
        levels = [name for name in given.index.names if role_of(str(name)) in lacking]
        return given.reset_index(levels) if levels else given
    if "user" in roles and holds_lists(given):
        return given.rename("items").reset_index()
    if {"user", "item"} <= roles:
        name = str(given.name) if measure_of(str(given.name)) else "prediction"
        return given.rename(name).reset_index()
    return given


def _holds_scored_items(name: Any, column: pd.Series) -> bool:
    return names_lists(str(name)) and any(isinstance(cell, dict) for cell in column.head(100))


def _column_of_lists(frame: pd.DataFrame, lists: list[Any]) -> Any:
    """Name the column that holds each user's items, or return None if the frame has a row for each item."""
    named = [name for name in frame.columns if role_of(str(name)) == "item" or names_lists(str(name))]
    if named:
        return next((name for name in named if name in lists), None)
    if len(lists) > 1:
        raise InputError(f"the items could be in any of {shown_names(lists)}. Rename one to 'items'")
    return lists[0] if lists else None


def _are_scored(cell: Any) -> bool:
    """Say whether a cell is a dict of scores, or a list of items with their scores."""
    return isinstance(cell, dict) or (
        isinstance(cell, LIST_TYPES) and any(isinstance(entry, (*LIST_TYPES, dict)) for entry in cell)
    )


def _printed_pairs(cell: Any) -> str:
    entries = cell.items() if isinstance(cell, dict) else cell
    if any(isinstance(entry, dict) or not isinstance(entry, LIST_TYPES) for entry in entries):
        raise InputError("a list holds entries that are neither ids nor pairs of an item and its score")
    return str([tuple(map(id_as_text, entry)) for entry in entries])


def _whole_lists(frame: pd.DataFrame, name: Any, truth: pd.DataFrame) -> pl.DataFrame:
    owners = column_names(frame.drop(columns=name).assign(item=0))["user"]
    user = id_texts(frame[owners])
    if ignored := [other for other in frame.columns if other not in (owners, name)]:
        warn(f"ignored the column(s) {shown_names(ignored)}: each list counts in the order of its items")
    ids_are_tuples = isinstance(truth[column_names(truth)["item"]].iloc[0], tuple)
    scored = not ids_are_tuples and any(map(_are_scored, frame[name].head(100)))
    if scored and all(isinstance(cell, (*LIST_TYPES, dict)) for cell in frame[name]):
        return pl.DataFrame({"user": user, "items": list(map(_printed_pairs, frame[name]))})
    for owner, cell in zip(user, frame[name], strict=True):
        if not isinstance(cell, LIST_TYPES):
            raise InputError(
                f"the items of user {owner} must be a list, best first, not {type(cell).__name__}"
            )
    lengths = np.array([len(cell) for cell in frame[name]])
    item = id_texts(pd.Series([entry for cell in frame[name] for entry in cell], name="item", dtype=object))
    texts, ends = item.to_list(), lengths.cumsum()
    cells = [texts[end - length : end] for end, length in zip(ends, lengths, strict=True)]
    return pl.DataFrame({"user": user, "items": pl.Series(cells, dtype=pl.List(pl.String))})
