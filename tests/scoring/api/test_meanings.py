"""Frames and arguments whose meaning takes more than their cells."""

import random
import warnings

import numpy as np
import pandas as pd
import pytest

import scoring

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

RATINGS = pd.DataFrame(
    [(user, item, 1 + (user * item) % 5, 1_700_000_000 + item) for user in range(12) for item in range(8)],
    columns=["user", "item", "rating", "time"],
)
LISTS = pd.DataFrame({"user": [1, 2], "items": [[5, 6], [7, 8]]})
TRUTH = pd.DataFrame({"user": [1, 2], "item": [5, 8]})


def mrr(truth, predictions):
    return scoring.evaluate(truth, predictions, task="topn", metrics="mrr@2")["mrr@2"]


def test_a_model_finds_ids_that_are_written_as_floats():
    floats = RATINGS.assign(user=RATINGS["user"].map("{}.0".format), item=RATINGS["item"].map("{}.0".format))
    expected = scoring.ReferenceModel("bias").fit(RATINGS).predict(RATINGS)
    model = scoring.ReferenceModel("bias").fit(floats)
    assert len(set(expected)) > 1
    assert model.predict(floats).tolist() == model.predict(RATINGS).tolist() == expected.tolist()
    assert scoring.ReferenceModel("popular").fit(floats[1:]).recommend("0.0")["item"].tolist() == ["0.0"]


def test_weights_find_ids_that_are_written_as_floats():
    truth = pd.DataFrame({"user": "a", "item": ["1.0", "2.0"], "rating": [1, 5]})
    weights = pd.DataFrame({"item": ["1.0", "2.0"], "weight": [3, 1]})
    assert scoring.evaluate(truth, [1, 1], metrics="item_mae", weights=weights) == {
        "item_mae": (0 * 3 + 4) / 4
    }


@pytest.mark.parametrize("kind", [np.random.default_rng, np.random.RandomState, np.random.PCG64])
@pytest.mark.parametrize(
    "draw",
    [
        lambda seed: list(scoring.split(RATINGS, protocol="random", seed=seed).test.index),
        lambda seed: list(scoring.k_folds(RATINGS, 2, seed=seed)[0].test.index),
        lambda seed: list(scoring.cross_validate("mean", RATINGS, folds=2, seed=seed)["rmse"]),
        lambda seed: list(scoring.sample_negatives(RATINGS[::3], epoch=0, seed=seed)["item"]),
    ],
    ids=["split", "k_folds", "cross_validate", "sample_negatives"],
)
def test_a_generator_is_a_seed(kind, draw):
    assert draw(kind(1)) == draw(kind(1)) != draw(kind(2))


def test_a_seed_that_has_no_value_to_read_is_refused():
    with pytest.raises(scoring.InputError, match="a seed is an integer"):
        scoring.split(RATINGS, seed=random.Random(1))


def test_a_column_of_dicts_is_ignored():
    truth = TRUTH.assign(rating=[5, 1])
    made = pd.DataFrame(
        {"uid": [1, 2], "iid": [5, 8], "r_ui": [5, 1], "est": [2, 5], "details": [{"k": 3}, {}]}
    )
    with pytest.warns(UserWarning, match="ignored the column.s. 'details'"):
        assert scoring.evaluate(truth, made)["rmse"] == pytest.approx(((9 + 16) / 2) ** 0.5)


@pytest.mark.parametrize("form", [list, dict, np.array])
def test_items_may_come_with_their_scores(form):
    cells = [form([(5, 0.9), (6, 0.1)]), form([(7, 0.9), (8, 0.1)])]
    assert mrr(TRUTH, LISTS.assign(items=cells)) == 0.75


def test_a_list_of_scores_is_not_the_list_of_items():
    frame = pd.DataFrame({"user": [1, 2], "scores": [[0.9, 0.1]] * 2, "recs": LISTS["items"]})
    with pytest.warns(UserWarning, match="'scores'"):
        assert mrr(TRUTH, frame) == 0.75


def test_a_series_of_distances_keeps_its_name():
    index = pd.MultiIndex.from_tuples([(1, 5), (1, 6)], names=["user", "item"])
    assert mrr(TRUTH[:1], pd.Series([0.1, 0.9], index, name="distance")) == 1


@pytest.mark.parametrize("cells", [[[9, 6], [7]], ["9 6", "7"]])
def test_a_truth_may_hold_lists(cells):
    assert mrr(pd.DataFrame({"user": [1, 2], "items": cells}), LISTS) == 0.75


def test_lists_cannot_be_split():
    with pytest.raises(scoring.InputError, match="explode"):
        scoring.k_folds(LISTS, 2)


@pytest.mark.parametrize("column", [{"click": [0, 1]}, {"label": [False, True]}])
def test_only_the_rows_that_say_yes_are_answers(column):
    assert mrr(pd.DataFrame({"user": 1, "item": [5, 6], **column}), LISTS) == 0.5


@pytest.mark.parametrize(
    ("work", "words"),
    [
        (lambda: scoring.k_folds(RATINGS.assign(spam=RATINGS["item"] > 6), 2), "the column 'spam'"),
        (lambda: scoring.k_folds(RATINGS.assign(time="Weekend"), 2), "'time' holds words"),
        (
            lambda: scoring.split(
                RATINGS.assign(rating=RATINGS["item"] % 2), task="topn", protocol="random", share=0.5, seed=0
            ),
            "labelled 0",
        ),
        (
            lambda: scoring.cross_validate("popular", RATINGS.assign(rating=RATINGS["item"] % 2), folds=2),
            "labelled 0",
        ),
        (
            lambda: scoring.cross_validate("bias", RATINGS, folds=2, metrics="ndcg@10"),
            "only each user's held-out",
        ),
        (
            lambda: scoring.evaluate(RATINGS, RATINGS["rating"], metrics="ndcg@10"),
            "only each user's held-out",
        ),
    ],
)
def test_a_doubt_about_a_frame_is_a_warning_at_the_callers_line(work, words):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        work()
    assert [warning.filename for warning in caught if words in str(warning.message)] == [__file__]


def test_a_temporal_split_warns_if_reading_has_dropped_the_past(tmp_path):
    pd.concat([RATINGS, RATINGS[:1].assign(time=1_800_000_000)]).to_csv(tmp_path / "log", index=False)
    with pytest.warns(UserWarning, match="keep_repeats=True"):
        scoring.split(scoring.read_ratings(tmp_path / "log"), protocol="temporal", cuts=(0.5, 0.75))
    sets = scoring.split(
        scoring.read_ratings(tmp_path / "log", keep_repeats=True), protocol="temporal", cuts=(0.5, 0.75)
    )
    assert 0 in sets.training.index and list(sets.set_aside.index) == [len(RATINGS)]


def test_a_model_may_mask_items_with_minus_infinity():
    class Masking:
        def __init__(self, mask):
            self.mask = mask

        def fit(self, training):
            pass

        def predict(self, pairs):
            return np.where(pairs["item"] < 4, self.mask, pairs["item"])

    masked, low = (
        scoring.cross_validate(Masking(mask), RATINGS, folds=2, task="topn") for mask in (-np.inf, -9)
    )
    assert list(masked["ndcg@10"]) == list(low["ndcg@10"])


@pytest.mark.parametrize(
    ("work", "ending"),
    [
        (lambda: scoring.split(RATINGS, scale=("1-5",)), "not 1-5. Try scale=(1, 5)"),
        (lambda: scoring.split(RATINGS, scale=(5.0, 1.0)), "not 5,1. Try scale=(1, 5)"),
        (lambda: scoring.split(RATINGS, protocol="random", share=np.float64(2)), "not 2.0"),
        (lambda: scoring.split(RATINGS[["item", "time"]]), "among 'item', 'time'. Rename one to 'user'"),
    ],
)
def test_refusals_hold_no_python_text(work, ending):
    with pytest.raises(scoring.InputError) as caught:
        work()
    assert str(caught.value).endswith(ending)


@pytest.mark.parametrize(
    ("frame", "words"),
    [
        (RATINGS.rename(columns={"rating": "enjoyment"}), "the numbers in 'enjoyment' were skipped"),
        (RATINGS.set_axis(pd.Index(["train", "test"] * 48, name="split")), "the column 'split'"),
        (RATINGS.assign(index=RATINGS["item"] > 3), "the column 'index'"),
    ],
)
def test_a_column_or_index_that_may_matter_is_named(frame, words):
    with pytest.warns(UserWarning, match=words):
        scoring.ReferenceModel("mean").fit(frame)


@pytest.mark.filterwarnings("error")
def test_row_numbers_and_ids_in_a_frame_bring_no_warning():
    frame = RATINGS.drop(columns="rating").reset_index().assign(order_id=range(96))
    scoring.ReferenceModel("popular").fit(frame.set_axis([0, 1] * 48))


def test_the_entries_of_a_list_are_ids_as_they_are():
    truth = pd.DataFrame({"user": [1], "item": ["Heat"]})
    assert mrr(truth, pd.DataFrame({"user": [1], "items": [["9.99", "Heat"]]})) == 0.5
    assert mrr(truth, pd.DataFrame({"user": 1, "item": ["9.99", "Heat"], "rank": [1, 2]})) == 0.5


def test_pairs_in_the_lists_of_a_truth_bring_a_warning():
    with pytest.warns(UserWarning, match="the truth lists tuples"):
        mrr(pd.DataFrame({"user": [1], "items": [[(5, 1), (6, 0)]]}), LISTS)
