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

from scoring.data.arrays import Floats, Integers
from scoring.metrics import UserTotals
from scoring.results.rank_intervals import CONFIDENCE, ROUNDING, rank_bounds

TAILS = ((1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2)
_ENTRIES_PER_BLOCK = 256
_DRAWS_PER_BLOCK = 1 << 14  # few enough to be counted in the processor's cache


@dataclass(frozen=True)
class Uncertainty:
    """An entry's 95% interval, and how it stands against the others. The bounds are NaN without a score."""

    low: float
    high: float
    first_share: float  # of the resamples, among ranked entries; equal scores share a first place
    # The best and the worst rank that cannot be ruled out, among ranked entries; None for the others.
    rank_low: int | None = None
    rank_high: int | None = None

    @property
    def tied_with_winner(self) -> bool:
        """Whether it cannot be ruled out of first place."""
        return self.rank_low == 1


@dataclass(frozen=True)
class Placed:
    """A score with its 95% interval, and the best and the worst rank that cannot be ruled out."""

    score: float
    low: float
    high: float
    rank_low: int
    rank_high: int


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
    """Return the uncertainty of each entry of a final board, in its order."""
    if not totals:
        return []
    scores = resample(totals, seed, rounds)
    if not scores.size:
        return [Uncertainty(math.nan, math.nan, 0.0)] * len(totals)
    low, high = np.quantile(scores, TAILS, axis=1)
    found = [Uncertainty(*bounds, 0.0) for bounds in zip(low.tolist(), high.tolist(), strict=True)]
    contenders = range(len(totals)) if ranked is None else np.flatnonzero(ranked).tolist()
    if not contenders:
        return found
    rivals = scores[contenders]
    first = _gaps(rivals, rivals.max(axis=0) if higher_is_better else rivals.min(axis=0)) == 0
    shares = (first / first.sum(axis=0)).mean(axis=1)
    best, worst = _ranks([totals[at] for at in contenders], rivals, higher_is_better)
    for row, at in enumerate(contenders):
        # The board goes by rounded scores and then by time, and a team's own rank there is never ruled out.
        ranks = min(int(best[row]), row + 1), max(int(worst[row]), row + 1)
        found[at] = Uncertainty(found[at].low, found[at].high, float(shares[row]), *ranks)
    return found


def place(
    totals: Sequence[UserTotals], higher_is_better: bool, *, seed: str, rounds: int = 1000
) -> list[Placed]:
    """Compare entries on the same users, and return them in the order given."""
    resampled = resample(totals, seed, rounds)
    if not resampled.size:
        return [Placed(math.nan, math.nan, math.nan, 1, len(totals))] * len(totals)
    columns = (*np.quantile(resampled, TAILS, axis=1), *_ranks(totals, resampled, higher_is_better))
    return list(map(Placed, (entry.score() for entry in totals), *(column.tolist() for column in columns)))


def _ranks(
    totals: Sequence[UserTotals], resampled: Floats, higher_is_better: bool
) -> tuple[Integers, Integers]:
    if np.count_nonzero(totals[0].weight) < 2:  # every resample is the same, which is no evidence
        return np.ones(len(totals), np.int64), np.full(len(totals), len(totals))
    sign = 1 if higher_is_better else -1
    weight = totals[0].pooled().weight
    users = float(weight.sum() ** 2 / np.square(weight).sum())  # Kish's: a few heavy users are a small sample
    return rank_bounds(sign * np.array([entry.score() for entry in totals]), sign * resampled, users)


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
