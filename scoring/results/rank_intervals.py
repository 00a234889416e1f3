"""The ranks that each entry could truly hold, with 95% confidence for all entries at once.

The method is that of Mogstad, Romano, Shaikh and Wilhelm, "Inference for Ranks": every pair's difference is tested
against one threshold, which is lowered step by step as pairs are settled.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from scoring.data.arrays import Flags, Floats, Integers
from scoring.metrics import UserTotals
from scoring.results.intervals import CONFIDENCE, ROUNDING, TAILS, resample

# Stepping down takes entries² × rounds. Beyond this many, Bonferroni's threshold stands in, which is a little higher.
MOST_STEPPED = 500


@dataclass(frozen=True)
class Placed:
    """A score with its 95% interval, and the best and the worst rank that cannot be ruled out."""

    score: float
    low: float
    high: float
    rank_low: int
    rank_high: int


def place(
    totals: Sequence[UserTotals], higher_is_better: bool, *, seed: str, rounds: int = 1000
) -> list[Placed]:
    """Compare entries on the same users, and return them in the order given."""
    resampled = resample(totals, seed, rounds)
    if not resampled.size:
        return [Placed(math.nan, math.nan, math.nan, 1, len(totals))] * len(totals)
    scores, sign = np.array([entry.score() for entry in totals]), 1 if higher_is_better else -1
    best, worst = rank_bounds(sign * scores, sign * resampled)
    if np.count_nonzero(totals[0].weight) < 2:  # every resample is the same, which is no evidence
        best[:], worst[:] = 1, len(totals)
    low, high = np.quantile(resampled, TAILS, axis=1)
    return list(map(Placed, *(column.tolist() for column in (scores, low, high, best, worst))))


def rank_bounds(scores: Floats, resampled: Floats) -> tuple[Integers, Integers]:
    """Return each entry's best and worst rank. Higher scores are better, and `resampled` has a column a round."""
    count, noise = len(scores), resampled - scores[:, None]
    noise -= noise.mean(axis=0)  # what all entries share cancels in each difference, and would cost digits
    tiny = ROUNDING * np.abs(scores).max() or ROUNDING
    precision = 1 / np.maximum(_errors_of_differences(noise), tiny)
    leads = np.subtract.outer(scores, scores)
    leads[np.abs(leads) <= tiny] = 0
    leads *= precision
    if count > MOST_STEPPED:
        beats = leads > -NormalDist().inv_cdf((1 - CONFIDENCE) / (count * (count - 1)))
    else:
        beats = _step_down(leads, noise, precision)
    return 1 + beats.sum(axis=0), count - beats.sum(axis=1)


def _errors_of_differences(noise: Floats) -> Floats:
    """Return the standard error of each entry's difference from each other."""
    centred = noise - noise.mean(axis=1, keepdims=True)
    variances = centred @ centred.T / centred.shape[1]
    own = variances.diagonal().copy()
    variances *= -2
    variances += own
    variances += own[:, None]
    return np.sqrt(variances.clip(min=0, out=variances), out=variances)


def _step_down(leads: Floats, noise: Floats, precision: Floats) -> Flags:
    """Mark where a row's entry is shown to beat a column's. `leads` are in standard errors."""
    beats = np.zeros(leads.shape, bool)
    # For each entry and round, the largest lead that chance gives it over those that it is not yet shown to beat.
    by_chance, changed = np.empty(noise.shape), np.arange(len(leads))
    while len(changed):
        for row in changed:
            rivals = ~beats[row]
            gaps = noise[row] - noise[rivals]
            gaps *= precision[row, rivals, None]
            by_chance[row] = gaps.max(axis=0)
        shown = ~beats & (leads > np.quantile(by_chance.max(axis=0), CONFIDENCE))
        beats |= shown
        changed = np.flatnonzero(shown.any(axis=1))
    return beats
