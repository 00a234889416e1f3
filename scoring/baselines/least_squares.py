"""One half of a round of alternating least squares: a small regression for each user, or for each item."""

from collections.abc import Callable
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from scoring.baselines.model import BLOCK_CELLS, Codes, Values
from scoring.data.chunks import chunks, in_parallel

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_MOST_TABLE_CELLS = 1 << 26


def row_products(left: Values, left_rows: Codes, right: Values, right_rows: Codes) -> Values:
    """Return the dot product of each pair of rows, in blocks that fit the processor's cache."""
    products = np.empty(len(left_rows), dtype=left.dtype)
    for rows in chunks(len(products), 4096):
        ours, theirs = left.take(left_rows[rows], axis=0), right.take(right_rows[rows], axis=0)
        products[rows] = np.einsum("ij,ij->i", ours, theirs)
    return products


def solve_rows(
    entries: "csr_array", design: Values, penalty: Callable[[Codes], Values], offsets: Values | None = None
) -> Values:
    """Regress each row's entries, less their columns' offsets, on those columns' rows of the design.

    `penalty` gives what is added to the normal matrices of rows with so many entries.
    """
    width = design.shape[1]
    left, right = np.triu_indices(width)
    both_ways = np.empty((width, width), np.intp)
    both_ways[left, right] = both_ways[right, left] = np.arange(len(left))
    # With a table of every outer product, one sparse product gives many normal matrices. It grows with width².
    fits = width <= 32 and len(design) * len(left) <= _MOST_TABLE_CELLS
    outer = np.ascontiguousarray(design[:, left] * design[:, right]) if fits else None
    solved = np.empty((entries.shape[0], width), design.dtype)

    def solve(rows: slice) -> None:
        block = entries[rows].astype(design.dtype, copy=False)
        if offsets is not None:
            block.data = block.data - offsets[block.indices]
        targets = block @ design
        if outer is None:
            rated = (design[block.indices[start:end]] for start, end in pairwise(block.indptr))
            grams = np.array([own.T @ own for own in rated])
        else:
            block.data = np.ones_like(block.data)
            grams = (block @ outer).take(both_ways, axis=1)
        grams += penalty(np.diff(block.indptr))
        solved[rows] = np.linalg.solve(grams, targets[:, :, None])[:, :, 0]

    cost = entries.indptr + np.arange(len(solved) + 1, dtype=np.int64) * width**2
    cuts = np.unique([*np.searchsorted(cost, range(0, cost[-1], BLOCK_CELLS // 4)), len(solved)]).tolist()
    in_parallel(solve, map(slice, cuts, cuts[1:]))
    return solved
