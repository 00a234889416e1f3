"""Metrics in which an item is worth less the further down it is listed. v is its rank, from 1."""

import numpy as np

from scoring.data.arrays import Floats, divide, rank_within, sums
from scoring.data.messages import Message, Setting
from scoring.metrics.case import Case
from scoring.metrics.terms import Terms
from scoring.metrics.unavailable import UnavailableError

# The Ladder and the bootstrap square a DCG and add it up, which must stay below 2^1024.
LARGEST_EXPONENT = 400


def dcg(case: Case, k: int) -> Terms:
    """Discounted cumulative gain: Σ (2^rel − 1) / log2(v + 1) over the ranks v up to K.

    rel is the rating in the rating task (counted from the bottom of a scale that goes below 0). In ranking
    tasks it is the item's grade, or 1 for a relevant item. Linear gain puts rel in place of 2^rel − 1, and is
    needed for ratings above 400. Users with nothing to gain are left out.
    """
    gains = case.grades
    if case.has_grades and case.settings.gain == "exponential":
        if case.graded:
            require_small_exponent(case.context.rating_scale)
        elif case.truth.graded:
            require_small_exponent((0, gains.max()))
        # A hidden rating may exceed the public scale, and an error would give that away.
        gains = np.exp2(np.minimum(gains, LARGEST_EXPONENT)) - 1
    return Terms.of_users(_dcg(case, gains, k), case.per_user(gains) > 0)


def ndcg(case: Case, k: int | None) -> Terms:
    """A user's DCG at K, Σ (2^rel − 1) / log2(v + 1) over ranks v, divided by the best that any order gives.

    rel is the rating in the rating task (counted from the bottom of a scale that goes below 0). In ranking
    tasks it is the item's grade, or 1 for a relevant item. Linear gain puts rel in place of 2^rel − 1. Users
    with nothing to gain are left out.
    """
    return _normalised(case, k, ideal_k=k)


def uncut_ndcg(case: Case, k: int) -> Terms:
    """nDCG at K whose ideal runs over all of a user's relevant items, so one with more than K cannot reach 1.

    Users with nothing to gain are left out.
    """
    return _normalised(case, k, ideal_k=None)


def rscore(case: Case, k: int) -> Terms:
    """Half-life utility: Σ max(r − C, 0) / 2^((v − 1) / α) over the ranks v up to K, where r is the rating.

    C is the neutral rating: by default the user's training mean (the overall mean for a new user), or 0 in
    ranking tasks. α is the half-life, 5 by default. Ranking tasks leave out users with no relevant item.
    """
    neutral: float | Floats = case.settings.neutral or 0.0
    if case.settings.neutral is None and case.graded:
        try:
            neutral = case.context.history.user_mean[case.truth.user]
        except UnavailableError as error:
            remedy = Message(error.remedy, ", or give a neutral rating with ", Setting("neutral"))
            raise UnavailableError(error.cause, remedy) from None
    worth = np.exp2((1 - case.placing.ranks(k)) / case.settings.half_life)
    values = case.per_user(np.maximum(case.truth.values - neutral, 0) * case.placing.expected(worth))
    return Terms.of_users(values, (case.relevant_count > 0) | case.graded)


def arhr(case: Case, k: int | None) -> Terms:
    """Average reciprocal hit rank: Σ 1 / v over the ranks v of a user's relevant items, up to K if given.

    It can exceed 1 when several items are relevant. Users with none are left out.
    """
    reciprocals = case.placing.expected(1 / case.placing.ranks(k))
    return Terms.of_users(case.per_user(reciprocals * case.relevant), case.relevant_count > 0)


def mrr(case: Case, k: int | None) -> Terms:
    """Mean reciprocal rank: 1 / v for the rank v of a user's first relevant item, or 0 if it is beyond K.

    Users with no relevant item are left out.
    """
    return Terms.of_users(_first_hit(case, 1 / case.placing.ranks(k)), case.relevant_count > 0)


def mrr_all(case: Case) -> Terms:
    """The mean of 1 / v over the ranks v of all of a user's relevant items, one that is not listed counting 0.

    Users with none are left out.
    """
    reciprocals = case.per_user(case.placing.expected(1 / case.placing.ranks(None)) * case.relevant)
    return Terms.of_users(divide(reciprocals, case.relevant_count), case.relevant_count > 0)


def clicks(case: Case, k: int) -> Terms:
    """How many pages of ten a user must pass to reach a relevant item: ⌊(v − 1) / 10⌋ for its rank v.

    It is K / 10 + 1 when the top K holds none. Users with no relevant item are left out.
    """
    missed = k / 10 + 1
    saved = _first_hit(case, missed - (case.placing.ranks(k) - 1) // 10)
    return Terms.of_users(missed - saved, case.relevant_count > 0)


def average_precision(case: Case, k: int | None) -> Terms:
    """Mean average precision: the sum of the precisions at the relevant items in the top K, over min(n, K).

    n is the number of the user's relevant items. Users with none are left out.
    """
    ties = case.ties
    harmonic = np.concatenate([[0.0], np.cumsum(1 / case.placing.ranks(k))])
    start = np.minimum(ties.above, len(harmonic) - 1)
    end = np.minimum(ties.above + ties.size, len(harmonic) - 1)
    reciprocals = harmonic[end] - harmonic[start]
    # A relevant item in the j-th tied place expects (j − 1) × `density` relevant ones before it in the tie.
    density = divide(ties.relevant - 1, ties.size - 1)
    precisions = (ties.relevant_above + 1) * reciprocals + density * (end - start - (start + 1) * reciprocals)
    total = sums(ties.owner, precisions * ties.relevant / ties.size, case.users)
    return Terms.of_users(divide(total, case.relevant_count.clip(max=k or np.inf)), case.relevant_count > 0)


def require_small_exponent(scale: tuple[float, float]) -> None:
    """Refuse exponential gain on a scale, such as play counts, where it would overflow."""
    if scale[1] - min(scale[0], 0) > LARGEST_EXPONENT:
        raise UnavailableError(
            f"would overflow, because it raises 2 to ratings as large as {scale[1]:g}",
            Message("Use ", Setting("gain", "linear"), ", or ndcg"),
        )


def _first_hit(case: Case, worth: Floats) -> Floats:
    """Return the expected worth of each user's first relevant item, given that of ranks 1, 2, … and 0 after."""
    ties, k = case.ties, len(worth)
    best = (ties.relevant_above == 0) & (ties.above < k)
    above, size, relevant = ties.above[best], ties.size[best], ties.relevant[best]
    reach = np.minimum(k - above, size - relevant + 1)
    expected, none_yet = np.zeros(len(size)), np.ones(len(size))
    live = np.arange(len(size))
    for passed in range(reach.max(initial=0)):  # down the tied places: at most K steps
        live = live[reach[live] > passed]
        first_here = none_yet[live] * relevant[live] / (size[live] - passed)
        expected[live] += first_here * worth[above[live] + passed]
        none_yet[live] -= first_here
    return sums(ties.owner[best], expected, case.users)


def _normalised(case: Case, k: int | None, *, ideal_k: int | None) -> Terms:
    gains = case.grades
    if case.has_grades and case.settings.gain == "exponential":
        # The ratio is unchanged by dividing a user's gains by their largest power, and cannot overflow.
        largest = np.zeros(case.users)
        np.maximum.at(largest, case.truth.owner, gains)
        gains = np.exp2(gains - largest[case.truth.owner]) * -np.expm1(-np.log(2) * gains)
    best = _best_dcg(case, gains, ideal_k)
    return Terms.of_users(np.minimum(divide(_dcg(case, gains, k), best), 1), best > 0)


def _dcg(case: Case, gains: Floats, k: int | None) -> Floats:
    return case.per_user(gains * case.placing.expected(1 / np.log2(case.placing.ranks(k) + 1)))


def _best_dcg(case: Case, gains: Floats, k: int | None) -> Floats:
    depth = int(case.truth.sizes.max(initial=0).clip(max=k))
    running = np.concatenate([[0.0], np.cumsum(1 / np.log2(np.arange(depth) + 2))])
    if not case.has_grades:
        return running[np.minimum(case.relevant_count, depth).astype(np.int64)]
    above, tied = rank_within(case.truth.owner, -gains)
    worth = running[np.minimum(above + tied, depth)] - running[np.minimum(above, depth)]
    return case.per_user(gains * worth / tied)
