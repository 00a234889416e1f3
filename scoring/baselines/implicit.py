"""Latent factors for ranking, by alternating least squares on all pairs (Hu, Koren and Volinsky)."""

from typing import TYPE_CHECKING

import numpy as np

from scoring.baselines.least_squares import row_products, solve_rows
from scoring.baselines.model import Codes, Model, Values
from scoring.data.progress import Progress

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class Implicit(Model):
    """p_u·q_i is drawn to 1 for each row, and with the weight `unseen` to 0 for every pair there is.

    Each vector's regularisation grows with the weight of its pairs, as Rendle and others advise.
    """

    summary = "Latent factors for ranking, which weigh a user's items against all the others"
    suits_values = False
    defaults = {"factors": 24, "rounds": 8, "unseen": 0.1, "regularisation": 0.01}

    def _fit(self, progress: Progress) -> None:
        data, rounds = self.data, self.settings["rounds"]
        by_user = data.matrix(np.ones(len(data), np.float32))
        by_user.data[:] = 1  # an event that is repeated counts once
        by_item = by_user.T.tocsr()
        rng = np.random.default_rng(self.seed)
        self._items: Values = 0.1 * rng.standard_normal((data.n_items, self.settings["factors"]), np.float32)
        for done in range(rounds):
            progress("Fitting factors", done / rounds)
            self._users = self._solve(by_user, self._items)
            self._items = self._solve(by_item, self._users)
        # A user without a row is taken for the average one.
        is_new = np.diff(by_user.indptr) == 0
        self._users[is_new] = self._users[~is_new].mean(axis=0)

    def _solve(self, entries: "csr_array", fixed: Values) -> Values:
        unseen, ridge = self.settings["unseen"], self.settings["regularisation"] * np.eye(fixed.shape[1])
        shared = (unseen * (fixed.T @ fixed + len(fixed) * ridge)).astype(np.float32)
        ridge = ridge.astype(np.float32)
        return solve_rows(
            entries, fixed, lambda rows: shared + rows[:, None, None].astype(np.float32) * ridge
        )

    def _pairs(self, user: Codes, item: Codes) -> Values:
        scores = row_products(self._users, user, self._items, item)
        return scores if self.data.ranking else self.data.onto_scale(scores)

    def table(self, users: Codes) -> Values:
        return self._users[users] @ self._items.T
