"""Cosines between chosen pairs of items, each item being a set of features: its raters or its genres."""

from typing import Any

import numpy as np

from scoring.data.arrays import Floats, Integers, divide, pack
from scoring.data.chunks import chunks

_BLOCK_CELLS = 1 << 22
_BITS_PER_BLOCK = 1 << 12
_CELLS_PER_SORTED_VALUE = 32  # a block that is fuller than this is quicker to read as a dense array
_WORDS_PER_PRODUCT = 8  # counting the bits of this many words costs about one step of a sparse product


def cosines(item: Integers, feature: Integers, left: Integers, right: Integers) -> Floats:
    """Return the cosine of each pair (left, right), given which item has which feature; 0 with none."""
    from scipy import sparse

    if not len(item) or not len(left):
        return np.zeros(len(left))
    pairs, pair_of = np.unique(pack(np.minimum(left, right), np.maximum(left, right)), return_inverse=True)
    first, second = pairs >> 32, pairs & 0xFFFFFFFF
    shape = int(max(item.max(), second.max())) + 1, int(feature.max()) + 1
    matrix = sparse.csr_array((np.ones(len(item), dtype=bool), (item, feature)), shape=shape)
    # Long-tailed data suits a sparse product; dense data, such as the Netflix Prize's, suits bit sets.
    products = np.square(np.bincount(feature), dtype=np.float64).sum()
    words = (len(pairs) + shape[0]) * shape[1] / 64
    count_shared = _by_bits if words < _WORDS_PER_PRODUCT * products else _by_product
    sizes = np.diff(matrix.indptr).astype(np.float64)
    return divide(count_shared(matrix, first, second), np.sqrt(sizes[first] * sizes[second]))[pair_of]


def _by_product(matrix: Any, first: Integers, second: Integers) -> Floats:
    """Count shared features by multiplying blocks of rows. `first` is ascending."""
    matrix = matrix.astype(np.int32)
    transposed = matrix.T.tocsr()
    shared = np.zeros(len(first))
    step = max(256, _BLOCK_CELLS // matrix.shape[0])
    for start in range(0, matrix.shape[0], step):
        pairs = slice(*np.searchsorted(first, [start, start + step]))
        if pairs.stop > pairs.start:
            block = matrix[start : start + step] @ transposed
            if block.shape[0] * block.shape[1] < _CELLS_PER_SORTED_VALUE * block.nnz:
                block = block.toarray()
            else:
                block.sort_indices()  # look-ups are then binary searches
            shared[pairs] = block[first[pairs] - start, second[pairs]]
    return shared


def _by_bits(matrix: Any, first: Integers, second: Integers) -> Floats:
    """Count shared features by intersecting bit sets, a block of features at a time."""
    matrix = matrix.tocsc()
    shared = np.zeros(len(first))
    for start in range(0, matrix.shape[1], _BITS_PER_BLOCK):
        block = matrix[:, start : start + _BITS_PER_BLOCK].tocoo()
        bits = np.zeros((matrix.shape[0], -(-block.shape[1] // 64)), dtype=np.uint64)
        np.add.at(bits, (block.row, block.col >> 6), np.uint64(1) << (block.col & 63).astype(np.uint64))
        for pairs in chunks(len(first), times=1 / bits.shape[1]):
            shared[pairs] += np.bitwise_count(bits[first[pairs]] & bits[second[pairs]]).sum(axis=1)
    return shared
