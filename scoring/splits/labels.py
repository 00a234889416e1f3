"""The set that each entry belongs to, and the two ways in which protocols choose entries."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scoring.data.arrays import Integers, places
from scoring.data.chunks import chunks, in_parallel
from scoring.splits.draws import Draws
from scoring.splits.entries import Entries, Rows
from scoring.splits.ordering import sort_order

Labels = NDArray[np.int8]

# The two public sets come first, so that `labels <= PROBE` marks them.
TRAINING, PROBE, QUALIFYING, SET_ASIDE = range(4)
# Held out, and not yet divided into probe and qualifying.
HELD_OUT = 4
# A public event that a later one of the same kind, user and item stands for.
REPEATED = 5
# A hidden event of a user who is not asked. No report counts these.
UNASKED = 6
# The sets that can be predicted, by name.
ASKED_SETS = {"probe": PROBE, "qualifying": QUALIFYING}


def all_training(entries: Entries) -> Labels:
    """Label every entry as training, which is where every protocol starts."""
    return np.full(len(entries), TRAINING, np.int8)


def share_of(rows: int, share: float) -> int:
    """Return a share of some rows, rounded half up."""
    return int(rows * share + 0.5)


def deal(
    among: NDArray[np.bool_], cuts: Sequence[int], draw: Callable[[Rows], NDArray[Any]]
) -> NDArray[np.int16]:
    """Line the marked rows up by their draws, cut the line after the given numbers of rows, and number the pieces.

    Unmarked rows get −1. Each draw is made twice, to find the cuts and to compare with them:
    keeping them would double the memory.
    """
    bounds = _draws_at(among, cuts, draw)
    pieces = np.full(len(among), -1, np.int16)
    for chunk in chunks(len(among)):
        rows = chunk.start + np.flatnonzero(among[chunk])
        pieces[rows] = np.searchsorted(bounds, draw(rows), side="right")
    return pieces


def pick(among: NDArray[np.bool_], count: int, draw: Callable[[Rows], NDArray[Any]]) -> NDArray[np.bool_]:
    """Choose the `count` marked rows with the least draws."""
    return deal(among, [count], draw) == 0


def _draws_at(
    among: NDArray[np.bool_], cuts: Sequence[int], draw: Callable[[Rows], NDArray[Any]]
) -> NDArray[Any]:
    line = np.empty(np.count_nonzero(among), draw(slice(0, 0)).dtype)
    filled = 0
    for chunk in chunks(len(among)):
        draws = draw(chunk.start + np.flatnonzero(among[chunk]))
        line[filled : filled + len(draws)] = draws
        filled += len(draws)
    line.sort()
    return line[[cut for cut in cuts if cut < len(line)]]


def places_in_history(
    entries: Entries, rows: Rows, draw: Callable[[Rows], Draws], time: Integers | None
) -> NDArray[np.int64]:
    """Return each row's place among the given rows of its user: by time if given, and then by its draw."""
    user = entries.user[rows]
    ties = (draw(rows) >> np.uint64(32)).astype(np.uint32)
    order = sort_order(user, ties) if time is None else sort_order(user, time[rows], ties)
    found = np.empty(len(user), np.int64)
    found[order] = places(user)
    return found


def hold_out_last(entries: Entries, counts: NDArray[np.int64], time: Integers | None) -> Labels:
    """Hold out `counts[u]` entries of each user u: the latest, or without times random ones."""
    labels = all_training(entries)
    draw = entries.pair_draws("hold-out")
    first_held = np.diff(entries.starts) - counts

    def mark(block: slice) -> None:
        held = places_in_history(entries, block, draw, time) >= first_held.take(entries.user[block])
        labels[block][held] = HELD_OUT

    in_parallel(mark, entries.blocks())
    return labels
