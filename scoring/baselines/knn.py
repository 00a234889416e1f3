"""Item neighbourhoods."""

from typing import TYPE_CHECKING

import numpy as np

from scoring.baselines.bias import Bias
from scoring.baselines.model import BLOCK_CELLS, Codes, Model, Values
from scoring.data.chunks import chunks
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
    from scipy.sparse import csr_array, vstack

    by_item = history.T.tocsr()
    n_items = by_item.shape[0]
    squares = by_item.multiply(by_item).sum(axis=1)
    norms = np.sqrt(squares + shrinkage * (squares.sum() / by_item.nnz or 1))
    place = max(n_items - neighbours, 0)
    parts = []
    for block in chunks(n_items, BLOCK_CELLS // n_items):
        progress("Finding neighbours", block.start / n_items)
        cosine = (by_item[block] @ history).toarray() / norms[block, None] / norms
        np.fill_diagonal(cosine[:, block], 0)
        least = np.partition(cosine, place, axis=1)[:, [place]]
        cosine[cosine < np.maximum(least, 0)] = 0
        parts.append(csr_array(cosine))
    return vstack(parts).T.tocsr()
