"""Metrics of the top K as a set. S is a user's top K, G their relevant items and U their candidates."""

from dataclasses import replace

import numpy as np

from scoring.data.arrays import Flags, Floats, Integers, divide
from scoring.metrics.case import Case
from scoring.metrics.terms import Terms


def hit_rate(case: Case, k: int) -> Terms:
    """The share of users whose top K holds a relevant item. Users who have none at all are left out."""
    ties = case.ties
    best = (ties.relevant_above == 0) & (ties.above < k)
    size, relevant = ties.size[best], ties.relevant[best]
    inside = np.minimum(k - ties.above[best], size)
    # The hypergeometric chance is symmetric in the two counts, so draw the fewer: at most K steps.
    draws, wins = np.minimum(relevant, inside), np.maximum(relevant, inside)
    chance = np.zeros(len(size))
    live = np.arange(len(size))
    for drawn in range(draws.max(initial=0)):
        live = live[(draws[live] > drawn) & (chance[live] < 1)]
        chance[live] += (1 - chance[live]) * np.minimum(wins[live] / (size[live] - drawn), 1)
    values = np.zeros(case.users)
    values[ties.owner[best]] = chance
    return Terms.of_users(values, case.relevant_count > 0)


def precision(case: Case, k: int | None) -> Terms:
    """The number of relevant items in a user's top K, divided by K even when the list is shorter.

    With no K it is divided by the length of the list, and is 0 for an empty one. Users with no relevant item
    are left out.
    """
    return Terms.of_users(divide(_hits(case, k), _places(case, k)), case.relevant_count > 0)


def recall(case: Case, k: int | None) -> Terms:
    """The share of a user's relevant items that are in their top K. Users with none are left out."""
    return Terms.of_users(divide(_hits(case, k), case.relevant_count), case.relevant_count > 0)


def f1(case: Case, k: int | None) -> Terms:
    """The harmonic mean of a user's precision and recall at K: 2 × hits / (K + relevant items).

    With no K, the length of the list takes its place. Users with no relevant item are left out.
    """
    values = divide(2 * _hits(case, k), _places(case, k) + case.relevant_count)
    return Terms.of_users(values, case.relevant_count > 0)


def jaccard(case: Case) -> Terms:
    """A user's hits over all that is listed or relevant: hits / (length of the list + relevant items − hits).

    Users with no relevant item are left out.
    """
    hits = _hits(case, None)
    values = divide(hits, case.placing.length + case.relevant_count - hits)
    return Terms.of_users(values, case.relevant_count > 0)


def pooled_recall(case: Case, k: int) -> Terms:
    """All users' hits in their top K, over the most that there could be: Σ hits / Σ min(K, relevant items)."""
    possible = np.minimum(case.relevant_count, k)
    terms = Terms.of_users(divide(_hits(case, k), possible), possible > 0)
    return replace(terms, weights=possible[terms.owner])


def r_precision(case: Case) -> Terms:
    """The share of a user's first m items that are relevant, where m is how many relevant items they have.

    Users with none are left out.
    """
    placing = case.placing
    inside = (case.relevant_count[case.truth.owner] - placing.above).clip(0, placing.tied)
    hits = case.per_user(inside / placing.tied * placing.listed * case.relevant)
    return Terms.of_users(divide(hits, case.relevant_count), case.relevant_count > 0)


def false_positive_rate(case: Case, k: int) -> Terms:
    """The share of a user's irrelevant candidates that are in their top K.

    Users without both a relevant and an irrelevant candidate are left out.
    """
    irrelevant = case.candidates - case.relevant_count
    wrong = np.maximum(np.minimum(case.placing.length, k) - _hits(case, k), 0)
    return Terms.of_users(divide(wrong, irrelevant), (case.relevant_count > 0) & (irrelevant > 0))


def ips_recall(case: Case, k: int) -> Terms:
    """Recall weighted towards rarely rated items: Σw of a user's hits over Σw of their relevant items.

    An item with c training rows has w = √((c_max + 1) / (c + 1)), capped at 100. For a user with one
    relevant item this is plain recall. Users with none are left out.
    """
    return _weighted_recall(case, k, case.propensity_weights)


def head_recall(case: Case, k: int) -> Terms:
    """Recall of the items among the most rated fifth of the catalogue. Users with none are left out."""
    return _weighted_recall(case, k, case.in_head)


def tail_recall(case: Case, k: int) -> Terms:
    """Recall of the items outside the most rated fifth of the catalogue. Users with none are left out."""
    return _weighted_recall(case, k, ~case.in_head)


def _weighted_recall(case: Case, k: int, weights: Floats | Flags) -> Terms:
    weights = weights * case.relevant
    total = case.per_user(weights)
    return Terms.of_users(divide(case.per_user(weights * case.placing.in_top(k)), total), total > 0)


def _places(case: Case, k: int | None) -> Integers:
    return case.placing.length if k is None else np.full(case.users, k)


def _hits(case: Case, k: int | None) -> Floats:
    return case.per_user(case.placing.in_top(k) * case.relevant)
