"""Errors of predicted ratings. e is a prediction less the true rating; c is an item's training count."""

import numpy as np

from scoring.data.arrays import Floats, Integers, divide, sums
from scoring.metrics.case import Case
from scoring.metrics.terms import Terms
from scoring.metrics.unavailable import UnavailableError


def mse(case: Case) -> Terms:
    """Mean squared error: Σe² / n over the n held-out ratings, where e is the prediction less the rating."""
    return Terms(np.square(case.errors), case.truth.owner)


def rmse(case: Case) -> Terms:
    """Root mean squared error: √(Σe² / n), where e is the prediction less the rating.

    The Netflix Prize's metric. A few large errors cost more than many small ones.
    """
    return Terms(np.square(case.errors), case.truth.owner, root=True)


def mae(case: Case) -> Terms:
    """Mean absolute error: Σ|e| / n, where e is the prediction less the rating."""
    return Terms(np.abs(case.errors), case.truth.owner)


def nrmse(case: Case) -> Terms:
    """RMSE as a fraction of the width of the rating scale, which must have more than one value."""
    return Terms(np.square(case.errors / _scale_width(case)), case.truth.owner, root=True)


def nmae(case: Case) -> Terms:
    """MAE as a fraction of the width of the rating scale, which must have more than one value."""
    return Terms(np.abs(case.errors / _scale_width(case)), case.truth.owner)


def item_rmse(case: Case) -> Terms:
    """The RMSE of each item, averaged over items, so that popular ones do not dominate.

    Items count equally unless the organiser gives weights.
    """
    return _grouped(case, case.truth.item, case.context.weight_of_item, squared=True)


def item_mae(case: Case) -> Terms:
    """The MAE of each item, averaged over items. They count equally unless the organiser gives weights."""
    return _grouped(case, case.truth.item, case.context.weight_of_item, squared=False)


def user_rmse(case: Case) -> Terms:
    """The RMSE of each user, averaged over users, so that active ones do not dominate.

    Users count equally unless the organiser gives weights.
    """
    return _grouped(case, case.truth.user, case.context.weight_of_user, squared=True)


def user_mae(case: Case) -> Terms:
    """The MAE of each user, averaged over users. They count equally unless the organiser gives weights."""
    return _grouped(case, case.truth.user, case.context.weight_of_user, squared=False)


def head_rmse(case: Case) -> Terms:
    """RMSE on the head: the most rated fifth of the training items, rounded up, with ties settled by id."""
    return _head_or_tail(case, rmse(case), head=True)


def tail_rmse(case: Case) -> Terms:
    """RMSE on the long tail: every item outside the most rated fifth, even one with no training row."""
    return _head_or_tail(case, rmse(case), head=False)


def head_mae(case: Case) -> Terms:
    """MAE on the head: the most rated fifth of the training items, rounded up, with ties settled by id."""
    return _head_or_tail(case, mae(case), head=True)


def tail_mae(case: Case) -> Terms:
    """MAE on the long tail: every item outside the most rated fifth, even one with no training row."""
    return _head_or_tail(case, mae(case), head=False)


def ips_rmse(case: Case) -> Terms:
    """RMSE weighted towards rarely rated items, against selection bias: √(Σwe² / Σw).

    An item with c training rows has w = √((c_max + 1) / (c + 1)), capped at 100.
    """
    return Terms(np.square(case.errors), case.truth.owner, case.propensity_weights, root=True)


def ips_mae(case: Case) -> Terms:
    """MAE weighted towards rarely rated items, against selection bias: Σw|e| / Σw.

    An item with c training rows has w = √((c_max + 1) / (c + 1)), capped at 100.
    """
    return Terms(np.abs(case.errors), case.truth.owner, case.propensity_weights)


def _scale_width(case: Case) -> float:
    low, high = case.context.rating_scale
    if high <= low:
        raise UnavailableError(f"needs a rating scale, but the only rating is {low:g}", "Use rmse or mae")
    return high - low


def _head_or_tail(case: Case, whole: Terms, *, head: bool) -> Terms:
    rows = case.in_head == head
    return Terms(whole.values[rows], whole.owner[rows], root=whole.root)


def _grouped(case: Case, group: Integers, weights: Floats, *, squared: bool) -> Terms:
    """Write a mean over groups as a weighted mean of rows so that its users can be resampled."""
    size = np.bincount(group, minlength=len(weights))
    if squared:
        # The tangent of the square root at each group's MSE: these terms average to the group's RMSE.
        squares = np.square(case.errors)
        root = np.sqrt(divide(sums(group, squares, len(weights)), size))[group]
        values = (root + divide(squares, root)) / 2
    else:
        values = np.abs(case.errors)
    return Terms(values, case.truth.owner, divide(weights, size)[group])
