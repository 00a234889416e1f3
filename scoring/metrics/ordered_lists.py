"""The lists of an imported contest, which take four bytes an item and are gone through in blocks."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from scoring.data.arrays import Flags, Floats, Integers, pack
from scoring.metrics.case import Case
from scoring.metrics.placing import Placing
from scoring.metrics.unavailable import UnavailableError

if TYPE_CHECKING:
    import polars as pl

BLOCK_ITEMS = 1 << 20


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
    ids: "pl.Series"
    tied: Flags | None = None  # marks each item that has the same score as the one before it

    @cached_property
    def starts(self) -> Integers:
        """Where each list starts, and then where the last one ends."""
        return np.concatenate([[0], np.cumsum(self.lengths, dtype=np.int64)])

    def blocks(self) -> Iterator[Block]:
        cuts = np.searchsorted(self.starts, range(BLOCK_ITEMS, len(self.item), BLOCK_ITEMS))
        for first, last in pairwise(np.unique([0, *cuts, len(self.lengths)]).tolist()):
            owner = np.repeat(np.arange(first, last), self.lengths[first:last])
            yield Block(slice(first, last), slice(int(self.starts[first]), int(self.starts[last])), owner)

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
        keys = pack(truth.user, truth.item)
        above, tied = np.zeros(len(truth), np.int64), np.ones(len(truth), np.int64)
        listed, could_hit = np.zeros(len(truth), bool), np.isin(numbers, truth.item, kind="table")
        for block in lists.blocks():
            item = lists.item[block.cells]
            # From the end, so that a repeated item is left with its first place.
            cells = np.flatnonzero(self._is_judged[block.owner] & could_hit[item])[::-1]
            if not len(cells):
                continue
            first, last = np.searchsorted(keys, [block.queries.start << 32, block.queries.stop << 32])
            wanted = pack(block.owner[cells], numbers[item[cells]])
            entry = first + np.searchsorted(keys[first : last - 1], wanted)
            hit = keys[entry] == wanted
            above[entry[hit]], tied[entry[hit]] = lists.places(block, cells[hit])
            listed[entry[hit]] = True
        return Placing(above, tied, listed, lists.lengths[truth.users].astype(np.int64))

    @cached_property
    def ordered_lists(self) -> tuple[Integers, Integers]:
        owner, item = self._judged_items()
        return owner, self.scores.numbers[item]

    def listed_ids(self) -> tuple[Integers, "pl.Series"]:
        owner, item = self._judged_items()
        return owner, self.scores.lists.ids.gather(item)

    @cached_property
    def _is_judged(self) -> Flags:
        return np.bincount(self.truth.users, minlength=len(self.scores.lists.lengths)) > 0

    def _judged_items(self) -> tuple[Integers, Integers]:
        lists = self.scores.lists
        owner = np.repeat(np.arange(self.users, dtype=np.int32), lists.lengths[self.truth.users])
        return owner, lists.item[np.repeat(self._is_judged, lists.lengths)]


class OpenListsCase(OrdersCase):
    """Lists that may hold any id at all."""

    free_lists = True

    @cached_property
    def candidates(self) -> Integers:
        raise UnavailableError("needs a catalogue, and here any item may be listed", "Choose another metric")
