"""One row for each user and item: the newest by time, and then by position in the file."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from scoring.ratings import Ratings
from scoring.splits.ordering import Integers, gather, sort_order


def drop_repeats(ratings: Ratings) -> tuple[Ratings, int]:
    """The ratings with one row for each pair, in their order, and the number of rows dropped."""
    order = sort_order(ratings.user, ratings.item)
    stale = stale_rows(gather(ratings.user, order), gather(ratings.item, order), ratings.time, order)
    if not len(stale):
        return ratings, 0
    keep = np.ones(len(ratings), bool)
    keep[order[stale]] = False
    return take_rows(ratings, np.flatnonzero(keep)), len(stale)


def take_rows(ratings: Ratings, rows: Integers) -> Ratings:
    """Some rows of a table. The ids stay whole, so codes mean the same in both."""
    return replace(
        ratings,
        user=ratings.user[rows],
        item=ratings.item[rows],
        rating=None if ratings.rating is None else ratings.rating[rows],
        time=None if ratings.time is None else ratings.time[rows],
    )


def stale_rows(user: Integers, item: Integers, time: Integers | None, order: Integers) -> NDArray[np.int64]:
    """The places to drop from `user` and `item`, which `order` has sorted stably. `time` is unsorted."""
    repeated = np.zeros(len(user), bool)
    np.equal(user[:-1], user[1:], out=repeated[:-1])
    repeated[:-1] &= item[:-1] == item[1:]
    if time is None:
        return np.flatnonzero(repeated)
    involved = repeated.copy()
    involved[1:] |= repeated[:-1]
    places = np.flatnonzero(involved)
    has_next = repeated[places]
    pair = np.cumsum(~has_next, dtype=np.int32) - ~has_next
    return places[sort_order(pair, gather(time, order[places]))[has_next]]
