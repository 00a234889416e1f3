"""Metrics of a probability p for each label y, which is 0 or 1."""

from dataclasses import replace

import numpy as np

from scoring.data.arrays import Floats, Integers, dense_ranks, sums
from scoring.metrics.case import Case
from scoring.metrics.terms import Terms

_CLIP = 1e-15


def logloss(case: Case) -> Terms:
    """Mean log loss: −ln p where the label is 1, and −ln(1 − p) where it is 0. p is kept 1e-15 from 0 and 1."""
    return Terms(_losses(case.predicted.clip(_CLIP, 1 - _CLIP), case.truth.values), case.truth.owner)


def nce(case: Case) -> Terms:
    """Normalised cross-entropy: the log loss over that of always predicting the scored labels' own rate.

    Below 1 is better than knowing the rate alone. It needs both labels.
    """
    labels = case.truth.values
    if labels.min() == labels.max():
        return Terms.undefined()
    of_the_rate = _losses(labels.mean(), labels)
    return Terms(logloss(case).values / of_the_rate, case.truth.owner, of_the_rate)


def rce(case: Case) -> Terms:
    """Relative cross-entropy: by how many per cent the log loss is below that of the scored labels' own rate.

    It needs both labels.
    """
    terms = nce(case)
    return replace(terms, values=100 * (1 - terms.values))


def error_rate(case: Case) -> Terms:
    """The share of labels that are predicted wrongly, a probability of 0.5 or more meaning yes."""
    return Terms(((case.predicted >= 0.5) != case.truth.values).astype(np.float64), case.truth.owner)


def global_auc(case: Case) -> Terms:
    """The chance that a row labelled 1 has a higher probability than a row labelled 0, over all rows.

    A tie counts half. It needs both labels.
    """
    level, ones, zeros = _levels(case)
    if not ones.any() or not zeros.any():
        return Terms.undefined()
    # For a row at each level, the share of the other label's rows that it is rightly ordered with.
    of_a_one = 1 - (zeros.cumsum() - zeros / 2) / zeros.sum()
    of_a_zero = (ones.cumsum() - ones / 2) / ones.sum()
    value = float(ones @ of_a_one / ones.sum())
    return _by_level(case, level, value, (of_a_one - value) / ones.sum(), (of_a_zero - value) / zeros.sum())


def average_precision(case: Case) -> Terms:
    """The mean, over the rows labelled 1, of the share of 1s among all rows with at least its probability.

    This is the area under the precision-recall curve by steps, over all rows. It needs both labels.
    """
    level, ones, zeros = _levels(case)
    if not ones.any() or not zeros.any():
        return Terms.undefined()
    share, reached = ones / ones.sum(), (ones + zeros).cumsum()
    precision = ones.cumsum() / reached
    value = float(share @ precision)
    # A row moves the precision at its own level and at every lower one.
    dilution, lift = ((share * each / reached)[::-1].cumsum()[::-1] for each in (precision, 1))
    return _by_level(case, level, value, (precision - value) / ones.sum() + lift - dilution, -dilution)


def _losses(probability: Floats | float, labels: Floats) -> Floats:
    return -np.log(np.where(labels == 1, probability, 1 - probability))


def _levels(case: Case) -> tuple[Integers, Floats, Floats]:
    """Number the distinct probabilities from the highest. Return each row's, and the 1s and 0s at each."""
    level = dense_ranks(-case.predicted)
    ones = sums(level, case.truth.values, 0)
    return level, ones, np.bincount(level) - ones


def _by_level(case: Case, level: Integers, value: float, of_a_one: Floats, of_a_zero: Floats) -> Terms:
    """Make terms from the influence that a 1, or a 0, has at each level."""
    influence = np.where(case.truth.values == 1, of_a_one[level], of_a_zero[level])
    return Terms.of_influence(value, influence, case.truth.owner)
