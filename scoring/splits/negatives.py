"""Drawing candidates: a user's held-out item among items that they have not seen."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from scoring.data.chunks import chunks
from scoring.splits.division import Division
from scoring.splits.draws import Draws, below, scramble, streams, waiting_times
from scoring.splits.labels import PROBE, TRAINING

Codes = NDArray[np.int64]

# Below this chance that a draw is usable, ranking the whole catalogue is quicker than drawing again.
_LEAST_ACCEPTANCE = 1 / 16


def candidates(division: Division, label: int) -> Iterator[tuple[Codes, Codes]]:
    """Yield the users and items of the probe or qualifying candidates, in blocks, sorted by user and item."""
    entries = division.entries
    decision = "probe-negatives" if label == PROBE else "negatives"
    catalogue = _Catalogue(division, decision)
    # Two words a user: a 64-bit state could be searched for, and would single out the positive.
    states = entries.user_draws(decision, words=2)
    everyone = division.users_in(label)
    for chunk in chunks(len(everyone), times=1 / catalogue.wanted):
        users = everyone[chunk]
        rows, owner = entries.rows_of(users)
        labels, items = division.labels[rows], entries.item[rows]
        # Probe negatives that avoided the hidden item would rule qualifying candidates out.
        seen = (labels <= label) & (catalogue.place[items] >= 0)
        negatives = catalogue.draw(states[:, users], owner[seen], catalogue.place[items[seen]])
        lists = np.column_stack([catalogue.items[negatives], items[labels == label]])
        lists.sort(axis=1)
        yield np.repeat(users, lists.shape[1]), lists.ravel()


class _Catalogue:
    """Weighted draws without replacement. Items are known by their place in `items`."""

    def __init__(self, division: Division, decision: str) -> None:
        assert division.settings.negatives is not None
        counts = division.item_counts[TRAINING]
        items = np.flatnonzero(counts)
        # An order of its own, so that the same negatives are drawn whether ids are kept or mapped.
        self.items = items[np.argsort(division.entries.item_draws(decision)[items], kind="stable")]
        self.place = np.full(len(counts), -1)
        self.place[self.items] = np.arange(len(items))
        self.wanted = division.settings.negatives
        self._uniform = division.settings.negative_sampling == "uniform"
        self._weights = np.ones(len(items)) if self._uniform else counts[self.items].astype(np.float64)
        self._edges = np.cumsum(self._weights).astype(np.int64)
        self._total = int(self._edges[-1])
        self._heaviest = np.sort(self._weights)[-self.wanted :].sum()

    def draw(self, states: Draws, owner: Codes, seen: Codes) -> Codes:
        """Draw one row of unseen places for each state. User `owner[i]` has seen `seen[i]`."""
        n_users = states.shape[1]
        drawn = np.empty((n_users, self.wanted), np.int64)
        spare = self._total - self._heaviest - np.bincount(owner, self._weights[seen], n_users)
        crowded = spare < self._total * _LEAST_ACCEPTANCE
        racing = np.flatnonzero(crowded)
        for chunk in chunks(len(racing), times=1 / len(self.items)):
            drawn[racing[chunk]] = self._race(*_subset(racing[chunk], states, owner, seen))
        waiting, length = np.flatnonzero(~crowded), self.wanted * 5 // 4 + 8
        while len(waiting):
            done, places = self._reject(length, *_subset(waiting, states, owner, seen))
            drawn[waiting[done]] = places
            waiting, length = waiting[~done], length * 2
        return drawn

    def _race(self, states: Draws, owner: Codes, seen: Codes) -> Codes:
        times = waiting_times(_draws(states, len(self.items)), self._weights)
        times[owner, seen] = np.inf
        return np.argpartition(times, self.wanted - 1, axis=1)[:, : self.wanted]

    def _reject(
        self, length: int, states: Draws, owner: Codes, seen: Codes
    ) -> tuple[NDArray[np.bool_], Codes]:
        """Return the first distinct unseen places in `length` draws, for the users who got enough of them."""
        places = below(_draws(states, length), self._total)
        if not self._uniform:
            places = np.searchsorted(self._edges, places, side="right")
        # Sorted by user, place and turn, with seen places as turn 0, a usable draw is the first of its kind.
        turn_bits, place_bits = length.bit_length(), len(self.items).bit_length()
        pairs = np.arange(len(places))[:, None] << place_bits | places
        turns = pairs << turn_bits | np.arange(1, length + 1)
        words = np.concatenate([(owner << place_bits | seen) << turn_bits, turns.ravel()])
        words.sort()
        firsts = words[np.diff(words >> turn_bits, prepend=-1) != 0]
        usable = np.zeros((len(places), length + 1), bool)
        usable[firsts >> (turn_bits + place_bits), firsts & (2**turn_bits - 1)] = True
        usable = usable[:, 1:]
        so_far = np.cumsum(usable, axis=1, dtype=np.int32)
        done = so_far[:, -1] >= self.wanted
        return done, places[usable & (so_far <= self.wanted) & done[:, None]].reshape(-1, self.wanted)


def _draws(states: Draws, length: int) -> Draws:
    return scramble(streams(states[0], length) ^ states[1][:, None])


def _subset(users: Codes, states: Draws, owner: Codes, seen: Codes) -> tuple[Draws, Codes, Codes]:
    """Return the states and seen places of some users, who are numbered afresh."""
    if len(users) == states.shape[1]:
        return states, owner, seen
    number = np.full(states.shape[1], -1)
    number[users] = np.arange(len(users))
    theirs = number[owner] >= 0
    return states[:, users], number[owner[theirs]], seen[theirs]
