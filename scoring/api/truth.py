"""Held-out rows in the shapes that pandas gives them."""

from dataclasses import replace
from typing import Any

import pandas as pd

from scoring.api.frames import column_names, holds_lists, id_texts, to_ratings, to_series
from scoring.api.warning import warn
from scoring.data.phrases import shown
from scoring.data.ratings import Ratings
from scoring.readers import item_lists
from scoring.readers.roles import Roles
from scoring.readers.skipped import is_response, yes_or_no
from scoring.tables.cells import Origin, Table
from scoring.tables.names import names_a_response
from scoring.tables.printed import listed_items

_ONE_ID_A_CELL = "put each in a list of its own"


def truth_ratings(truth: pd.DataFrame) -> Ratings:
    """Convert a truth that may hold a list in each row, or say in a column such as `clicked` which rows count."""
    names = column_names(truth)
    if "rating" in names:
        return replace(to_ratings(truth), yes_or_no=pd.api.types.is_bool_dtype(truth[names["rating"]]))
    truth = _one_item_a_row(truth, names["user"], names["item"])
    named = {name: to_series(truth[name]) for name in truth.columns if names_a_response(str(name))}
    responses = [name for name, cells in named.items() if is_response(str(name), cells)]
    if len(responses) != 1:
        return to_ratings(truth)
    warn(f"the column {shown(responses[0])} is the rating")
    rating = yes_or_no(named[responses[0]]).to_numpy()
    return replace(to_ratings(truth.drop(columns=responses).assign(rating=rating)), yes_or_no=True)


def _one_item_a_row(truth: pd.DataFrame, user: Any, item: Any) -> pd.DataFrame:
    # A tuple can be an id.
    if pd.api.types.is_numeric_dtype(truth[item]) or any(
        isinstance(cell, tuple) for cell in truth[item].head(100)
    ):
        return truth
    if not holds_lists(truth[item]):
        columns = [id_texts(truth[user]), id_texts(truth[item])]
        table = Table([str(user), str(item)], columns, range(len(truth)), Origin("frame", unit="row"))
        listed = item_lists.holds_lists(table, Roles(("user", "item")), one_id_a_cell=_ONE_ID_A_CELL)
        lists = listed_items(table, 1) if listed else None
        warn(*table.notes)
        if lists is None or lists.explode(empty_as_null=False).equals(columns[1]):
            return truth
        warn(
            f"the column {shown(item)} was read as lists, with a row for each of their items. "
            f"If each cell is one id, {_ONE_ID_A_CELL}"
        )
        truth = truth.copy()
        truth[item] = pd.Series(lists.to_list(), truth.index, dtype=object)
    rows = truth.explode(item).dropna(subset=[item])
    if pair := next((entry for entry in rows[item].head(100) if isinstance(entry, tuple)), None):
        warn(
            f"the truth lists tuples, such as {shown(pair)}, and each was read as one id. If they are items "
            "with their ratings, give one row for each, with the columns user, item and rating"
        )
    return rows
