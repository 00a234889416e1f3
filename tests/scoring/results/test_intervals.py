import math

import numpy as np
import pytest
from scipy import stats

from benchmarks import coverage
from scoring.metrics import UserTotals
from scoring.results.intervals import bootstrap, compare, resolution

SHARED = np.random.default_rng(0).normal(10, 1, 400)  # how hard each user is, for every entry


def entry(shift, seed):
    noise = np.random.default_rng(seed).normal(0, 0.1, len(SHARED))
    return UserTotals(SHARED + shift + noise - noise.mean(), np.ones(len(SHARED)))


def test_intervals_over_users_cover_the_true_score_where_intervals_over_rows_do_not():
    # 300 contests put the standard error of a coverage at 1.3 points; the benchmark runs 2,000.
    assert 0.91 <= coverage.rmse_coverage(300, rounds=200) <= 0.98
    assert coverage.row_coverage(50, rounds=200) < 0.91


@pytest.mark.parametrize("users", [500, 50_000], ids=["users", "groups of users"])
def test_the_interval_of_a_mean_is_the_t_interval(users):
    values = np.sort(np.random.default_rng(1).normal(size=users))  # sorted: groups must not follow position
    [found] = bootstrap([UserTotals(values, np.ones(users))], True, seed="s", rounds=2000)
    low, high = stats.ttest_1samp(values, 0).confidence_interval()
    assert (found.low, found.high) == pytest.approx((low, high), abs=0.06 * (high - low))


def test_the_seed_decides_the_result():
    board = [entry(0, 1), entry(0.001, 2)]
    assert bootstrap(board, False, seed="a") == bootstrap(board, False, seed="a")
    assert bootstrap(board, False, seed="a") != bootstrap(board, False, seed="b")


@pytest.mark.parametrize("sign", [1, -1])
def test_pairing_tells_entries_apart_whose_intervals_overlap(sign):
    winner, near, far = bootstrap(
        [entry(0, 1), entry(sign * 0.003, 2), entry(sign * 0.05, 3)], sign < 0, seed="s"
    )
    assert far.low < winner.high and winner.low < far.high
    assert [each.tied_with_winner for each in (winner, near, far)] == [True, True, False]
    assert 0.5 < winner.first_share < 0.8
    assert (winner.first_share + near.first_share, far.first_share) == pytest.approx((1, 0))


def test_identical_entries_share_first_place_however_long_the_board():
    found = bootstrap([entry(0, 1)] * 300, False, seed="s", rounds=101)
    assert [each.first_share for each in found] == pytest.approx([1 / 300] * 300)
    assert all(each.tied_with_winner for each in found)


def test_an_unranked_entry_gets_an_interval_but_cannot_win():
    organiser, team = bootstrap([entry(-1, 1), entry(0, 2)], False, seed="s", ranked=[False, True])
    assert (organiser.first_share, organiser.tied_with_winner) == (0, False)
    assert (team.first_share, team.tied_with_winner) == (1, True)
    assert organiser.low < SHARED.mean() - 1 < organiser.high


def test_a_board_may_be_empty_or_have_nobody_ranked_or_no_user_who_qualifies():
    assert bootstrap([], False, seed="s") == []
    assert not bootstrap([entry(0, 1)], False, seed="s", ranked=[False])[0].tied_with_winner
    nobody = UserTotals(np.zeros(3), np.zeros(3))
    assert math.isnan(bootstrap([nobody], True, seed="s")[0].low)
    assert not compare(nobody, nobody, True, seed="s").significant
    assert math.isnan(resolution(nobody, nobody, size_ratio=1))


def test_entries_on_different_users_are_refused():
    with pytest.raises(ValueError, match="same users"):
        bootstrap([entry(0, 1), UserTotals(np.ones(3), np.ones(3))], False, seed="s")


def test_a_comparison_agrees_with_the_paired_t_test():
    a, b = entry(0.01, 1), entry(0, 2)
    found, expected = compare(a, b, False, seed="s"), stats.ttest_rel(a.total, b.total)
    assert found.difference == pytest.approx(0.01)
    assert found.p_value == pytest.approx(expected.pvalue, abs=0.03)
    assert (found.low, found.high) == pytest.approx(tuple(expected.confidence_interval()), abs=0.0015)
    assert not found.significant


def test_a_comparison_names_the_better_entry_in_the_metrics_direction():
    a, b = entry(0.05, 1), entry(0, 2)
    assert [compare(a, b, higher, seed="s").better for higher in (True, False)] == ["a", "b"]
    assert compare(b, a, True, seed="s").better == "b"
    assert compare(a, a, True, seed="s").p_value == 1


def test_resolution_is_the_paired_margin_and_halves_on_four_times_the_users():
    a, b = entry(0.01, 1), entry(0, 2)
    margin = stats.norm.ppf(0.975) * stats.sem(a.total - b.total)
    assert [resolution(a, b, size_ratio=ratio) for ratio in (1, 4)] == pytest.approx([margin, margin / 2])


def test_the_resolution_of_an_rmse_is_in_its_own_units():
    a, b = (UserTotals(entry(0, seed).total, np.ones(400), root=True) for seed in (1, 2))
    found = compare(a, b, False, seed="s")
    assert resolution(a, b, size_ratio=1) == pytest.approx((found.high - found.low) / 2, rel=0.1)
