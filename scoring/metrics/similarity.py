"""Cosines between items, each item being a set of features: its raters or its genres."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scoring.data.arrays import Floats, Integers, divide, pack, places, run_starts, sums
from scoring.data.chunks import chunks, gather, in_parallel, tally
from scoring.data.pair_keys import search, sort_keys

PAIRS_AT_ONCE = 1 << 21
_MOST_KEPT_PAIRS = 1 << 24
_BLOCK_CELLS = 1 << 22
_WORDS_PER_BLOCK = 64  # of each item's bits, so that a block of all items stays in the processor's cache
_CELLS_PER_SORTED_VALUE = 32  # a block that is fuller than this is quicker to read as a dense array
_WORDS_PER_PRODUCT = 8  # counting the bits of this many words costs about one step of a sparse product


class Cosines:
    """Made from which item has which feature. Keep one for many submissions: it remembers its pairs."""

    def __init__(self, item: Integers, feature: Integers, items: int) -> None:
        self._item, self._feature = item, feature
        self._shape = items, int(feature.max(initial=0)) + 1
        self._words = -(-self._shape[1] // 64)
        self._pairs, self._values = np.zeros(0, np.int64), np.zeros(0)

    def sum_by_owner(self, owner: Integers, item: Integers, owners: int) -> Floats:
        """Add up the cosines of all pairs within each owner's list. An item of -1 has no feature."""
        cells = np.sort(pack(owner[item >= 0], item[item >= 0]))
        owner, item = cells >> 32, cells & 0xFFFFFFFF
        later = np.bincount(owner, minlength=owners)[owner] - 1 - places(owner)
        # By each pair's first item, so that one pair seldom comes in two stretches.
        cells = np.sort(pack(item, np.arange(len(item)))[later > 0]) & 0xFFFFFFFF
        cuts = np.flatnonzero(run_starts(later[cells].cumsum() // PAIRS_AT_ONCE))
        totals = np.zeros(owners)
        for some in np.split(cells, cuts[1:]) if len(cells) else ():
            left = some.repeat(later[some])
            keys, order = sort_keys(item[left] * self._shape[0] + item[left + 1 + places(left)])
            is_new = run_starts(keys)
            values = self._of_pairs(keys[is_new])[is_new.cumsum() - 1]
            totals += sums(owner[left if order is None else left[order]], values, owners)
        return totals

    def _of_pairs(self, pairs: Integers) -> Floats:
        """Return the cosines of distinct pairs in ascending order."""
        place = search(self._pairs, pairs)
        values = np.empty(len(pairs))
        values[place >= 0] = self._values[place[place >= 0]]
        if len(new := pairs[place < 0]):
            values[place < 0] = computed = self._compute(*np.divmod(new, self._shape[0]))
            if len(self._pairs) < _MOST_KEPT_PAIRS:
                at = np.searchsorted(self._pairs, new)
                self._pairs, self._values = (
                    np.insert(self._pairs, at, new),
                    np.insert(self._values, at, computed),
                )
        return values

    def _compute(self, first: Integers, second: Integers) -> Floats:
        # Long-tailed data suits a sparse product; dense data, such as the Netflix Prize's, suits bit sets.
        steps = self._steps[first[run_starts(first)]].sum()
        by_bits = self._bits_fit and len(first) * self._words < _WORDS_PER_PRODUCT * steps
        shared = self._by_bits(first, second) if by_bits else self._by_product(first, second)
        return divide(shared, np.sqrt(self._sizes[first] * self._sizes[second]))

    def _by_bits(self, first: Integers, second: Integers) -> Floats:
        """Count shared features by intersecting bit sets."""
        blocks, shared = self._bits, np.zeros(len(first))

        def count(half: slice) -> None:
            for bits in blocks:
                for pairs in chunks(half.stop - half.start, (1 << 17) // bits.shape[1]):
                    both = bits.take(first[half][pairs], axis=0)
                    both &= bits.take(second[half][pairs], axis=0)
                    shared[half][pairs] += np.bitwise_count(both).sum(axis=1, dtype=np.uint16)

        in_parallel(count, chunks(len(first), max(len(first) // 4 + 1, 1 << 14)))
        return shared

    def _by_product(self, first: Integers, second: Integers) -> Floats:
        """Count shared features by multiplying blocks of rows. `first` is ascending."""
        rows, row = np.unique(first, return_inverse=True)
        shared = np.zeros(len(first))
        for some in chunks(len(rows), max(256, _BLOCK_CELLS // self._shape[0])):
            pairs = slice(*np.searchsorted(row, [some.start, some.stop]))
            block = self._matrix[rows[some]] @ self._transposed
            if block.shape[0] * block.shape[1] < _CELLS_PER_SORTED_VALUE * block.nnz:
                block = block.toarray()
            else:
                block.sort_indices()  # look-ups are then binary searches
            shared[pairs] = block[row[pairs] - some.start, second[pairs]]
        return shared

    @property
    def _bits_fit(self) -> bool:
        return 8 * self._shape[0] * self._words <= 16 * len(self._item) + (64 << 20)

    @cached_property
    def _bits(self) -> NDArray[np.uint64]:
        """Each item's features, by block, item and word."""
        words = min(self._words, _WORDS_PER_BLOCK)
        bits = np.zeros((-(-self._words // words), self._shape[0], words), np.uint64)
        for rows in chunks(len(self._item)):
            feature = self._feature[rows].astype(np.int64)
            block, word = np.divmod(feature >> 6, words)
            cell = (block * self._shape[0] + self._item[rows]) * words + word
            np.bitwise_or.at(bits.ravel(), cell, np.uint64(1) << (feature & 63).astype(np.uint64))
        return bits

    @cached_property
    def _matrix(self) -> Any:
        from scipy.sparse import csr_array

        marks = csr_array((np.ones(len(self._item), bool), (self._item, self._feature)), shape=self._shape)
        return marks.astype(np.int32)

    @cached_property
    def _transposed(self) -> Any:
        return self._matrix.T.tocsr()

    @cached_property
    def _sizes(self) -> Floats:
        if self._bits_fit:
            return np.sum(
                [np.bitwise_count(bits).sum(axis=1) for bits in self._bits], axis=0, dtype=np.float64
            )
        return np.diff(self._matrix.indptr).astype(np.float64)

    @cached_property
    def _steps(self) -> Floats:
        """What each item's row of the product costs."""
        sizes = tally(self._feature, self._shape[1]).astype(np.float32)
        return tally(self._item, self._shape[0], weights=gather(sizes, self._feature))
