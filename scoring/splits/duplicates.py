"""One row for each user and item: the newest by time, and then by position in the file."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from scoring.data.arrays import Integers
from scoring.data.chunks import gather
from scoring.data.ratings import Ratings
from scoring.splits.ordering import sort_order


def drop_repeats(ratings: Ratings) -> tuple[Ratings, int]:
    """Return the ratings with one row for each pair, in their order, and the number of rows dropped."""
    stale = _replaced_rows(ratings)
    return (take_rows(ratings, _without(ratings, stale)) if len(stale) else ratings), len(stale)


def latest_rows(ratings: Ratings) -> Integers:
    """Return the rising numbers of the rows that `drop_repeats` keeps."""
    return _without(ratings, _replaced_rows(ratings))


def _replaced_rows(ratings: Ratings) -> Integers:
    order = sort_order(ratings.user, ratings.item)
    return order[stale_rows(gather(ratings.user, order), gather(ratings.item, order), ratings.time, order)]


def _without(ratings: Ratings, rows: Integers) -> Integers:
    keep = np.ones(len(ratings), bool)
    keep[rows] = False
    return np.flatnonzero(keep)


def take_rows(ratings: Ratings, rows: Integers) -> Ratings:
    """Return some rows of a table. The ids stay whole, so codes mean the same in both."""
    rating = None if ratings.rating is None else ratings.rating[rows]
    time = None if ratings.time is None else ratings.time[rows]
    event = None if ratings.event is None else ratings.event[rows]
    return replace(
        ratings, user=ratings.user[rows], item=ratings.item[rows], rating=rating, time=time, event=event
    )


def stale_rows(user: Integers, item: Integers, time: Integers | None, order: Integers) -> NDArray[np.int64]:
    """Return the places to drop from `user` and `item`, which `order` has sorted. `time` is unsorted."""
    repeated = same_as_next(user, item)
    if time is None:
        return np.flatnonzero(repeated)
    places, by_time = _repeats_by_time(repeated, time, order)
    return by_time[repeated[places]]


def stale_rows_by_period(
    user: Integers,
    item: Integers,
    time: Integers,
    order: Integers,
    find_cuts: Callable[[Integers], list[int]],
) -> tuple[NDArray[np.int64], list[int]]:
    """Return the places to drop so that a pair keeps its newest row in each period, and the cuts between those.

    The cuts are found from the first time of each pair. `order` is changed to put a pair's rows in time order.
    """
    repeated = same_as_next(user, item)
    places, by_time = _repeats_by_time(repeated, time, order)
    order[places] = order[by_time]
    earlier = np.flatnonzero(repeated)
    cuts = find_cuts(np.delete(time, order[earlier + 1]))
    this, following = (np.searchsorted(cuts, time[order[rows]], "right") for rows in (earlier, earlier + 1))
    return earlier[this == following], cuts


def same_as_next(user: Integers, item: Integers) -> NDArray[np.bool_]:
    """Mark the rows whose pair is also that of the next row."""
    repeated = np.zeros(len(user), bool)
    np.equal(user[:-1], user[1:], out=repeated[:-1])
    repeated[:-1] &= item[:-1] == item[1:]
    return repeated


def _repeats_by_time(
    repeated: NDArray[np.bool_], time: Integers, order: Integers
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Return the places of all rows of repeated pairs: as they stand, and with each pair's in time order."""
    involved = repeated.copy()
    involved[1:] |= repeated[:-1]
    places = np.flatnonzero(involved)
    has_next = repeated[places]
    pair = np.cumsum(~has_next, dtype=np.int32) - ~has_next
    return places, places[sort_order(pair, gather(time, order[places]))]
