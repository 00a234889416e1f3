"""Models that know nothing of the user."""

import numpy as np

from scoring.baselines.model import Codes, Model, Values
from scoring.data.chunks import tally
from scoring.data.progress import Progress

# Beyond this, a random list is a stretch of one shuffled catalogue, since scoring every pair would take minutes.
_MOST_SCORED_ITEMS = 20_000


class Mean(Model):
    summary = "The mean of all ratings"
    suits_rankings = is_personal = False

    def _fit(self, progress: Progress) -> None:
        self._mean = self.data.rating.mean(dtype=np.float64)

    def _pairs(self, user: Codes, item: Codes) -> Values:
        return np.full(len(user), self._mean)

    def item_scores(self) -> Values:
        return np.zeros(self.data.n_items)


class Random(Model):
    summary = "Seeded noise"
    is_personal = False

    def _fit(self, progress: Progress) -> None:
        rng = np.random.default_rng(self.seed)
        self._user_bits = rng.integers(1 << 64, size=self.data.n_users, dtype=np.uint64)
        self._item_bits = rng.integers(1 << 64, size=self.data.n_items, dtype=np.uint64)

    def _pairs(self, user: Codes, item: Codes) -> Values:
        # A function of the pair, so that asking twice or in another order gives the same answer.
        share = (self._user_bits[user] | np.uint64(1)) * self._item_bits[item] / 2.0**64
        return share if self.data.ranking else self.data.onto_scale(share)

    def item_scores(self) -> Values | None:
        return self._item_bits / 2.0**64 if self.data.n_items > _MOST_SCORED_ITEMS else None

    def starts(self, users: Codes, items: int) -> Codes:
        return (self._user_bits[users] % np.uint64(items)).astype(np.int64)


class Popular(Model):
    summary = "How often an item occurs in training"
    suits_values = is_personal = False

    def _fit(self, progress: Progress) -> None:
        counts = tally(self.data.item, self.data.n_items).astype(np.float64)
        self._scores = counts if self.data.ranking else self.data.onto_scale(counts / counts.max())

    def _pairs(self, user: Codes, item: Codes) -> Values:
        return self._scores[item]

    def item_scores(self) -> Values:
        return self._scores
