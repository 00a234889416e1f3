"""Latent factors for ratings, by alternating least squares."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from scoring.baselines.bias import Bias
from scoring.baselines.least_squares import row_products, solve_rows
from scoring.baselines.model import Codes, Model, Training, Values
from scoring.data.chunks import chunks
from scoring.data.progress import Progress, part, silent

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_TRIAL_ROUNDS = 4
_VALIDATION_SHARE = 0.1
_STRENGTHS = tuple(2.0 ** (step / 2) for step in range(14))  # of regularisation: 1 to 90
_FIRST_TRIAL = 7
_OFFSET_STRENGTH = 3.0
_MOST_TRIAL_ROWS = 5_000_000


class Factors(Model):
    """r ≈ μ + b_u + b_i + p_u·q_i. `strength` is the regularisation that did best on the validation rows."""

    summary = "Latent factors, with the regularisation tuned on probe or on part of training"
    suits_rankings = False
    defaults = {"factors": 10, "rounds": 8, "regularisation": None}

    def _fit(self, progress: Progress) -> None:
        factors, rounds = self.settings["factors"], self.settings["rounds"]
        self.strength = self.settings["regularisation"] or self._choose_strength(part(progress, 0, 0.6))
        self._fitted = _Fit(self.data, factors, self.strength, rounds, self.seed, part(progress, 0.6, 1))

    def _choose_strength(self, progress: Progress) -> float:
        """Walk from a middling strength, up or else down, for as long as the validation error falls."""
        data = self.data
        if len(data) > _MOST_TRIAL_ROWS:  # whole users, whose rows are then as many as in the real fit
            tried = (np.random.default_rng(self.seed).random(data.n_users) < _MOST_TRIAL_ROWS / len(data))[
                data.user
            ]
            probe_rows = int(tried[len(data) - data.probe_rows :].sum())
            data = data.take(tried)
            users, user = np.unique(data.user, return_inverse=True)
            data = replace(data, user=user, n_users=len(users), probe_rows=probe_rows)
        if data.probe_rows:
            held = np.arange(len(data)) >= len(data) - data.probe_rows
        else:
            held = np.random.default_rng(self.seed).random(len(data)) < _VALIDATION_SHARE
        if held.all() or not held.any():
            return _STRENGTHS[_FIRST_TRIAL]
        inner, validation = data.take(~held), data.take(held)
        errors: dict[int, float] = {}

        def error(trial: int) -> float:
            if trial not in errors:
                progress("Choosing the regularisation", len(errors) / (len(errors) + 2))
                fit = _Fit(
                    inner, self.settings["factors"], _STRENGTHS[trial], _TRIAL_ROUNDS, self.seed, silent
                )
                misses = fit.pairs(validation.user, validation.item) - validation.rating
                errors[trial] = float(np.mean(misses**2))
            return errors[trial]

        best = _FIRST_TRIAL
        for step in (1, -1):
            while 0 <= best + step < len(_STRENGTHS) and error(best + step) < error(best):
                best += step
        return _STRENGTHS[best]

    def _pairs(self, user: Codes, item: Codes) -> Values:
        return self._fitted.pairs(user, item)

    def table(self, users: Codes) -> Values:
        return self._fitted.table(users)


class _Fit:
    """One factorisation. Ratings are standardised, so that a strength means the same on every scale."""

    def __init__(
        self, data: Training, factors: int, strength: float, rounds: int, seed: int, progress: Progress
    ) -> None:
        self._mean = data.rating.mean(dtype=np.float64)
        self._spread = data.rating.std(dtype=np.float64) or 1.0
        standard = np.empty(len(data), np.float32)
        for rows in chunks(len(data)):
            standard[rows] = (data.rating[rows] - self._mean) / self._spread
        by_user = data.matrix(standard)
        del standard
        by_item = by_user.T.tocsr()
        # Each row is an offset, then the factors.
        items: Values = np.random.default_rng(seed).normal(0, 0.3, (data.n_items, 1 + factors))
        items[:, 0] = Bias(data).item_scores() / self._spread
        for done in range(rounds):
            progress("Fitting factors", done / rounds)
            users = _solve(by_user, items, strength)
            items = _solve(by_item, users, strength)
        self._users, self._items = users, items

    def pairs(self, user: Codes, item: Codes) -> Values:
        users, items = self._users, self._items
        taste = row_products(users[:, 1:].copy(), user, items[:, 1:].copy(), item)
        return self._mean + self._spread * (users[user, 0] + items[item, 0] + taste)

    def table(self, user: Codes) -> Values:
        users, items = self._users[user], self._items
        return self._mean + self._spread * (users[:, :1] + items[:, 0] + users[:, 1:] @ items[:, 1:].T)


def _solve(ratings: "csr_array", fixed: Values, strength: float) -> Values:
    """Solve a ridge regression for each row of `ratings`."""
    design = fixed.copy()
    design[:, 0] = 1
    ridge = np.diag([_OFFSET_STRENGTH] + [strength] * (fixed.shape[1] - 1))
    return solve_rows(ratings, design, lambda _: ridge, offsets=fixed[:, 0].copy())
