"""When the audit takes a pattern for a leak: it must be both large and far beyond chance."""

import math

import numpy as np

from scoring.data.arrays import Floats, Integers, divide, sums

# In standard errors. The audit makes dozens of tests, and should be silent on clean data.
_SURE = 4.0
# The share of an answer's variance. Who the user is explains about 0.2 of a MovieLens rating's.
_MUCH_EXPLAINED = 0.3
_ROWS_A_BIN, _MOST_BINS = 100, 256


def order_bins(count: int) -> Integers:
    """Cut so many places in a row into equal stretches."""
    return np.arange(count) * min(max(count // _ROWS_A_BIN, 2), _MOST_BINS) // count


def foretells(bins: Integers, target: Floats) -> bool:
    """Say whether a row's bin explains much of its target."""
    sizes = np.bincount(bins)
    freedom = np.count_nonzero(sizes) - 1
    if freedom < 1 or target.min() == target.max():
        return False
    centred = (target - target.mean()) / target.std()
    explained = float(
        divide(sums(bins, centred, len(sizes)) ** 2, sizes).sum()
    )  # χ² where the bins say nothing
    return explained > _MUCH_EXPLAINED * len(target) and explained > (math.sqrt(freedom) + _SURE - 1) ** 2


def correlated(one: Floats, other: Floats, *, least: float) -> bool:
    """Say whether two columns go together, or against each other, at least so closely."""
    if not len(one) or one.min() == one.max() or other.min() == other.max():
        return False
    with np.errstate(all="ignore"):
        size = abs(np.corrcoef(one, other)[0, 1])
    return bool(size >= least and size * math.sqrt(len(one)) >= _SURE)


def stands_out(differences: Floats) -> bool:
    """Say whether some differences are surely above 0 on average."""
    return bool(differences.sum() > _SURE * math.sqrt(np.square(differences - differences.mean()).sum()))
