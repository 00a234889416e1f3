"""Item neighbourhoods."""

from typing import TYPE_CHECKING

import numpy as np

from scoring.baselines.bias import Bias
from scoring.baselines.model import BLOCK_CELLS, Codes, Model, Values
from scoring.data.arrays import run_starts
from scoring.data.chunks import chunks, in_parallel
from scoring.data.progress import Progress

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_DOUBT = 0.2  # the weight that the offsets keep against the neighbours


class Neighbours(Model):
    """Items are alike by the shrunk cosine of their columns.

    A rating is the offsets plus a weighted mean of what they got wrong on the user's nearest items. A ranking
    score is the item's summed similarity to all that the user has had.
    """

    summary = "The user's history with the most similar items"
    # The shrinkage is how many users without an opinion are added to each similarity.
    defaults = {"neighbours": 200, "shrinkage": 20.0}

    def _fit(self, progress: Progress) -> None:
        data = self.data
        self._seen = self._history = data.matrix(np.ones(len(data), dtype=np.float32))
        if not data.ranking:
            self._bias = Bias(data)
            errors = data.rating - self._bias.estimate(data.user, data.item)
            self._history = data.matrix(errors.astype(np.float32))
        self._similarity = _nearest(self._history, progress, **self.settings)

    def table(self, users: Codes) -> Values:
        scores = (self._history[users] @ self._similarity).toarray()
        if self.data.ranking:
            return scores
        weights = (self._seen[users] @ self._similarity).toarray()
        return self._bias.estimate(users[:, None], np.arange(self.data.n_items)) + scores / (weights + _DOUBT)

    def _pairs(self, user: Codes, item: Codes) -> Values:
        users, place = np.unique(user, return_inverse=True)
        by_user = np.argsort(place)
        starts = np.concatenate([[0], np.cumsum(np.bincount(place))])
        scores = np.empty(len(user))
        for block in chunks(len(users), BLOCK_CELLS // self.data.n_items):
            rows = by_user[starts[block.start] : starts[block.stop]]
            scores[rows] = self.table(users[block])[place[rows] - block.start, item[rows]]
        return scores


def _nearest(history: "csr_array", progress: Progress, *, neighbours: int, shrinkage: float) -> "csr_array":
    """Return a table whose column i holds the positive similarities of the items nearest to i."""
    from scipy.sparse import vstack

    by_item = history.T.tocsr()
    n_items = by_item.shape[0]
    squares = by_item.multiply(by_item).sum(axis=1)
    norms = np.sqrt(squares + shrinkage * (squares.sum() / by_item.nnz or 1))

    def nearest(items: slice) -> "csr_array":
        cosine = by_item[items] @ history
        item = np.repeat(
            np.arange(items.start, items.stop, dtype=np.int32), lengths := np.diff(cosine.indptr)
        )
        cosine.data /= norms[items].repeat(lengths)
        cosine.data /= norms.take(cosine.indices)
        cosine.data[item == cosine.indices] = 0
        least = np.zeros(len(lengths), cosine.dtype)
        for row in np.flatnonzero(lengths > neighbours):
            others = cosine.data[cosine.indptr[row] : cosine.indptr[row + 1]]
            least[row] = max(np.partition(others, -neighbours)[-neighbours], 0)
        cosine.data[cosine.data < least.repeat(lengths)] = 0
        cosine.eliminate_zeros()
        return cosine.copy()  # which lets go of the room that the others took

    # An item meets at most all that its users have had.
    met = np.minimum((by_item != 0) @ np.diff(history.indptr).astype(np.int64), n_items).cumsum()
    cuts = [*np.flatnonzero(run_starts(met // (BLOCK_CELLS // 4))).tolist(), n_items]
    blocks, parts = list(map(slice, cuts, cuts[1:])), []
    for some in chunks(len(blocks), 16):
        progress("Finding neighbours", some.start / len(blocks))
        parts += in_parallel(nearest, blocks[some])
    return vstack(parts).T.tocsr()
