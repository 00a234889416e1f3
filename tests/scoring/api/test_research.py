"""Values by user, comparisons, given folds, grades, settings, and the outputs of other libraries."""

import math
import re
import warnings

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_matrix
from sklearn.metrics import ndcg_score

import scoring
from harness import ROOT
from scoring.baselines import least_squares

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
TRUTH = pd.DataFrame({"userId": ["10", "007", "007", "9"], "item": list("abca"), "rating": [1, 5, 3, 4]})


@pytest.fixture(scope="module")
def ratings():
    return scoring.read_ratings(ROOT / "fixtures/synthetic-ratings.csv").query("user < 150")


def test_the_page_on_other_libraries_runs(monkeypatch):
    pytest.importorskip("surprise"), pytest.importorskip("implicit")
    monkeypatch.chdir(ROOT)
    page, names = (ROOT / "docs/other-libraries.md").read_text(), {}
    with warnings.catch_warnings(action="ignore"):
        exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), names)
    assert list(names["ranks"].index) == ["als", "random"]


def test_each_user_has_their_own_values_under_their_own_id():
    found = scoring.evaluate(TRUTH, [2, 2, 7, 4], metrics=["rmse", "precision@1"], relevant=4, per_user=True)
    assert found.index.name == "userId"
    assert found["rmse"].to_dict() == pytest.approx({"10": 1, "007": math.sqrt(12.5), "9": 0})
    assert found["precision@1"].fillna(-1).to_dict() == {"10": -1, "007": 0, "9": 1}


def test_values_by_user_skip_strangers_and_metrics_that_are_no_mean():
    truth, lists = pd.DataFrame({"user": [10, 9], "item": [1, 2]}), {9: [1, 2], "x": [1], 10: [1]}
    keywords = {"task": "topn", "training": truth.assign(item=[3, 1]).head(1), "per_user": True}
    found = scoring.evaluate(truth, lists, metrics="all", **keywords)
    assert found["mrr@10"].to_dict() == {10: 1, 9: 0.5} and "coverage@10" not in found
    with pytest.raises(scoring.InputError, match="coverage@5 is not a mean"):
        scoring.evaluate(truth, lists, metrics="coverage@5", **keywords)


def test_compare_orders_models_and_pairs_their_users_whatever_else_they_list():
    rng = np.random.default_rng(0)
    truth = pd.DataFrame({"user": range(200), "item": 0})
    lists = {user: list(rng.permutation(20)) for user in range(200)}
    nudged = lists | {u: [0, *own[:1], *own[2:]] for u, own in lists.items() if own[1] == 0} | {"x": [1]}
    found = scoring.compare(truth, {"a": lists, "same": lists, "nudged": nudged}, task="topn", metric="mrr")
    assert found["score"]["a"] == pytest.approx(np.mean([1 / (1 + own.index(0)) for own in lists.values()]))
    assert found[["rank_low", "rank_high"]].T.to_dict("list") == {
        "nudged": [1, 1],
        "a": [2, 3],
        "same": [2, 3],
    }
    assert found.index[0] == "nudged" and found["low"]["nudged"] < found["score"]["a"]


def test_compare_names_the_model_at_fault():
    with pytest.raises(scoring.InputError, match=r"^short: expected one prediction for each of 4"):
        scoring.compare(TRUTH, {"whole": [3] * 4, "short": [3]})


@pytest.mark.parametrize(("model", "task"), [("bias", "rating"), ("knn", "topn")])
def test_the_folds_of_k_folds_give_what_their_number_does(ratings, model, task):
    folds = scoring.k_folds(ratings, 3)
    drawn = scoring.cross_validate(model, ratings, folds=3, task=task).iloc[:, :1]
    renamed = [(fold.training, fold.test.rename(columns={"user": "userId"})) for fold in folds]
    for given in (folds, iter(renamed)):
        pd.testing.assert_frame_equal(
            scoring.cross_validate(model, folds=given, task=task).iloc[:, :1], drawn
        )


def test_given_folds_are_used_as_they_are_and_a_leak_is_named():
    folds = [(TRUTH[:2], TRUTH[2:]), (TRUTH[1:], TRUTH[:2])]
    with pytest.warns(UserWarning, match="fold 2: 1 of the truth's 2 rows is also in the training"):
        assert scoring.cross_validate("mean", folds=folds, metrics="mae")["mae"].tolist() == [0.5, 2]


@pytest.mark.parametrize("folds", [3, [], (TRUTH, TRUTH), [(TRUTH, TRUTH[:0])], [(TRUTH, TRUTH.iloc[:, :2])]])
def test_folds_that_cannot_be_used_are_refused(folds):
    with pytest.raises(scoring.InputError, match="fold"):
        scoring.cross_validate("mean", folds=folds)


@pytest.mark.parametrize("gain", ["linear", "exponential"])
def test_graded_lists_agree_with_scikit_learn(gain):
    rng = np.random.default_rng(0)
    grades, scores = rng.integers(1, 6, (30, 12)) * (rng.random((30, 12)) < 0.6), rng.random((30, 12))
    found = scoring.evaluate(
        csr_matrix(grades), (-scores).argsort(), task="topn", metrics="ndcg@5", graded=True, gain=gain
    )
    assert found["ndcg@5"] == pytest.approx(
        ndcg_score(grades if gain == "linear" else 2**grades - 1, scores, k=5)
    )


def test_a_setting_reaches_the_model_and_its_folds():
    # With one round, item b's offset is (5 − 3.25) / (1 + 0.75), and a new user has none.
    model = scoring.ReferenceModel("bias", item_damping=0.75, rounds=1)
    new = pd.DataFrame({"user": ["new"], "item": ["b"], "rating": [5]})
    assert model.fit(TRUTH).predict(new) == pytest.approx([4.25])
    assert scoring.cross_validate(model, folds=[(TRUTH, new)])["rmse"].tolist() == pytest.approx([0.75])


@pytest.mark.parametrize("name", ["bias", "knn", "mf", "implicit"])
def test_every_setting_changes_the_predictions(ratings, name):
    few = ratings.query("user < 30")
    usual = scoring.ReferenceModel(name).fit(few)
    for setting in usual.settings:
        assert (
            scoring.ReferenceModel(name, **{setting: 2}).fit(few).predict(few) != usual.predict(few)
        ).any()


def test_many_factors_are_solved_as_few_are(ratings, monkeypatch):
    model = scoring.ReferenceModel("mf", regularisation=8)
    by_table = model.fit(ratings).predict(ratings)
    monkeypatch.setattr(least_squares, "_MOST_TABLE_CELLS", 0)
    assert model.fit(ratings).predict(ratings) == pytest.approx(by_table)


@pytest.mark.parametrize(
    "setting", [{"factor": 2}, {"factors": 2.5}, {"factors": 0}, {"regularisation": math.nan}]
)
def test_a_bad_setting_is_refused(setting):
    with pytest.raises(scoring.InputError, match=r"Choose from: factors|must be"):
        scoring.ReferenceModel("mf", **setting)


def test_arrays_of_lists_lose_their_padding_and_need_their_users():
    truth = csr_matrix([[0, 0, 0], [0, 0, 1], [1, 0, 0]])
    lists = np.array([[0, -1, -1], [0, 2, 1]]), np.array([[1, 0, 0], [1, -3.4028235e38, 0]], np.float32)
    assert scoring.evaluate(truth, lists, task="topn", metrics="mrr", users=[2, 1]) == {"mrr": 0.5}
    with pytest.raises(scoring.InputError, match="nothing says whose the 2 lists are"):
        scoring.evaluate(truth, lists, task="topn")


def test_a_positive_among_its_published_negatives_counts_once(tmp_path):
    (tmp_path / "test.negative").write_text("(0,25)\t7\t25\t30\n(1,3)\t7\t8\t2\n")
    with pytest.warns(UserWarning, match="1 of those the held-out item"):
        truth, candidates = scoring.read_negatives(tmp_path / "test.negative")
    assert (truth.to_numpy().tolist(), len(candidates)) == ([[0, 25], [1, 3]], 7)
    scored, keywords = candidates.assign(score=candidates["item"] / 7), {"task": "sampled", "metrics": "mrr"}
    with pytest.warns(UserWarning, match="1 row repeated a held-out item"):
        twice = scoring.evaluate(truth, pd.concat([scored, scored.query("item == 25")]), **keywords)
    assert (
        twice["mrr"]
        == scoring.evaluate(truth, scored, **keywords)["mrr"]
        == pytest.approx((1 / 2 + 1 / 3) / 2)
    )
    with pytest.raises(scoring.InputError, match="only once"):
        scoring.evaluate(truth, pd.concat([scored, scored.query("item == 25").assign(score=0)]), **keywords)


@pytest.mark.parametrize("line", ["1\t25\t5\t978824351", "(1,3)\t1,064", "(1,3)", "(0,3)\t8"])
def test_a_line_that_is_no_users_negatives_is_refused(tmp_path, line):
    (tmp_path / "negatives").write_text(f"(0,25)\t7\n{line}\n")
    with pytest.raises(scoring.InputError, match=r"^line 2"):
        scoring.read_negatives(tmp_path / "negatives")


def test_some_users_are_scored_alone_in_each_form_that_implicit_gives():
    truth, one = csr_matrix([[1, 0], [0, 1], [1, 0]]), (np.array([0, 1]), np.array([0.9, 0.1]))
    for lists, users in ((one, 1), ({1: one}, [1]), (tuple(map(np.atleast_2d, one)), [1])):
        with pytest.warns(UserWarning, match="left out 2 users"):
            assert scoring.evaluate(truth, lists, task="topn", metrics="mrr", users=users) == {"mrr": 0.5}


def test_grades_too_large_for_a_power_are_refused():
    with pytest.raises(scoring.InputError, match="would overflow"):
        scoring.evaluate(csr_matrix([[2000, 5]]), {0: [0, 1]}, task="topn", metrics="dcg@2", graded=True)


def test_a_model_sees_one_kind_of_id_in_a_given_fold():
    class Recall:
        def fit(self, training):
            self.known = training.set_index("item")["rating"]

        def predict(self, pairs):
            return pairs["item"].map(self.known).fillna(0).to_numpy()

    training = pd.DataFrame({"user": [1], "item": [7], "rating": [4]})
    with pytest.warns(UserWarning, match="no user of the test rows is in training"):
        found = scoring.cross_validate(Recall(), folds=[(training, training.assign(user="2", item="7"))])
    assert found["rmse"].tolist() == [0]
