"""The ratings as a protocol sees them: one row a pair or an event, sorted as they will be published."""

from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np
import polars as pl
from numpy.typing import NDArray

from scoring.data.arrays import Integers, dense_ranks, run_starts
from scoring.data.chunks import chunks, gather, tally
from scoring.data.ratings import Ratings
from scoring.splits.draws import Draws, derive_key, id_draws, scramble
from scoring.splits.duplicates import stale_rows, stale_rows_by_period
from scoring.splits.ordering import sort_order

Rows = slice | Integers
# From times, and the ticks that make a second, to the first tick of each later period.
FindCuts = Callable[[Integers, int], list[int]]


class Entries:
    """A table whose codes rise with the published ids. Call `arrange` before anything else.

    Arranging is a step of its own so that a caller can let go of the `Ratings` first. Each old column is then
    freed as its sorted copy is made, and the table is never in memory twice.
    """

    def __init__(self, ratings: Ratings, seed: str) -> None:
        self.user: NDArray[np.int32] = ratings.user
        self.item: NDArray[np.int32] = ratings.item
        self.rating = ratings.rating
        self.time = ratings.time
        self.event, self.event_ids, self.time_is_order = (
            ratings.event,
            ratings.event_ids,
            ratings.time_is_order,
        )
        self.user_ids = ratings.user_ids
        self.item_ids = ratings.item_ids
        self.ticks_per_second = ratings.ticks_per_second
        self.n_users = len(ratings.user_ids)
        self.n_items = len(ratings.item_ids)
        self.repeats = 0
        self.are_events = False
        self.cuts: list[int] = []
        self._seed = seed
        self._occurrence: NDArray[np.int32] | None = None  # how many events of its pair come before each

    def __len__(self) -> int:
        return len(self.user)

    def arrange(self, *, keep_ids: bool, find_cuts: FindCuts | None = None, events: bool = False) -> Integers:
        """Sort by user and item, and drop repeats unless they are `events`. Return each entry's row in the source.

        With `find_cuts`, a row gives way only to a later one of its own period, so a pair may keep several.
        """
        self.are_events = events
        if not keep_ids:
            self.user, self.user_ids = _recode(self.user, self.user_ids, self.user_draws("ids")[0])
            self.item, self.item_ids = _recode(self.item, self.item_ids, self.item_draws("ids"))
        order = sort_order(self.user, self.item, *(self._details() if events else ()))
        self.user = np.repeat(np.arange(self.n_users, dtype=np.int32), tally(self.user, self.n_users))
        self.item = gather(self.item, order)
        if events:
            self._occurrence = _occurrences(self.user, self.item)
            if find_cuts and self.time is not None:
                self.cuts = find_cuts(self.time, self.ticks_per_second)
        else:
            order = self._without_repeats(order, find_cuts)
        self.rating = None if self.rating is None else gather(self.rating, order)
        self.time = None if self.time is None else gather(self.time, order)
        self.event = None if self.event is None else gather(self.event, order)
        # User u has the rows from starts[u] up to starts[u + 1].
        self.starts = np.searchsorted(self.user, np.arange(self.n_users + 1, dtype=np.int32))
        return order

    def _details(self) -> list[Integers]:
        """Return what tells one pair's events apart, so that their order owes nothing to the file's."""
        ratings = None if self.rating is None else dense_ranks(self.rating)
        return [column for column in (self.time, self.event, ratings) if column is not None]

    def _without_repeats(self, order: Integers, find_cuts: FindCuts | None) -> Integers:
        if find_cuts is None or self.time is None:
            stale = stale_rows(self.user, self.item, self.time, order)
        else:
            stale, self.cuts = stale_rows_by_period(
                self.user, self.item, self.time, order, lambda times: find_cuts(times, self.ticks_per_second)
            )
        self.repeats = len(stale)
        if not self.repeats:
            return order
        keep = np.ones(len(order), bool)
        keep[stale] = False
        self.user = self.user[keep]
        self.item = self.item[keep]
        return order[keep]

    def blocks(self) -> Iterator[slice]:
        """Yield consecutive slices of about one chunk of rows, each with whole users."""
        edges = self.starts[self.user[[chunk.start for chunk in chunks(len(self))]]]
        return (slice(start, end) for start, end in pairwise([*np.unique(edges).tolist(), len(self)]))

    def rows_of(self, users: Integers) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Return all the rows of some users, and for each row its user's place in `users`."""
        sizes = self.starts[users + 1] - self.starts[users]
        owner = np.repeat(np.arange(len(users)), sizes)
        return np.arange(len(owner)) + (self.starts[users] - np.cumsum(sizes) + sizes)[owner], owner

    def user_draws(self, decision: str, *, words: int = 1) -> Draws:
        """Draw numbers for each user, of shape (words, users)."""
        return id_draws(derive_key(self._seed, f"{decision}/user"), self.user_ids, words=words)

    def item_draws(self, decision: str) -> Draws:
        """Draw a number for each item."""
        return id_draws(derive_key(self._seed, f"{decision}/item"), self.item_ids)[0]

    def pair_draws(self, decision: str) -> Callable[[Rows], Draws]:
        """Return a function that draws a number for each of some rows, always the same for the same entry."""
        users, items = self.user_draws(decision)[0], self.item_draws(decision)

        def draw(rows: Rows) -> Draws:
            pairs = users.take(self.user[rows]) + items.take(self.item[rows])
            return scramble(
                pairs if self._occurrence is None else pairs + self._occurrence[rows].astype(np.uint64)
            )

        return draw


def _occurrences(user: Integers, item: Integers) -> NDArray[np.int32]:
    rows = np.arange(len(user), dtype=np.int32)
    return rows - np.maximum.accumulate(rows * run_starts(user, item))


def _recode(codes: NDArray[np.int32], ids: pl.Series, draws: Draws) -> tuple[NDArray[np.int32], pl.Series]:
    """Return the same column with its ids put in the order of their draws."""
    order = np.argsort(draws, kind="stable")
    new_codes = np.empty(len(ids), np.int32)
    new_codes[order] = np.arange(len(ids))
    return gather(new_codes, codes), ids.gather(order)
