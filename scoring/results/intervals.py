"""How far scores can be trusted: a seeded bootstrap over users, paired across entries.

Users are resampled, not rows, because one user's errors go together. Every entry is scored on the same
resamples, so what entries have in common cancels from their differences.
"""

import hashlib
import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from scoring.data.arrays import Floats
from scoring.metrics import UserTotals

CONFIDENCE = 0.95
TAILS = ((1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2)
_ENTRIES_PER_BLOCK = 256
_DRAWS_PER_BLOCK = 1 << 14  # few enough to be counted in the processor's cache
ROUNDING = 1e-12  # scores this close, relative to their size, differ only by the order of their sums


@dataclass(frozen=True)
class Uncertainty:
    """An entry's 95% interval, and how it stands against the others. The bounds are NaN without a score."""

    low: float
    high: float
    first_share: float  # of the resamples, among ranked entries; equal scores share a first place
    tied_with_winner: bool  # the paired 95% interval of its difference from the winner holds 0


@dataclass(frozen=True)
class Comparison:
    """A paired test of two entries. The difference and its 95% interval are a − b, in the metric's units."""

    a: float
    b: float
    difference: float
    low: float
    high: float
    p_value: float  # two-sided
    better: str | None  # "a" or "b", or None when the interval holds 0

    @property
    def significant(self) -> bool:
        return self.better is not None


def bootstrap(
    totals: Sequence[UserTotals],
    higher_is_better: bool,
    *,
    seed: str,
    ranked: Sequence[bool] | None = None,
    rounds: int = 1000,
) -> list[Uncertainty]:
    """Return the uncertainty of each entry of a final board, in its order. The first ranked one is the winner."""
    if not totals:
        return []
    scores = resample(totals, seed, rounds)
    if not scores.size:
        return [Uncertainty(math.nan, math.nan, 0.0, False)] * len(totals)
    low, high = np.quantile(scores, TAILS, axis=1)
    shares, tied = np.zeros(len(totals)), np.zeros(len(totals), dtype=bool)
    contenders = np.arange(len(totals)) if ranked is None else np.flatnonzero(ranked)
    if len(contenders):
        rivals = scores[contenders]
        best = rivals.max(axis=0) if higher_is_better else rivals.min(axis=0)
        first = _gaps(rivals, best) == 0
        shares[contenders] = (first / first.sum(axis=0)).mean(axis=1)
        below, above = np.quantile(_gaps(scores, rivals[0]), TAILS, axis=1)
        tied = (below <= 0) & (above >= 0)
    return list(map(Uncertainty, low.tolist(), high.tolist(), shares.tolist(), tied.tolist()))


def compare(
    a: UserTotals, b: UserTotals, higher_is_better: bool, *, seed: str, rounds: int = 2000
) -> Comparison:
    """Test whether two entries on the same users differ by more than the choice of users would explain."""
    scores = resample([a, b], seed, rounds)
    if not scores.size:
        return Comparison(math.nan, math.nan, math.nan, math.nan, math.nan, 1.0, None)
    gaps = _gaps(scores[0], scores[1])
    low, high = np.quantile(gaps, TAILS).tolist()
    against = int(min((gaps <= 0).sum(), (gaps >= 0).sum()))
    better = None
    if not low <= 0 <= high:
        better = "a" if (low > 0) == higher_is_better else "b"
    p_value = min(1.0, 2 * (against + 1) / (len(gaps) + 1))
    return Comparison(a.score(), b.score(), a.score() - b.score(), low, high, p_value, better)


def resolution(a: UserTotals, b: UserTotals, *, size_ratio: float) -> float:
    """Return the smallest difference that is significant on a set `size_ratio` times as large as this one.

    It holds for entries that differ, user by user, about as much as `a` and `b` do. NaN with under two users.
    """
    users = np.count_nonzero(a.weight)
    if users < 2 or size_ratio <= 0:
        return math.nan
    variance = np.square(a.influence() - b.influence()).sum() * users / (users - 1)
    return NormalDist().inv_cdf(TAILS[1]) * math.sqrt(variance / size_ratio)


def _gaps(scores: Floats, other: Floats) -> Floats:
    gaps = scores - other
    return np.where(np.abs(gaps) <= ROUNDING * np.abs(other), 0.0, gaps)


def resample(totals: Sequence[UserTotals], seed: str, rounds: int) -> Floats:
    """Score each entry (a row) in each round (a column). There are no columns if no user qualifies."""
    # Only the truth sets the weights, so they are the same for every entry.
    weight = totals[0].pooled().weight
    counted = weight > 0
    users = int(counted.sum())
    if not users:
        return np.zeros((len(totals), 0))
    draws = _draw(users, seed, rounds)
    scores = np.empty((len(totals), rounds))
    for start in range(0, len(totals), _ENTRIES_PER_BLOCK):
        block = [entry.pooled() for entry in totals[start : start + _ENTRIES_PER_BLOCK]]
        if any(e.weight.shape != weight.shape or not np.allclose(e.weight, weight) for e in block):
            raise ValueError("entries can be compared only on the same users and the same metric")
        scores[start : start + len(block)] = _sums(np.stack([entry.total[counted] for entry in block]), draws)
    scores /= _sums(weight[None, counted], draws)
    return np.sqrt(scores) if totals[0].root else scores


def _draw(users: int, seed: str, rounds: int) -> Floats:
    """Count how often each round (a row) draws each user."""
    # Raw bits, because NumPy promises never to change them, which it does not for Generator's methods.
    source = np.random.PCG64(int.from_bytes(hashlib.sha256(seed.encode()).digest()))
    draws = np.empty((rounds, users))
    step = max(1, _DRAWS_PER_BLOCK // users)
    for start in range(0, rounds, step):
        block = draws[start : start + step]
        drawn = ((source.random_raw(block.shape) >> 32) * users >> 32).view(np.int64)
        drawn += users * np.arange(len(block))[:, None]
        block[:] = np.bincount(drawn.ravel(), minlength=block.size).reshape(block.shape)
    return draws


def _sums(values: Floats, draws: Floats) -> Floats:
    # For a few rows, waking the threads of BLAS on a busy machine takes far longer than the sums do.
    if len(values) <= 8:
        return np.einsum("eu,ru->er", values, draws)
    return values @ draws.T
