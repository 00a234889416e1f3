"""The answers and the predictions, as columns. Users and items are numbered from 0, alike in both."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from scoring.data.arrays import Floats, Integers, pack, places, run_starts, runs

BLOCK_ROWS = 1 << 20


class Groups(NamedTuple):
    """The group of each user, by the user's number. All parts of one set of answers share it."""

    of_user: Integers
    total: int


@dataclass(frozen=True, eq=False)
class Truth:
    """Held-out entries: distinct pairs, in any order. Without ratings, every entry has rating 1.

    A user is whoever owns a list. In an imported contest that is a query, or the group of a predicted value.

    Keep one for all the submissions that it scores, since it remembers what it works out.
    """

    user: Integers
    item: Integers
    rating: NDArray[Any] | None = None
    groups: Groups | None = None  # what is resampled, if not the users
    empty_counts: bool = False  # whether a user with no relevant item counts 0, and is not left out
    graded: bool = False  # whether a ranking gains an item's rating, and not just 1

    def __len__(self) -> int:
        return len(self.user)

    @cached_property
    def values(self) -> Floats:
        """The ratings in double precision."""
        return np.ones(len(self)) if self.rating is None else np.asarray(self.rating, dtype=np.float64)

    @cached_property
    def users(self) -> Integers:
        """The users who have an entry, ascending."""
        return np.flatnonzero(np.bincount(self.user))

    @cached_property
    def owner(self) -> Integers:
        """For each entry, its user's position in `users`."""
        return self.position_of(self.user)

    @cached_property
    def sizes(self) -> Integers:
        """How many entries each of `users` has."""
        return np.bincount(self.owner)

    def entries_of(self, owners: Integers) -> Integers:
        """Return the entries of some of `users`, who are given by their positions."""
        order, starts = self._by_owner
        return order[
            np.repeat(starts[owners], self.sizes[owners]) + places(np.repeat(owners, self.sizes[owners]))
        ]

    @cached_property
    def _by_owner(self) -> tuple[Integers, Integers]:
        return np.argsort(self.owner, kind="stable"), np.cumsum(self.sizes) - self.sizes

    def position_of(self, user: Integers) -> Integers:
        """Return the position of each user in `users`, or -1."""
        positions = np.full(max(user.max(initial=0), self.users.max(initial=0)) + 1, -1)
        positions[self.users] = np.arange(len(self.users))
        return positions[user]


@dataclass(frozen=True, eq=False)
class Scores:
    """Predictions: distinct pairs with finite scores. Predicted values are in the order of the truth.

    Lists are in any order, and higher comes first: give ranks as their negatives. Lists of users who are not
    in the truth are ignored.
    """

    user: Integers
    item: Integers
    score: NDArray[Any]

    def blocks(self) -> Iterator["Scores"]:
        """Yield some whole lists at a time, so that the work on them takes little memory."""
        first = runs(self.user)[0]
        if np.bincount(self.user[first]).max(initial=0) > 1:  # some list is in several pieces
            order = np.sort(pack(self.user, np.arange(len(self.user)))) & 0xFFFFFFFF
            yield from Scores(self.user[order], self.item[order], self.score[order]).blocks()
            return
        starts = first[run_starts(first // BLOCK_ROWS)].tolist() or [0]
        for rows in map(slice, starts, [*starts[1:], None]):
            yield Scores(self.user[rows], self.item[rows], self.score[rows])
