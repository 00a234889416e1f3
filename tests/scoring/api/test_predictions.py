import numpy as np
import pandas as pd
import pytest

import scoring
from scoring import InputError

TRUTH = pd.DataFrame({"user": [1, 1, 2, 2], "item": list("baca"), "rating": [5, 1, 4, 2]})
GUESS = pd.Series([4.5, 1.5, 3.5, 2.5])
HELD = pd.DataFrame({"user": [1, 2], "item": ["a", "b"]})

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


@pytest.mark.parametrize(
    ("truth", "guess"), [(TRUTH.sort_values("item"), GUESS), (TRUTH, GUESS.sort_values())]
)
def test_a_series_in_another_order_is_matched_by_label_with_a_warning(truth, guess):
    with pytest.warns(UserWarning, match="matched by label"):
        assert scoring.evaluate(truth, guess) == {"rmse": 0.5}


def test_a_series_with_other_labels_is_matched_by_position():
    truth = TRUTH.set_axis([9, 7, 8, 6])
    assert scoring.evaluate(truth, GUESS) == {"rmse": 0.5}
    with pytest.warns(UserWarning, match="sort_index"):
        scoring.evaluate(truth, GUESS.sort_values())


def test_repeated_labels_in_another_order_are_refused():
    with pytest.raises(InputError, match="labels repeat"):
        scoring.evaluate(TRUTH.set_axis([0, 0, 1, 1]), GUESS.set_axis([0, 1, 0, 1]))


@pytest.mark.parametrize(
    "shape",
    [
        lambda frame: frame.set_index(["user", "item"]),
        lambda frame: frame.set_index(["user", "item"])["prediction"],
        lambda frame: frame.set_index(["item", "user"])["prediction"],
        lambda frame: frame.set_index(["user", "item"])["prediction"].rename_axis([None, None]),
    ],
)
def test_an_index_of_users_and_items_is_matched_by_id(shape):
    shuffled = TRUTH[["user", "item"]].assign(prediction=GUESS).iloc[[2, 0, 3, 1]]
    assert scoring.evaluate(TRUTH, shape(shuffled)) == {"rmse": 0.5}


@pytest.mark.parametrize(
    "lists",
    [
        pd.DataFrame({"user": [1, 2], "items": [["c", "a"], ["b"]]}),
        pd.DataFrame({"user": [1, 2], "recs": [np.array(["a c", "a"]), ("b",)]}),
        pd.Series([["c", "a"], ["b"]], pd.Index([1, 2], name="userId")),
    ],
)
def test_cells_may_hold_whole_lists(lists):
    with pytest.warns(UserWarning, match="1 of 2 lists have fewer"):
        assert scoring.evaluate(HELD, lists, task="topn", metrics="mrr@2") == {"mrr@2": 0.75}


def test_a_set_has_no_order_and_is_refused():
    with pytest.raises(InputError, match="best first, not set"):
        scoring.evaluate(HELD, HELD.assign(item=[{"a"}, {"b"}]), task="topn")


@pytest.mark.parametrize("users", [12, "12", np.int64(12), pd.DataFrame({"user": [12]})])
def test_one_user_gets_one_list(users):
    known = pd.DataFrame({"user": [12, 1, 2], "item": ["a", "a", "b"]})
    assert scoring.ReferenceModel("popular").fit(known).recommend(users)["item"].tolist() == ["b"]


def test_curves_follow_the_lists():
    # User 1 has the relevant item first, and user 2 last.
    found = scoring.curves(TRUTH, [5, 1, 1, 5], relevant=4)
    assert found["roc"].to_numpy().tolist() == [[0, 0, 0], [1, 0.5, 0.5], [2, 1, 1]]
    assert found["precision_recall"].to_numpy().tolist() == [[1, 0.5, 0.5], [2, 1, 0.5]]


def test_weights_count_in_the_mean_over_users():
    weights = pd.DataFrame({"weight": [3.0, 1.0], "user": [1, 2]})
    found = scoring.evaluate(TRUTH, [4, 2, 4, 2], metrics="user_mae", weights=weights)
    assert found == {"user_mae": 0.75}


def test_all_gives_nan_for_what_needs_more_data():
    found = scoring.evaluate(TRUTH, GUESS, metrics="all")
    assert found["mae"] == 0.5
    assert np.isnan(found["tail_rmse"])
