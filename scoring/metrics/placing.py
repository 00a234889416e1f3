"""Where held-out entries stand in their users' lists.

No tie is ever broken. An entry is known by how many items score higher and how many score the same,
which is all that the expected value of a metric over the orders of tied items depends on.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scoring.data.arrays import Flags, Floats, Integers, find, pack, places, rank_within, run_starts, runs
from scoring.data.chunks import chunks
from scoring.metrics.inputs import Scores, Truth

_BLOCK_CELLS = 1 << 16  # a block of lists stays in the processor's cache for all its comparisons
_COMPARISONS_PER_SORTED_ROW = 32  # beyond this, sorting the lists is cheaper than counting in them


@dataclass(frozen=True, eq=False)
class Placing:
    """Each held-out entry shares the ranks from `above` + 1 to `above` + `tied`, if it is listed."""

    above: Integers
    tied: Integers
    listed: Flags
    length: Integers  # of each user's list

    def ranks(self, k: int | None) -> Floats:
        """Return the ranks from 1 to K, or to the end of the longest list if that comes first."""
        longest = int(self.length.max(initial=0))
        return np.arange(1.0, (longest if k is None else min(k, longest)) + 1)

    def expected(self, worth: Floats) -> Floats:
        """Return each entry's mean worth over its ranks, given the worth of ranks 1, 2, … and 0 after them."""
        running = np.concatenate([[0.0], np.cumsum(worth)])
        start = np.minimum(self.above, len(worth))
        end = np.minimum(self.above + self.tied, len(worth))
        return (running[end] - running[start]) / self.tied * self.listed

    def in_top(self, k: int | None) -> Floats:
        """Return the chance that each entry is in the top K."""
        return self.expected(np.ones_like(self.ranks(k)))


@dataclass(frozen=True, eq=False)
class Ties:
    """The groups of equally scored items that hold a relevant one, by user and then best first."""

    owner: Integers
    above: Integers
    size: Integers
    relevant: Integers
    relevant_above: Integers


def relevant_ties(owner: Integers, placing: Placing, relevant: Flags) -> Ties:
    """Gather the listed relevant entries into their tied groups."""
    rows = np.flatnonzero(relevant & placing.listed)
    rows = rows[np.argsort(pack(owner[rows], placing.above[rows]))]
    first, count = runs(owner[rows], placing.above[rows])
    heads = rows[first]
    return Ties(owner[heads], placing.above[heads], placing.tied[heads], count, places(owner[rows])[first])


def place_entries(truth: Truth, predictions: NDArray[Any]) -> Placing:
    """Place each held-out entry among its user's other ones, by their predicted values."""
    lower, tied = rank_within(truth.owner, predictions)
    above = truth.sizes[truth.owner] - lower - tied
    return Placing(above, tied, np.ones(len(truth), dtype=bool), truth.sizes)


def place_lists(truth: Truth, scores: Scores) -> Placing:
    """Look for each held-out entry in its user's list."""
    above, tied = np.zeros(len(truth), np.int64), np.ones(len(truth), np.int64)
    listed, length = np.zeros(len(truth), bool), np.zeros(len(truth.users), np.int64)
    for block in scores.blocks():
        if len(block.user) == len(scores.user):
            return _place_block(truth, block)
        owners = truth.position_of(block.user[run_starts(block.user)])
        owners = np.sort(owners[owners >= 0])
        entries = truth.entries_of(owners)
        if len(entries):
            placed = _place_block(Truth(truth.user[entries], truth.item[entries]), block)
            above[entries], tied[entries], listed[entries] = placed.above, placed.tied, placed.listed
            length[owners] = placed.length
    return Placing(above, tied, listed, length)


def _place_block(truth: Truth, scores: Scores) -> Placing:
    first, length = runs(scores.user)
    users, width = scores.user[first], int(length.max(initial=0))
    cheap = len(truth) * width <= _COMPARISONS_PER_SORTED_ROW * len(scores.user)
    compact = len(users) * width <= 2 * len(scores.user)
    if width and cheap and compact:
        items, values = _matrix(scores.item, length, -1), _matrix(scores.score, length, np.nan)
        return _by_counting(truth, users, length, items, values)
    return _by_sorting(truth, scores)


def _matrix(column: NDArray[Any], length: Integers, filler: float) -> NDArray[Any]:
    """Make a row of each list. The filler is neither equal to nor greater than any real value."""
    width = int(length.max())
    if len(column) == len(length) * width:
        return column.reshape(-1, width)
    matrix = np.full((len(length), width), filler)
    matrix[np.arange(width) < length[:, None]] = column
    return matrix


def _by_counting(
    truth: Truth, users: Integers, length: Integers, items: Integers, scores: NDArray[Any]
) -> Placing:
    """Count ranks in lists of much the same length, which are the rows of a matrix."""
    width = items.shape[1]
    list_of_user = find(users, truth.users)
    list_of_entry = list_of_user[truth.owner]
    above, tied = np.empty(len(truth), dtype=np.int64), np.empty(len(truth), dtype=np.int64)
    listed = list_of_entry >= 0
    for block in chunks(len(truth), _BLOCK_CELLS // width):
        rows = list_of_entry[block]
        match = items.take(rows, axis=0) == truth.item[block, None]
        cell = np.arange(len(rows)), match.argmax(axis=1)
        listed[block] &= match[cell]
        rivals = scores.take(rows, axis=0)
        own = rivals[cell][:, None]
        above[block], tied[block] = _count(rivals > own), _count(rivals == own)
    return Placing(above, tied, listed, np.where(list_of_user >= 0, length[list_of_user], 0))


def _count(flags: Flags) -> Integers:
    # Adding bytes to bytes is several times faster than a sum that widens each one.
    if flags.shape[1] <= np.iinfo(np.uint8).max:
        return np.einsum("ij->i", flags.view(np.uint8))
    return flags.sum(axis=1)


def _by_sorting(truth: Truth, scores: Scores) -> Placing:
    owner = truth.position_of(scores.user)
    judged = owner >= 0
    owner = owner[judged]
    length = np.bincount(owner, minlength=len(truth.users))
    lower, same = rank_within(owner, scores.score[judged])
    row = find(pack(owner, scores.item[judged]), pack(truth.owner, truth.item))
    listed = row >= 0
    row = row[listed]
    above, tied = np.zeros(len(truth), dtype=np.int64), np.ones(len(truth), dtype=np.int64)
    above[listed], tied[listed] = length[owner[row]] - lower[row] - same[row], same[row]
    return Placing(above, tied, listed, length)
