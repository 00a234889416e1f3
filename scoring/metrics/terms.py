"""Every metric is a weighted mean of terms. Its value, Ladder losses and bootstrap follow from that."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from scoring.data.arrays import Flags, Floats, Integers, sums

# Resampling this many random groups of users gives intervals within about 1% of the width that
# resampling users gives, and keeps an entry to 64 KiB however large the competition.
MAX_GROUPS = 4096


@dataclass(frozen=True, eq=False)
class UserTotals:
    """A score as Σ total / Σ weight, or its square root, with one total and one weight for each user."""

    total: Floats
    weight: Floats
    root: bool = False

    def score(self) -> float:
        mean = float(self.total.sum() / self.weight.sum())
        return math.sqrt(mean) if self.root else mean

    def influence(self) -> Floats:
        """Return how much the score would move if each user counted once more. These add up to 0."""
        weight = self.weight.sum()
        influence = (self.total - self.weight * self.total.sum() / weight) / weight
        return influence / (2 * self.score()) if self.root and self.total.any() else influence

    def pooled(self) -> "UserTotals":
        """Return the same score over at most `MAX_GROUPS` random groups of users, the same for every entry."""
        if len(self.total) <= MAX_GROUPS:
            return self
        group = _groups(len(self.total))
        return UserTotals(
            sums(group, self.total, MAX_GROUPS), sums(group, self.weight, MAX_GROUPS), self.root
        )


@lru_cache(maxsize=4)
def _groups(users: int) -> Integers:
    # RandomState, because NumPy promises never to change its stream.
    return np.random.RandomState(0).permutation(users) % MAX_GROUPS


@dataclass(frozen=True, eq=False)
class Terms:
    """What a metric averages: a term for each row, or for each user who qualifies."""

    values: Floats
    owner: Integers  # whose term each is, as a position in `Truth.users`
    weights: Floats | None = None
    root: bool = False  # the metric is the square root of the mean
    left_out: int = 0

    @classmethod
    def of_users(cls, values: Floats, qualifies: Flags) -> "Terms":
        """Make terms of one value for every user, keeping those who qualify."""
        owner = np.flatnonzero(qualifies)
        return cls(values[owner], owner, left_out=len(qualifies) - len(owner))

    @classmethod
    def of_influence(cls, value: float, influence: Floats, owner: Integers) -> "Terms":
        """Make terms for a figure that is no mean. They average to it and, to first order, vary as it does."""
        return cls(value + len(influence) * influence, owner)

    @classmethod
    def undefined(cls) -> "Terms":
        return cls(np.zeros(0), np.zeros(0, np.int64))

    def with_zeros(self, counted: Flags) -> "Terms":
        """Give a term of 0 to each of the marked users who has none. In a ratio of sums they weigh nothing."""
        if not self.left_out or self.weights is not None:
            return self
        added = np.setdiff1d(np.flatnonzero(counted), self.owner, assume_unique=True)
        values, owner = np.append(self.values, np.zeros(len(added))), np.append(self.owner, added)
        return replace(self, values=values, owner=owner, left_out=self.left_out - len(added))

    def value(self) -> float:
        """Return the metric, or NaN when there is nothing to average."""
        if not len(self.values) or (self.weights is not None and not self.weights.any()):
            return math.nan
        # Averaging around the first term makes the mean of equal terms exact: ten times 0.1 is not 1.
        first = self.values[0]
        mean = float(first + np.average(self.values - first, weights=self.weights))
        return math.sqrt(max(mean, 0.0)) if self.root else mean

    def evenly_weighted(self) -> Floats:
        """Return terms whose plain mean is the weighted mean of these."""
        if self.weights is None or not self.weights.any():
            return self.values
        return self.values * (self.weights / self.weights.mean())

    def by_user(self, users: int) -> UserTotals:
        """Add the terms up for each of `users` users."""
        if self.weights is None:
            weight = np.bincount(self.owner, minlength=users).astype(np.float64)
            return UserTotals(sums(self.owner, self.values, users), weight, self.root)
        total = sums(self.owner, self.values * self.weights, users)
        return UserTotals(total, sums(self.owner, self.weights, users), self.root)
