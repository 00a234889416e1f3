"""Rank correlations between predicted and true ratings."""

from dataclasses import dataclass

import numpy as np

from scoring.data.arrays import Floats, Integers, dense_ranks, divide, pack, rank_within, runs, sums
from scoring.metrics.case import Case
from scoring.metrics.terms import Terms


def spearman(case: Case) -> Terms:
    """Spearman's ρ for each user: the correlation of predicted and true ranks, tied ranks being averaged.

    Equal predictions throughout give 0. Users without two different ratings are left out.
    """
    size = case.truth.sizes[case.truth.owner]
    lower, same = rank_within(case.truth.owner, case.truth.values)
    true = lower + (same - size) / 2
    predicted = (size - case.placing.tied) / 2 - case.placing.above
    spread = case.per_user(true * true)
    scale = np.sqrt(spread * case.per_user(predicted * predicted))
    return Terms.of_users(divide(case.per_user(true * predicted), scale), spread > 0)


def global_spearman(case: Case) -> Terms:
    """Spearman's ρ over all held-out ratings at once, whoever gave them, tied ranks being averaged.

    Equal predictions throughout give 0. It is undefined when all ratings are equal.
    """
    owner = case.truth.owner
    true_level, predicted_level = dense_ranks(case.truth.values), dense_ranks(case.predicted)
    if not true_level.any():
        return Terms(np.zeros(0), owner[:0], left_out=case.users)
    if not predicted_level.any():
        return Terms(np.zeros(len(owner)), owner)
    ones = np.ones(len(owner))
    x, y = _share_below(true_level, ones) - 0.5, _share_below(predicted_level, ones) - 0.5
    xx, yy = np.mean(x * x), np.mean(y * y)
    rho = np.mean(x * y) / np.sqrt(xx * yy)
    # The bootstrap needs a term for each row: ρ plus the row's influence on it, which includes the way
    # that the row shifts the ranks of all the others. Influences add up to 0.
    on_xy = x * y - _share_below(true_level, y) - _share_below(predicted_level, x)
    on_xx = x * x - 2 * _share_below(true_level, x)
    on_yy = y * y - 2 * _share_below(predicted_level, y)
    influence = on_xy / np.sqrt(xx * yy) - rho * (on_xx / xx + on_yy / yy) / 2
    return Terms(rho + influence - influence.mean(), owner)


def kendall(case: Case) -> Terms:
    """Kendall's τ for each user: the share of pairs in the right order, less the share in the wrong order.

    A pair that is tied in rating or in prediction counts 0. Users without two different ratings are left out.
    """
    pairs = _count_pairs(case)
    return Terms.of_users(divide(pairs.balance, pairs.total), pairs.rated_apart > 0)


def kendall_b(case: Case) -> Terms:
    """Kendall's τ-b for each user: pairs in the right order less those in the wrong one, corrected for ties.

    The divisor is √(pairs with different ratings × pairs with different predictions).
    Equal predictions throughout give 0. Users without two different ratings are left out.
    """
    pairs = _count_pairs(case)
    scale = np.sqrt(pairs.rated_apart * pairs.predicted_apart)
    return Terms.of_users(divide(pairs.balance, scale), pairs.rated_apart > 0)


def _share_below(level: Integers, values: Floats) -> Floats:
    """Add up for each row the values at lower levels and half of those at its own, over the number of rows."""
    totals = np.bincount(level, weights=values)
    return ((totals.cumsum() - totals / 2) / len(level))[level]


@dataclass(frozen=True)
class _Pairs:
    """Counts of each user's pairs of items."""

    total: Floats
    rated_apart: Floats
    predicted_apart: Floats
    balance: Floats  # concordant less discordant


def _count_pairs(case: Case) -> _Pairs:
    """Count pairs by Knight's method: order by prediction, and count the inversions among the ratings."""
    owner, sizes = case.truth.owner, case.truth.sizes
    lower, same = rank_within(owner, case.truth.values)
    group = (sizes.cumsum() - sizes)[owner] + case.placing.above  # one number for a user and a prediction
    key = np.sort(pack(group, sizes[owner] - lower - same))
    sorted_owner = np.repeat(np.arange(case.users), sizes)
    first, length = runs(key)
    tied_in_both = sums(sorted_owner[first], length * (length - 1) / 2, case.users)
    total = sizes * (sizes - 1) / 2
    rated_apart = total - case.per_user(same - 1) / 2
    predicted_apart = total - case.per_user(case.placing.tied - 1) / 2
    apart_in_both = rated_apart + predicted_apart - total + tied_in_both
    discordant = _inversions(sorted_owner, key & 0xFFFFFFFF, case.users)
    return _Pairs(total, rated_apart, predicted_apart, apart_in_both - 2 * discordant)


def _inversions(owner: Integers, values: Integers, users: int) -> Floats:
    """Count, one bit at a time, how often a larger value comes before a smaller one in each user's run."""
    counts = np.zeros(users)
    for bit in reversed(range(int(values.max(initial=0)).bit_length())):
        # Rows that agree in all higher bits stand together, still in order. This bit decides their pairs.
        first, length = runs(owner, values >> (bit + 1))
        high = (values >> bit & 1).astype(bool)
        highs_before = high.cumsum() - high
        counts += sums(owner, (highs_before - np.repeat(highs_before[first], length)) * ~high, users)
        order = np.argsort(high, kind="stable")
        owner, values = owner[order], values[order]
    return counts
