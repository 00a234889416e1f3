"""The lists of an imported contest, which take four bytes an item and are gone through in blocks."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, starmap
from typing import NamedTuple, TypeVar

import numpy as np
import polars as pl
from numpy.lib.stride_tricks import sliding_window_view

from scoring.data.arrays import Flags, Floats, Integers, pack
from scoring.data.chunks import in_parallel
from scoring.metrics.case import Case
from scoring.metrics.placing import Placing
from scoring.metrics.unavailable import UnavailableError

BLOCK_ITEMS = 1 << 17  # so that the work on a block stays in the processor's cache
_SLOT_BITS = 20
_SLOTS = 1 << _SLOT_BITS
_Result = TypeVar("_Result")


def _slots(owner: Integers, item: Integers) -> Integers:
    """Hash pairs of a query and an item."""
    mixed = owner.astype(np.uint32) * np.uint32(0x85EBCA6B)
    mixed += item.astype(np.uint32)
    mixed *= np.uint32(0x9E3779B1)
    return (mixed >> (32 - _SLOT_BITS)).astype(np.intp)


class Block(NamedTuple):
    """Some whole lists."""

    queries: slice
    cells: slice  # of `OrderedLists.item`
    owner: Integers  # the query of each cell


@dataclass(frozen=True, eq=False)
class OrderedLists:
    """A list for each query, best first, one after another. A list may be empty, and may repeat an item."""

    lengths: Integers
    item: Integers  # as places in `ids`
    ids: pl.Series
    tied: Flags | None = None  # marks each item that has the same score as the one before it

    @cached_property
    def starts(self) -> Integers:
        """Where each list starts, and then where the last one ends."""
        return np.concatenate([[0], np.cumsum(self.lengths, dtype=np.int64)])

    def blocks(self) -> Iterator[Block]:
        return map(self._block, self._stretches())

    def for_each_block(self, work: Callable[[Block], _Result]) -> list[_Result]:
        """Return what `work` gives for each block, on every core."""
        return in_parallel(lambda queries: work(self._block(queries)), self._stretches())

    def _stretches(self) -> Iterator[slice]:
        cuts = np.searchsorted(self.starts, range(BLOCK_ITEMS, len(self.item), BLOCK_ITEMS))
        return starmap(slice, pairwise(np.unique([0, *cuts, len(self.lengths)]).tolist()))

    def _block(self, queries: slice) -> Block:
        owner = np.repeat(np.arange(queries.start, queries.stop, dtype=np.int32), self.lengths[queries])
        return Block(queries, slice(int(self.starts[queries.start]), int(self.starts[queries.stop])), owner)

    def count_repeats(self) -> tuple[int, int]:
        """Count the items that stand higher in their list too, and give the cell of the first."""

        def count_in(queries: slice) -> tuple[int, int]:
            count, first = 0, len(self.item)
            lengths, starts = self.lengths[queries], self.starts[queries]
            # Lists of one length are the rows of a matrix, and many short sorts are far quicker than one long one.
            for length in (np.flatnonzero(np.bincount(lengths)[2:]) + 2).tolist():
                chosen = starts[lengths == length]
                (lists := sliding_window_view(self.item, length)[chosen]).sort(axis=1)
                if (again := lists[:, 1:] == lists[:, :-1]).any():
                    count += int(np.count_nonzero(again))
                    start = int(chosen[again.argmax() // (length - 1)])
                    is_new = pl.Series(self.item[start : start + length]).is_first_distinct()
                    first = min(first, start + (~is_new).arg_true()[0])
            return count, first

        counts, firsts = zip((0, len(self.item)), *in_parallel(count_in, self._stretches()), strict=True)
        return sum(counts), min(firsts)

    def places(self, block: Block, cells: Integers) -> tuple[Integers, Integers | int]:
        """Return for some cells of a block how many items of their list are above, and how many tie."""
        start = self.starts[block.owner[cells]] - block.cells.start
        if self.tied is None:
            return cells - start, 1
        heads = np.append(np.flatnonzero(~self.tied[block.cells]), len(block.owner))
        tie = np.searchsorted(heads, cells, side="right")
        return heads[tie - 1] - start, heads[tie] - heads[tie - 1]


class NumberedLists(NamedTuple):
    """Lists, with the number that the truth and the context give to each of their ids."""

    lists: OrderedLists
    numbers: Integers


class OrdersCase(Case):
    """An order of each query's candidates. The truth is sorted by query and item, and its ratings are grades.

    A query with no right item has one entry, of grade 0 and for an item that no list holds.
    """

    scores: NumberedLists  # type: ignore[assignment]

    @cached_property
    def relevant(self) -> Flags:
        return (self.truth.values > 0) & (self.truth.values >= (self.settings.relevant or 0))

    @cached_property
    def grades(self) -> Floats:
        return self.truth.values * self.relevant

    @property
    def has_grades(self) -> bool:
        return bool((self.grades != self.relevant).any())

    @cached_property
    def placing(self) -> Placing:
        truth, (lists, numbers) = self.truth, self.scores
        above, tied = np.zeros(len(truth), np.int64), np.ones(len(truth), np.int64)
        listed = np.zeros(len(truth), bool)
        # The truth's items as the lists number them.
        as_listed = np.full(max(numbers.max(initial=0), truth.item.max()) + 1, -1, np.int32)
        as_listed[numbers] = np.arange(len(numbers))

        def place(block: Block) -> None:
            ends = np.array([block.queries.start, block.queries.stop], truth.user.dtype)
            first, last = np.searchsorted(truth.user, ends)
            user, right = truth.user[first:last], truth.item[first:last]
            item, marked = lists.item[block.cells], np.zeros(_SLOTS, bool)
            marked[_slots(user, as_listed[right])] = True
            # From the end, so that a repeated item is left with its first place.
            cells = np.flatnonzero(marked.take(_slots(block.owner, item)))[::-1]
            keys, wanted = pack(user, right), pack(block.owner[cells], numbers[item[cells]])
            entry = np.searchsorted(keys[:-1], wanted)
            hit = keys[entry] == wanted
            entry = first + entry[hit]
            above[entry], tied[entry] = lists.places(block, cells[hit])
            listed[entry] = True

        lists.for_each_block(place)
        return Placing(above, tied, listed, lists.lengths[truth.users].astype(np.int64))

    def _ordered(self, k: int | None) -> tuple[Integers, Integers]:
        owner, item = self._judged_items(k)
        return owner, self.scores.numbers[item]

    def listed_ids(self) -> tuple[Integers, pl.Series]:
        owner, item = self._judged_items(None)
        return owner, self.scores.lists.ids.gather(item)

    @cached_property
    def _is_judged(self) -> Flags:
        return np.bincount(self.truth.users, minlength=len(self.scores.lists.lengths)) > 0

    def _judged_items(self, k: int | None) -> tuple[Integers, Integers]:
        lists = self.scores.lists
        taken = (
            np.minimum(lists.lengths, lists.lengths if k is None else min(k, len(lists.item)))
            * self._is_judged
        )
        owner = np.repeat(np.arange(self.users, dtype=np.int32), taken[self.truth.users])
        stretches = np.stack([taken, lists.lengths - taken], axis=1).ravel()
        return owner, lists.item[np.repeat(np.tile([True, False], len(taken)), stretches)]


class OpenListsCase(OrdersCase):
    """Lists that may hold any id at all."""

    free_lists = True

    @cached_property
    def candidates(self) -> Integers:
        raise UnavailableError("needs a catalogue, and here any item may be listed", "Choose another metric")
