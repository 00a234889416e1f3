"""Held-out rows in the shapes that pandas gives them."""

from dataclasses import replace
from typing import Any

import pandas as pd

from scoring.api.frames import column_names, holds_lists, id_texts, to_ratings, to_series
from scoring.api.warning import warn
from scoring.formats import item_lists
from scoring.formats.cells import Origin, Table, shown
from scoring.formats.names import names_a_response
from scoring.formats.printed import listed_items
from scoring.formats.roles import Roles
from scoring.formats.skipped import is_response, yes_or_no
from scoring.ratings import Ratings


def truth_ratings(truth: pd.DataFrame) -> Ratings:
    """The truth, which may hold a list of items in each row, or say in a column such as `clicked` which count."""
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
        if not item_lists.holds_lists(table, Roles(("user", "item"))):
            return truth
        lists = listed_items(columns[1], table.where)
        if lists.explode(empty_as_null=False).equals(columns[1]):
            return truth
        warn(f"the column {shown(item)} was read as lists, with a row for each of their items")
        truth = truth.copy()
        truth[item] = pd.Series(lists.to_list(), truth.index, dtype=object)
    return truth.explode(item).dropna(subset=[item])
