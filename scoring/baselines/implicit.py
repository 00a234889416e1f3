"""Latent factors for ranking, learned by telling a user's items from ones that they have not had."""

from dataclasses import dataclass

import numpy as np

from scoring.baselines.factors import row_products
from scoring.baselines.model import Codes, Model, Values
from scoring.data.chunks import tally
from scoring.data.progress import Progress
from scoring.splits.sampler import training_negatives


class Implicit(Model):
    """Logistic loss on b_i + p_u·q_i, with fresh negatives and one step of Adam in each epoch."""

    summary = "Latent factors for ranking, trained against fresh negatives in each epoch"
    suits_values = False
    defaults = {"factors": 24, "epochs": 20, "negatives": 4, "step": 0.1, "regularisation": 3.0}

    def _fit(self, progress: Progress) -> None:
        from scipy.sparse import coo_array
        from scipy.special import expit

        data, settings = self.data, self.settings
        rng = np.random.default_rng(self.seed)
        self._users = 0.1 * rng.standard_normal((data.n_users, settings["factors"]), dtype=np.float32)
        self._items = 0.1 * rng.standard_normal((data.n_items, settings["factors"]), dtype=np.float32)
        self._offsets = self._log_odds()
        optimisers = [_Adam(values, settings["step"]) for values in (self._users, self._items, self._offsets)]
        for epoch in range(settings["epochs"]):
            progress("Fitting factors", epoch / settings["epochs"])
            negatives = training_negatives(
                data.user, data.item, data.n_items, ratio=settings["negatives"], seed=self.seed, epoch=epoch
            )
            user, item = np.concatenate([data.user, negatives[0]]), np.concatenate([data.item, negatives[1]])
            errors = expit(self._logits(user, item))
            errors[: len(data)] -= 1
            table = coo_array((errors, (user, item)), shape=(data.n_users, data.n_items))
            gradients = (
                table @ self._items + settings["regularisation"] * self._users,
                table.T @ self._users + settings["regularisation"] * self._items,
                np.bincount(item, weights=errors, minlength=data.n_items).astype(np.float32),
            )
            for optimiser, gradient in zip(optimisers, gradients, strict=True):
                optimiser.step(gradient)
        # Users without a row were only ever pulled towards zero: let popularity speak for them.
        self._users[tally(data.user, data.n_users) == 0] = 0

    def _log_odds(self) -> Values:
        """Start where popularity alone would end: an item's positives against its share of the negatives."""
        data = self.data
        odds = (tally(data.item, data.n_items) + 0.5) / (
            self.settings["negatives"] * len(data) / data.n_items
        )
        return np.log(odds).astype(np.float32)

    def _logits(self, user: Codes, item: Codes) -> Values:
        return row_products(self._users, user, self._items, item) + self._offsets[item]

    def _pairs(self, user: Codes, item: Codes) -> Values:
        logits = self._logits(user, item)
        return logits if self.data.ranking else self.data.onto_scale((1 + np.tanh(logits / 2)) / 2)

    def table(self, users: Codes) -> Values:
        return self._users[users] @ self._items.T + self._offsets


@dataclass
class _Adam:
    """Kingma and Ba's optimiser, with short memories as there are few steps. Changes `values` in place."""

    values: Values
    step_size: float
    mean: Values | float = 0.0
    square: Values | float = 0.0
    steps: int = 0

    def step(self, gradient: Values) -> None:
        self.steps += 1
        self.mean = 0.5 * self.mean + 0.5 * gradient
        self.square = 0.9 * self.square + 0.1 * gradient**2
        size = np.sqrt(self.square / (1 - 0.9**self.steps)) + 1e-8
        self.values -= self.step_size / (1 - 0.5**self.steps) * self.mean / size
