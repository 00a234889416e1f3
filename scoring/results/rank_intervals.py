"""The ranks that each entry could truly hold, with 95% confidence for all entries at once.

The method is that of Mogstad, Romano, Shaikh and Wilhelm, "Inference for Ranks": every pair's difference is tested
against one threshold, which is lowered step by step as pairs are settled.
"""

from statistics import NormalDist

import numpy as np

from scoring.data.arrays import Flags, Floats, Integers
from scoring.data.chunks import chunks

CONFIDENCE = 0.95
ROUNDING = 1e-12  # scores this close, relative to their size, differ only by the order of their sums
# Stepping down takes entries² × rounds. Beyond this many, Bonferroni's threshold stands in, which is a little higher.
MOST_STEPPED = 500


def rank_bounds(scores: Floats, resampled: Floats, users: float) -> tuple[Integers, Integers]:
    """Return each entry's best and worst rank.

    Higher scores are better, and `resampled` has a column a round. `users` is the effective size of the sample.
    """
    count, noise = len(scores), resampled - scores[:, None]
    noise -= noise.mean(axis=0)  # what all entries share cancels in each difference, and would cost digits
    centred = (noise - noise.mean(axis=1, keepdims=True)) / np.sqrt(noise.shape[1])
    variance, tiny = np.square(centred).sum(axis=1), ROUNDING * np.abs(scores).max() or ROUNDING
    best, worst = np.ones(count, np.int64), np.full(count, count)
    for rows in chunks(count, MOST_STEPPED):
        errors = np.sqrt((variance[rows, None] + variance - 2 * centred[rows] @ centred.T).clip(min=0))
        precision, leads = 1 / np.maximum(errors, tiny), np.subtract.outer(scores[rows], scores)
        leads[np.abs(leads) <= tiny] = 0
        leads *= precision
        if count > MOST_STEPPED:
            bonferroni = -NormalDist().inv_cdf((1 - CONFIDENCE) / (count * (count - 1)))
            beats = leads > _widened(bonferroni, users)
        else:
            beats = _step_down(leads, np.ascontiguousarray(noise.T), precision, users)
        best += beats.sum(axis=0)
        worst[rows] -= beats.sum(axis=1)
    return best, worst


def _widened(threshold: float, users: float) -> float:
    """Return Student's threshold for a normal one, since each standard error is itself an estimate."""
    from scipy.special import ndtr, stdtrit  # slow to import

    return -float(stdtrit(max(users - 1, 1), ndtr(-threshold)))


def _step_down(leads: Floats, noise: Floats, precision: Floats, users: float) -> Flags:
    """Mark where a row's entry is shown to beat a column's. `leads` are in standard errors, and a round is a row."""
    beats = np.zeros(leads.shape, bool)
    unsettled = precision * (1 - np.eye(len(leads)))
    # For each round, at least the largest lead that chance gives in a pair that is not yet settled.
    by_chance = np.full(len(noise), np.inf)
    deciding = len(noise) - int(CONFIDENCE * (len(noise) - 1))
    while True:
        sharpest, is_exact = unsettled.max(axis=1), np.zeros(len(noise), bool)
        bounds = (noise - noise.min(axis=1, keepdims=True)) * sharpest
        by_chance = np.minimum(by_chance, bounds.max(axis=1))
        # Only the largest few decide the threshold, so only those are worked out exactly.
        while not is_exact[largest := np.argsort(by_chance)[-deciding:]].all():
            for at in largest[~is_exact[largest]]:
                by_chance[at], is_exact[at] = _largest_lead(noise[at], bounds[at], unsettled), True
        threshold = _widened(float(np.quantile(by_chance, CONFIDENCE)), users)
        if not (shown := ~beats & (leads > threshold)).any():
            return beats
        beats |= shown
        unsettled[shown] = 0


def _largest_lead(noise: Floats, bounds: Floats, precision: Floats) -> float:
    """Return one round's largest lead, given a bound on that of each entry."""
    first = bounds.argmax()
    largest = ((noise[first] - noise) * precision[first]).max()
    rows = np.flatnonzero(bounds > largest)
    return float(((noise[rows, None] - noise) * precision[rows]).max(initial=largest))
