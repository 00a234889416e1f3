"""A ratings table in memory."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray


@dataclass(frozen=True)
class Ratings:
    """One row an entry, in narrow columns so that 100 million rows fit in 1.5 GiB.

    `user` and `item` index `user_ids` and `item_ids`, which are distinct strings in an order that does not
    depend on the order of the rows: numeric if all are plain integers, else by code point.
    """

    user: NDArray[np.int32]
    item: NDArray[np.int32]
    # float32 only where that is exact for every value (stars, half stars, counts), else float64.
    rating: NDArray[np.floating[Any]] | None
    # Ticks since 1970-01-01 UTC: uint32 where they fit, else int64.
    time: NDArray[np.integer[Any]] | None
    user_ids: pl.Series
    item_ids: pl.Series
    ticks_per_second: int = 1
    # Whether the source says outright that a rating of 1 is a yes and 0 a no, as `clicked` or `True` does.
    yes_or_no: bool = False
    # What kind of event each row is, as a place in `event_ids`.
    event: NDArray[np.int32] | None = None
    event_ids: pl.Series | None = None
    time_is_order: bool = False  # the times only number the rows

    def __len__(self) -> int:
        return len(self.user)
