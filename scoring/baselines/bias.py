"""The mean, plus an offset for the user and one for the item."""

import numpy as np

from scoring.baselines.model import BLOCK_CELLS, Codes, Model, Values
from scoring.data.chunks import chunks, tally
from scoring.data.progress import Progress

# The starter script is given these too, so that it predicts exactly what this model does.
ITEM_DAMPING = 3
USER_DAMPING = 3
ROUNDS = 5


class Bias(Model):
    """Minimises Σ(r − μ − b_u − b_i)² + λ_u Σb_u² + λ_i Σb_i² by solving for items and users in turn."""

    summary = "The mean, with regularised offsets for the user and the item"
    suits_rankings = False
    defaults = {"user_damping": float(USER_DAMPING), "item_damping": float(ITEM_DAMPING), "rounds": ROUNDS}

    def _fit(self, progress: Progress) -> None:
        data, settings = self.data, self.settings
        self._mean = data.rating.mean(dtype=np.float64)
        item_weight = tally(data.item, data.n_items) + settings["item_damping"]
        user_weight = tally(data.user, data.n_users) + settings["user_damping"]
        self._user = np.zeros(data.n_users)
        for done in range(settings["rounds"]):
            progress("Fitting offsets", done / settings["rounds"])
            self._item = self._unexplained(data.item, data.n_items, self._user, data.user) / item_weight
            self._user = self._unexplained(data.user, data.n_users, self._item, data.item) / user_weight

    def _unexplained(self, by: Codes, size: int, offsets: Values, others: Codes) -> Values:
        """Add up for each of `by` what the mean and the other side's offsets leave of its ratings."""
        total = np.zeros(size)
        for rows in chunks(len(by), BLOCK_CELLS // 4):
            left = self.data.rating[rows].astype(np.float64) - self._mean - offsets.take(others[rows])
            total += np.bincount(by[rows], weights=left, minlength=size)
        return total

    def _pairs(self, user: Codes, item: Codes) -> Values:
        return self.estimate(user, item)

    def estimate(self, user: Codes, item: Codes) -> Values:
        """Return the prediction before it is clipped to the scale, for models that build on this one."""
        return self._mean + self._user[user] + self._item[item]

    def item_scores(self) -> Values:
        return self._item
