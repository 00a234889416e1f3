"""Rank intervals, against a plain implementation and against simulated truths."""

from itertools import permutations

import numpy as np
import pytest
from scipy import stats

from scoring.metrics import UserTotals
from scoring.results import rank_intervals
from scoring.results.intervals import place
from scoring.results.rank_intervals import rank_bounds


def plain_bounds(scores, resampled, users):
    entries = range(len(scores))
    gaps = {(a, b): resampled[a] - resampled[b] for a, b in permutations(entries, 2)}
    lead = {(a, b): (scores[a] - scores[b]) / gap.std() for (a, b), gap in gaps.items()}
    chance = {pair: gap / gap.std() - lead[pair] for pair, gap in gaps.items()}
    beats = set()
    while True:
        threshold = np.quantile(np.max([chance[pair] for pair in gaps.keys() - beats], axis=0), 0.95)
        threshold = stats.t.isf(stats.norm.sf(threshold), users - 1)
        if not (new := {pair for pair in gaps.keys() - beats if lead[pair] > threshold}):
            break
        beats |= new
    best = [1 + sum((other, entry) in beats for other in entries) for entry in entries]
    return best, [len(scores) - sum((entry, other) in beats for other in entries) for entry in entries]


def entries(rng, means, users=150):
    shared = 3 * rng.normal(size=users)
    return [UserTotals(mean + shared + rng.normal(size=users), np.ones(users)) for mean in means]


def ranks(placed):
    return [(row.rank_low, row.rank_high) for row in placed]


@pytest.mark.parametrize("seed", range(10))
def test_the_bounds_are_those_of_a_plain_implementation(seed):
    rng = np.random.default_rng(seed)
    scores = rng.normal(0, 4, 9)
    resampled = (
        scores[:, None] + rng.normal(size=(9, 300)) * rng.uniform(0.3, 2, (9, 1)) + rng.normal(size=300)
    )
    for users in (10, 1000):
        assert tuple(map(list, rank_bounds(scores, resampled, users))) == plain_bounds(
            scores, resampled, users
        )


@pytest.mark.parametrize("means", [[0] * 6, [0, 0, 0.1, 0.2, 0.5, 0.5]])
def test_all_true_ranks_are_covered_together(means):
    rng, covered = np.random.default_rng(0), 0
    for contest in range(200):
        bounds = ranks(place(entries(rng, means), True, seed=str(contest), rounds=200))
        spans = [(1 + sum(m > mean for m in means), sum(m >= mean for m in means)) for mean in means]
        covered += all(
            low <= best and worst <= high for (low, high), (best, worst) in zip(bounds, spans, strict=True)
        )
    assert covered >= 180


def test_a_clear_best_stands_alone_in_either_direction_and_copies_tie():
    best, other = entries(np.random.default_rng(0), [2, 0])
    copy = UserTotals(other.total * (1 + 1e-15), other.weight)
    assert ranks(place([other, best, copy], True, seed="")) == [(2, 3), (1, 1), (2, 3)]
    assert ranks(place([other, best, copy], False, seed="")) == [(1, 2), (3, 3), (1, 2)]


@pytest.mark.parametrize("weights", [[1.0, 0.0], [0.0, 0.0]])
def test_one_user_or_none_settles_nothing(weights):
    totals = [UserTotals(score * np.array(weights), np.array(weights)) for score in (1, 2)]
    assert ranks(place(totals, True, seed="")) == [(1, 2), (1, 2)]


def test_a_lead_must_be_larger_where_a_few_users_hold_the_rows():
    # The lead is 2.1 standard errors: above 1.96, and below Student's 2.26 for ten users.
    for users, expected in ((10, [(1, 2), (1, 2)]), (1000, [(1, 1), (2, 2)])):
        gaps = np.resize([1.0, -1.0], users) + 2.1 / users**0.5
        totals = [UserTotals(total, np.ones(users)) for total in (gaps, 0 * gaps)]
        assert ranks(place(totals, True, seed="", rounds=5000)) == expected


def test_the_shortcut_for_large_boards_is_no_narrower(monkeypatch):
    totals = entries(np.random.default_rng(1), np.linspace(0, 2, 40))
    stepped = np.array(ranks(place(totals, True, seed="")))
    monkeypatch.setattr(rank_intervals, "MOST_STEPPED", 10)
    wider = (np.array(ranks(place(totals, True, seed=""))) - stepped) * [-1, 1]
    assert wider.min() == 0 and 0 < wider.mean() < 2
