"""Each user's best items among those that they have not had."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from scoring.baselines.model import BLOCK_CELLS, Codes, Model
from scoring.data.chunks import chunks

if TYPE_CHECKING:
    from scipy.sparse import csr_array


def top_lists(
    model: Model, users: Codes, catalogue: Codes, length: int, *, unseen_only: bool = True
) -> Iterator[tuple[Codes, Codes, Codes]]:
    """Yield user, item and rank (from 1), a block of users at a time. Ties follow the catalogue's order."""
    seen = model.data.matrix(np.full(len(model.data), unseen_only))
    seen.eliminate_zeros()
    length = min(length, len(catalogue))
    shared = model.item_scores()
    if shared is not None:
        catalogue = catalogue[np.argsort(-shared[catalogue], kind="stable")]
    width = model.data.n_items if shared is None else length + len(model.data) // model.data.n_users
    for block in chunks(len(users), BLOCK_CELLS // width):
        had = seen[users[block]][:, catalogue]
        if shared is None:
            places = _best_unseen(model.table(users[block])[:, catalogue], had, length)
        elif (starts := model.starts(users[block], len(catalogue))) is None:
            places = _first_unseen(had, length)
        else:
            places = _next_unseen(had, length, starts)
        row, column = np.nonzero(places < len(catalogue))
        yield users[block][row], catalogue[places[row, column]], column + 1


def _best_unseen(scores: np.ndarray, had: "csr_array", length: int) -> Codes:
    """Return the columns of each row's best scores, in order; past the last column where too few are unseen."""
    scores[had.nonzero()] = -np.inf
    least = np.partition(scores, -length, axis=1)[:, [-length]]
    above, level = scores > least, scores == least
    room = length - above.sum(axis=1, keepdims=True)
    places = np.nonzero(above | (level & (level.cumsum(axis=1) <= room)))[1].reshape(-1, length)
    order = np.argsort(-np.take_along_axis(scores, places, axis=1), axis=1, kind="stable")
    places = np.take_along_axis(places, order, axis=1)
    return np.where(np.take_along_axis(scores, places, axis=1) > -np.inf, places, scores.shape[1])


def _next_unseen(had: "csr_array", length: int, starts: Codes) -> Codes:
    """Return each row's first empty columns from its own start, going round."""
    columns = had.shape[1]
    had.indices[:] = (had.indices - np.repeat(starts, np.diff(had.indptr))) % columns
    had.has_sorted_indices = False
    places = _first_unseen(had, length)
    return np.where(places < columns, (places + starts[:, None]) % columns, columns)


def _first_unseen(had: "csr_array", length: int) -> Codes:
    """Return each row's first empty columns, without a table of users by items.

    A row's kth full column s has s − k empty ones before it, and so moves all later ones along by one.
    """
    had.sort_indices()
    users = had.shape[0]
    row = np.repeat(np.arange(users), np.diff(had.indptr))
    empty_before = had.indices - (np.arange(had.nnz) - had.indptr[row])
    matters = empty_before < length
    moves = np.bincount(row[matters] * length + empty_before[matters], minlength=users * length)
    return np.arange(length) + moves.reshape(users, length).cumsum(axis=1)
