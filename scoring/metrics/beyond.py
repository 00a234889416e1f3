"""What lists are like, apart from their accuracy. Here equal scores are ordered by item id."""

import numpy as np

from scoring.data.arrays import Flags, Floats, dense_ranks, divide, find, pack, places, sums
from scoring.metrics.case import Case
from scoring.metrics.terms import Terms


def coverage(case: Case, k: int) -> Terms:
    """The share of the catalogue, the items with a training row, that is in at least one user's top K."""
    return _single(float(np.mean(_exposures(case, k) > 0)))


def gini(case: Case, k: int) -> Terms:
    """How unevenly the top K lists expose the catalogue: 0 if evenly, near 1 if one item gets everything.

    Σ (2i − I − 1) x_i / (I Σx), where x_1 ≤ … ≤ x_I count the lists that hold each of the I items.
    """
    exposures = np.sort(_exposures(case, k))
    size, total = len(exposures), exposures.sum()
    if not total:
        return _single(np.nan)
    return _single((2 * np.arange(size) + 1 - size) @ exposures / (size * total))


def novelty(case: Case, k: int) -> Terms:
    """How little known a user's top K are, in bits: the mean of −log2((c + 1) / (training users + 1)).

    c is an item's number of training rows. Users with an empty list are left out.
    """
    history = case.context.history
    owner, item = case.top(k)
    bits = np.log2((history.users + 1) / (history.count[item] + 1))
    length = np.bincount(owner, minlength=case.users)
    return Terms.of_users(divide(sums(owner, bits, case.users), length), length > 0)


def diversity(case: Case, k: int) -> Terms:
    """The mean cosine distance between two items of a user's top K, by their training users or their genres.

    An item with no rater, or no genre, is at distance 1 from all others. Users with fewer than two listed
    items are left out.
    """
    owner, item = case.top(k)
    length = np.bincount(owner, minlength=case.users)
    if case.settings.diversity == "genres":
        total = case.context.cosines_by_genres.sum_by_owner(owner, item, case.users)
    else:
        history = case.context.history
        total = history.cosines.sum_by_owner(owner, history.in_training[item], case.users)
    mean = divide(total, length * (length - 1) / 2)
    return Terms.of_users(1 - mean, length > 1)


def serendipity(case: Case, k: int) -> Terms:
    """The share of a user's top K that is relevant, and that ranking by popularity would not have put there.

    In a top-N list, empty places count as misses. Users with no relevant item are left out.
    """
    truth = case.truth
    hit = find(pack(*case.top(k)), pack(truth.owner, truth.item)) >= 0
    surprises = case.per_user(hit & case.relevant & ~_most_popular(case, k))
    size = np.full(case.users, k) if case.free_lists else np.minimum(case.placing.length, k)
    return Terms.of_users(divide(surprises, size), case.relevant_count > 0)


def _single(value: float) -> Terms:
    return Terms(np.array([value], dtype=np.float64), np.zeros(1, dtype=np.int64))


def _exposures(case: Case, k: int) -> Floats:
    """Count the lists that hold each item of the catalogue."""
    history = case.context.history
    place = history.popularity_place[case.top(k)[1]]
    return np.bincount(place, minlength=history.catalogue_size)[: history.catalogue_size].astype(np.float64)


def _most_popular(case: Case, k: int) -> Flags:
    """Mark the held-out entries that are among their user's K most popular candidates."""
    history, truth = case.context.history, case.truth
    if case.free_lists:
        place = history.popularity_place[truth.item]
        start = np.searchsorted(history.public_pairs, pack(truth.user, np.zeros_like(place)))
        public_above = np.searchsorted(history.public_pairs, pack(truth.user, place)) - start
        return (place - public_above < k) & history.in_catalogue[truth.item]
    owner, item = case.ordered_lists
    popularity = dense_ranks(pack(history.popularity_place, case.context.id_order))
    keys = np.sort(pack(owner, popularity[item]))
    return find(keys[places(owner) < k], pack(truth.owner, popularity[truth.item])) >= 0
