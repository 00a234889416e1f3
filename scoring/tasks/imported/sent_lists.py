"""A submission's lists, put in the order of the queries, while each item can still be traced to its line."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np
import polars as pl

from scoring.data.arrays import Flags, Floats, Integers, pack, run_starts
from scoring.data.chunks import chunks, gather, tally
from scoring.data.id_lookup import Codes
from scoring.data.pair_keys import sort_keys
from scoring.metrics.ordered_lists import BLOCK_ITEMS, Block, OrderedLists
from scoring.readers.named.columns import Coded
from scoring.tables.cells import Table


class SentLists:
    """Made from rows that each hold some items of one query's list.

    A query's rows follow each other by their `rank`, the lowest first, or else by their line.
    """

    def __init__(
        self, table: Table, queries: int, query: Codes, lengths: Integers, items: Coded, rank: Floats | None
    ) -> None:
        self.table, self._lengths = table, lengths
        of_queries = tally(query, queries, weights=lengths).astype(np.int32)  # before the items are copied
        self._order = _order_of_rows(query, rank)
        item = items.codes
        if self._order is not None:
            item = _gather_lists(item, lengths, self._order)
            self._lengths, rank = lengths[self._order], None if rank is None else rank[self._order]
        self._rank = None if rank is None else rank[self._lengths > 0]
        self.lists = OrderedLists(of_queries, item, items.ids)

    def rows(self, cells: Integers) -> Integers:
        """Return the table's row that each of some cells of the lists came from."""
        rows = np.searchsorted(self._ends, cells, side="right")
        return rows if self._order is None else self._order[rows]

    def cells_with(self, marked_ids: Flags) -> Integers:
        """Return the cells that hold any of some ids, in the order of the file."""
        cells = np.flatnonzero(gather(marked_ids, self.lists.item))
        return cells[np.argsort(self.rows(cells), kind="stable")]

    def rename(self, numbers: Codes, ids: pl.Series) -> None:
        """Give each of the lists' ids its place among other ids."""
        if not np.array_equal(numbers, np.arange(len(numbers))):
            for chunk in chunks(len(self.lists.item), BLOCK_ITEMS):
                self.lists.item[chunk] = numbers[self.lists.item[chunk]]
        self.lists = replace(self.lists, ids=ids)

    def keyed_blocks(self) -> Iterator[tuple[Block, Integers]]:
        """Yield each block with a key for each cell, which sorts as its query and its item do."""
        return ((block, pack(block.owner, self.lists.item[block.cells])) for block in self.lists.blocks())

    def finish(self, dropped: Callable[[Block], Flags] | None = None) -> OrderedLists:
        """Return the lists without some items, and with tied ones marked and in the order of their ids."""
        lists, rank = self.lists, self._rank
        if dropped:
            kept, lengths = np.ones(len(lists.item), bool), lists.lengths.copy()
            for block in lists.blocks():
                kept[block.cells] = ~(gone := dropped(block))
                np.subtract.at(lengths, block.owner[gone], 1)
            lists, rank = (
                OrderedLists(lengths, lists.item[kept], lists.ids),
                None if rank is None else rank[kept],
            )
        if rank is None:
            return lists
        tied = np.zeros(len(rank), bool)
        for block in lists.blocks():
            heads = run_starts(block.owner, rank[block.cells])
            if not heads.all():
                tied[block.cells] = ~heads
                lists.item[block.cells] = (
                    np.sort(pack(np.cumsum(heads), lists.item[block.cells])) & 0xFFFFFFFF
                )
        return replace(lists, tied=tied) if tied.any() else lists

    @cached_property
    def _ends(self) -> Integers:
        return np.cumsum(self._lengths, dtype=np.int64)


def _order_of_rows(query: Codes, rank: Floats | None) -> Integers | None:
    """Return the order of the rows by query, rank and line, or None if they are in it."""
    order = sort_keys(query.astype(np.int64))[1]
    if rank is None:
        return order
    query, rank = (query, rank) if order is None else (query[order], rank[order])
    if not ((rank[1:] < rank[:-1]) & (query[1:] == query[:-1])).any():
        return order
    order = np.arange(len(query)) if order is None else order
    # Whole queries at a time, so that each sort is short.
    cuts = np.unique([*np.searchsorted(query, query[::BLOCK_ITEMS]), len(query)]).tolist()
    for rows in map(slice, cuts, cuts[1:]):
        order[rows] = order[rows][np.lexsort((rank[rows], query[rows]))]
    return order


def _gather_lists(items: Codes, lengths: Integers, order: Integers) -> Codes:
    """Return the items of rows of some lengths, with the rows in another order."""
    if lengths[0] and (lengths == lengths[0]).all():
        return items.reshape(len(lengths), -1).take(order, axis=0).ravel()
    starts = np.cumsum(lengths, dtype=np.int64) - lengths
    gathered = OrderedLists(lengths[order], np.empty_like(items), pl.Series())
    for block in gathered.blocks():
        shift = starts[order[block.queries]] - gathered.starts[block.queries]
        cells = np.arange(block.cells.start, block.cells.stop)
        gathered.item[block.cells] = items[cells + np.repeat(shift, gathered.lengths[block.queries])]
    return np.asarray(gathered.item, np.int32)
