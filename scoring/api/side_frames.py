"""The frames that some metrics need besides the truth: training, genres and weights."""

from typing import Any

import pandas as pd
import polars as pl

from scoring.api.frames import (
    LIST_TYPES,
    column_names,
    id_texts,
    to_ratings,
)
from scoring.api.other_libraries import rows_frame
from scoring.api.warning import warn
from scoring.data.errors import InputError
from scoring.data.ids import respelt
from scoring.evaluation.two_files import SideTables
from scoring.readers.weights import weights_of
from scoring.tables.cells import Origin, Table


def side_tables(
    training: Any, items: pd.DataFrame | None = None, weights: pd.DataFrame | None = None
) -> SideTables:
    known = None if training is None else to_ratings(rows_frame(training))
    return SideTables(known, genres_table(items), _weights(weights))


def genres_table(items: pd.DataFrame | None) -> pl.DataFrame | None:
    if items is None:
        return None
    if "genres" not in items:
        raise InputError("items needs an item column, and a genres column such as 'Comedy|Drama'")
    item = id_texts(items[column_names(items.assign(user=0))["item"]])
    if (whole := respelt(item)) is not None:
        item = whole
    genres = items["genres"].astype(object).map(_genres_text)
    return pl.DataFrame({"item": item, "genres": id_texts(genres.fillna(""))})


def _genres_text(cell: Any) -> Any:
    return "|".join(map(str, cell)) if isinstance(cell, (*LIST_TYPES, set)) else cell


def _weights(weights: pd.DataFrame | None) -> pl.DataFrame | None:
    if weights is None:
        return None
    if not isinstance(weights, pd.DataFrame) or weights.empty:
        raise InputError("weights must be a frame of item and weight, or of user and weight")
    columns = [id_texts(column) for _, column in weights.items()]
    header = [str(name) for name in weights.columns]
    return weights_of(Table(header, columns, range(len(weights)), Origin("frame", unit="row")), warn)
