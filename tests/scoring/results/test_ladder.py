import numpy as np
import pytest
from scipy import stats

from scoring.results.ladder import passes


def test_the_first_submission_passes():
    assert passes(np.array([9.0, 100.0]), None)


def test_the_same_submission_again_does_not_pass():
    losses = np.array([0.1, 0.2, 0.7])
    assert not passes(losses, losses.copy())


def test_the_margin_has_one_degree_of_freedom_fewer_than_there_are_rows():
    # Changes of -3, -1 and 1 have mean -1. The margin is 2/√3 = 1.15, or 0.94 with three degrees of freedom.
    best = np.array([5.0, 6.0, 7.0])
    assert not passes(best + np.array([-3, -1, 1]), best)
    assert passes(best + np.array([-3, -1, 1]) - 0.16, best)


def test_passing_is_a_paired_t_statistic_below_minus_one():
    rng = np.random.default_rng(0)
    best = rng.exponential(size=50)
    tries = best + rng.normal(-0.01, 0.1, size=(200, 50))
    expected = stats.ttest_rel(tries, best[None], axis=1).statistic < -1
    assert 50 < expected.sum() < 150
    assert [passes(losses, best) for losses in tries] == expected.tolist()


def test_a_gain_on_one_row_alone_never_passes_by_rounding():
    best = np.random.default_rng(0).exponential(size=300)
    assert not any(passes(np.where(np.arange(300) == row, 0, best), best) for row in range(300))


@pytest.mark.parametrize("losses", [[], [np.nan, 1.0], [np.inf, 1.0]])
def test_a_submission_without_a_score_does_not_pass(losses):
    assert not passes(np.array(losses), None)


def test_losses_on_other_rows_cannot_be_compared():
    with pytest.raises(ValueError, match="cannot be paired"):
        passes(np.ones(3), np.ones(1))
