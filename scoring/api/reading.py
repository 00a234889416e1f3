"""Ratings files as pandas frames."""

from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl

from scoring.api.keywords import known_keywords
from scoring.api.warning import warn
from scoring.data.numbers import plain_integers
from scoring.data.phrases import counted
from scoring.data.settings import ReadSettings
from scoring.readers import ratings_file as files
from scoring.readers.negatives import candidate_rows
from scoring.splits.duplicates import drop_repeats


@known_keywords
def read_ratings(
    path: str | PathLike[str],
    *,
    keep_repeats: bool = False,
    columns: str | None = None,
    skip_bad_rows: bool = False,
    date_order: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    member: str | None = None,
    layout: str | None = None,
    time_from_order: bool = False,
) -> pd.DataFrame:
    """Read a ratings file in any form, as `user`, `item` and, if present, `rating`, `time` and `event`.

    Ids are integers where that loses nothing, and otherwise text. Times are in UTC, or else number the
    rows. Of repeated pairs the latest stays,
    unless `keep_repeats`. `attrs` holds `format`, `assumptions`, `duplicates`, `skipped_rows`.
    """
    settings = ReadSettings(
        columns, skip_bad_rows, date_order, decimal, encoding, member, layout, time_from_order
    )
    ratings, reading = files.read_ratings(Path(path), settings)
    warn(*reading.warnings)
    distinct, duplicates = drop_repeats(ratings)
    ratings = ratings if keep_repeats else distinct
    frame = pd.DataFrame(
        {"user": _ids(ratings.user_ids).take(ratings.user), "item": _ids(ratings.item_ids).take(ratings.item)}
    )
    if ratings.rating is not None:
        frame["rating"] = ratings.rating.astype(np.float64)
    if ratings.time is not None and time_from_order:
        frame["time"] = ratings.time.astype(np.int64)
    elif ratings.time is not None:
        unit = {1: "s", 10**3: "ms", 10**6: "us", 10**9: "ns"}[ratings.ticks_per_second]
        frame["time"] = pd.DatetimeIndex(ratings.time.astype(f"datetime64[{unit}]"), tz="UTC")
    if ratings.event is not None and ratings.event_ids is not None:
        frame["event"] = _ids(ratings.event_ids).take(ratings.event)
    frame.attrs.update(
        format=reading.format,
        assumptions=list(map(str, reading.assumptions)),
        duplicates=duplicates,
        skipped_rows=reading.skipped_rows,
    )
    if keep_repeats:
        frame.attrs["keep_repeats"] = True
    return frame


def _ids(texts: pl.Series) -> pd.Index:
    numbers = plain_integers(texts)
    return pd.Index(texts.to_list() if numbers is None else numbers.to_numpy())


def read_negatives(path: str | PathLike[str]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Read published negatives, and return the truth and the candidates to score, which include it.

    Each line is a user, their held-out item and the negatives, as in `(0,25) 1064 174`. An item that a line
    repeats is a candidate once, and a warning says so.
    """
    rows = pd.DataFrame({column.name: _ids(column) for column in candidate_rows(Path(path))})
    truth, again = rows.drop_duplicates("user"), rows[rows.duplicated()]
    if len(again):
        warn(
            f"{counted(len(again), 'negative')} repeated an item of the same line, and {len(again.merge(truth)):,} "
            "of those the held-out item. Each item is a candidate once, so those users have fewer negatives"
        )
    candidates = rows.drop_duplicates().sort_values(["user", "item"], ignore_index=True)
    return truth.reset_index(drop=True), candidates
