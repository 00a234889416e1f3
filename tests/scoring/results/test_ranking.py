import pytest

from scoring.results.ranking import Entry, select_finals, standings, target_score

ENTRIES = [Entry(4, 1, 0.9), Entry(2, 2, 0.9), Entry(1, 1, 0.95), Entry(3, 3, None), Entry(5, 2, 0.95)]


@pytest.mark.parametrize(("higher_is_better", "submissions"), [(False, [2, 4]), (True, [1, 5])])
def test_each_team_stands_on_its_best_score_and_the_earlier_wins_a_tie(higher_is_better, submissions):
    assert [entry.submission for entry in standings(ENTRIES, higher_is_better)] == submissions


@pytest.mark.parametrize(("ladder", "filled"), [(False, 2), (True, 4)])
def test_the_best_score_fills_a_free_final_and_on_the_ladder_the_later_of_equals(ladder, filled):
    assert select_finals(ENTRIES, [3], 2, False, ladder) == [3, filled]


def test_a_target_lies_on_the_better_side_of_the_reference():
    assert target_score(0.9525, 0.2, False) == 0.762
    assert target_score(-0.5, 0.2, True) == -0.4
