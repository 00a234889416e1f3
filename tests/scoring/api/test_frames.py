import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import root_mean_squared_error

import scoring
from scoring import InputError
from scoring.data.settings import SplitSettings
from scoring.folder.making import make_split

ROOT = Path(__file__).resolve().parents[3]
FIXTURE = ROOT / "fixtures" / "synthetic-ratings.csv"
WORKED = pd.DataFrame({"user": "u", "item": list("abcde"), "rating": [5, 3, 4, 1, 3]}, index=[9, 7, 8, 5, 6])
PREDICTED = [4.5, 4, 3, 2, 3]

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture(scope="module")
def ratings():
    return scoring.read_ratings(FIXTURE)


def pairs(frame):
    return set(zip(frame.iloc[:, 0], frame.iloc[:, 1], strict=True))


def test_the_examples_in_the_manual_run(monkeypatch):
    monkeypatch.chdir(ROOT)
    page = (ROOT / "docs" / "library.md").read_text()
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), {})
    assert all(name in page and getattr(scoring, name) for name in scoring.__all__)


def test_reading_agrees_with_pandas(ratings):
    plain = pd.read_csv(FIXTURE)
    assert ratings[["user", "item", "rating"]].to_numpy().tolist() == plain.iloc[:, :3].to_numpy().tolist()
    assert (ratings["time"] == pd.to_datetime(plain["timestamp"], unit="s", utc=True)).all()


def test_ids_stay_text_where_a_number_would_lose_something(tmp_path):
    (tmp_path / "r.csv").write_text("user,item,rating\n007,1,3\n7,12345678901234567890,4\n007,1,5\n")
    frame = scoring.read_ratings(tmp_path / "r.csv")
    assert frame.to_numpy().tolist() == [["7", "12345678901234567890", 4], ["007", "1", 5]]
    assert frame.attrs["duplicates"] == 1
    assert len(scoring.read_ratings(tmp_path / "r.csv", keep_repeats=True)) == 3


@pytest.mark.parametrize("task", ["rating", "sampled"])
def test_a_split_of_ones_own_frame_is_that_of_the_command(tmp_path, task):
    own = pd.read_csv(FIXTURE).sample(frac=1, random_state=0).assign(note="kept")
    sets = scoring.split(own, task=task, seed="s")
    make_split(FIXTURE, tmp_path / "s", seed="s", settings=SplitSettings(task=task, keep_ids=True))
    for name in ("public/training", "public/probe", "secret/quiz", "secret/test"):
        rows = getattr(sets, name.partition("/")[2])
        assert pairs(rows) == pairs(pd.read_csv(tmp_path / "s" / f"{name}.csv"))
        assert rows.equals(own.loc[rows.index])
    if task == "sampled":
        assert pairs(sets.candidates()) == pairs(pd.read_csv(tmp_path / "s" / "public" / "qualifying.csv"))


@pytest.mark.parametrize(
    "change",
    [
        pytest.param(lambda f: f.astype({"user": "category", "item": float, "rating": "Int64"}), id="types"),
        pytest.param(lambda f: f.astype({"user": str, "item": object, "rating": str}), id="text"),
        pytest.param(lambda f: f.assign(time=f["time"].dt.tz_convert("Asia/Tokyo")), id="zone"),
        pytest.param(lambda f: f.assign(time=f["time"].astype(str)), id="times as text"),
        pytest.param(lambda f: f.assign(time=f["time"].dt.tz_convert(None).dt.as_unit("ns")), id="naive"),
    ],
)
def test_column_types_do_not_change_a_split(ratings, change):
    assert scoring.split(change(ratings), seed=1).test.index.equals(scoring.split(ratings, seed=1).test.index)


@pytest.mark.parametrize(
    "predictions",
    [
        pytest.param(PREDICTED, id="list"),
        pytest.param(np.array(PREDICTED)[:, None], id="column"),
        pytest.param(pd.Series(PREDICTED), id="fresh series"),
        pytest.param(pd.Series(PREDICTED, WORKED.index).sort_index(), id="reordered series"),
        pytest.param(WORKED.assign(prediction=PREDICTED).iloc[::-1], id="truth with a column added"),
        pytest.param(WORKED.assign(prediction=PREDICTED, note=None), id="frame with an empty column"),
    ],
)
def test_any_shape_of_predictions_gives_the_worked_values(predictions):
    found = scoring.evaluate(WORKED, predictions, metrics=["RMSE", "kendall", "precision@3"], relevant=4)
    assert found == pytest.approx({"rmse": 0.806226, "kendall": 0.6, "precision@3": 0.5}, abs=1e-6)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: scoring.evaluate(WORKED, [1, 2]), "each of 5 rows"),
        (lambda: scoring.evaluate(WORKED, [1, 2, np.nan, 4, 5]), "user u, item c is nan"),
        (lambda: scoring.evaluate(WORKED, PREDICTED, metrics="rsme"), "rmse"),
        (lambda: scoring.evaluate(WORKED, PREDICTED, relevent=4), "Choose from: .*relevant"),
        (lambda: scoring.split(WORKED.drop(columns="user")), "no user column"),
        (lambda: scoring.split(WORKED.assign(rating=[1, None, 3, 4, 5])), "index 7 has no rating"),
        (lambda: scoring.split(WORKED), "random"),
        (lambda: scoring.split(WORKED, protocol="kfold"), "k_folds"),
        (lambda: scoring.ReferenceModel("bias").predict(WORKED), "fit"),
        (lambda: scoring.cross_validate("bias", WORKED[["user", "item"]], metrics="mae"), "needs ratings"),
        (lambda: scoring.cross_validate("bias", WORKED, task="sampled"), "rating, topn"),
    ],
)
def test_a_mistake_is_explained(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_strangers_get_the_fallback_and_lists_leave_out_what_was_had():
    known = pd.DataFrame({"user": [1, 1, 2, 3], "item": ["a", "b", "b", "c"], "rating": [1, 2, 4, 5]})
    assert scoring.ReferenceModel("bias").fit(known).predict(pd.DataFrame({"user": [9], "item": ["z"]})) == [
        3
    ]
    lists = scoring.ReferenceModel("popular").fit(known).recommend([9, 1, 8, 9], k=2)
    assert lists.to_numpy().tolist() == [[9, "b", 1], [9, "a", 2], [1, "c", 1], [8, "b", 1], [8, "a", 2]]


def test_four_positives_get_sixteen_unseen_items_afresh_in_each_epoch():
    had = pd.DataFrame({"user": "u", "item": list("abcd")})
    first, again, second = (scoring.sample_negatives(had, epoch=n, catalogue="abcdefgh") for n in (0, 0, 1))
    assert len(first) == 16
    assert set(first["item"]) <= set("efgh")
    assert first.equals(again)
    assert not first.equals(second)


class UserMean:
    fitted = False

    def fit(self, training):
        assert not self.fitted
        self.fitted, self.means = True, training.groupby("user")["rating"].mean()

    def predict(self, pairs):
        assert list(pairs.columns) == ["user", "item", "time"]
        return pairs["user"].map(self.means).fillna(3) + 2  # off the scale, and scored as given


def test_cross_validation_agrees_with_scikit_learn_on_the_same_folds(ratings):
    expected = []
    for fold in scoring.k_folds(ratings, 3, seed=7):
        means = fold.training.groupby("user")["rating"].mean()
        expected.append(
            root_mean_squared_error(fold.test["rating"], fold.test["user"].map(means).fillna(3) + 2)
        )
    table = scoring.cross_validate(UserMean(), ratings, folds=3, seed=7)
    assert table["rmse"].tolist() == pytest.approx(expected, abs=1e-12)
    assert (table[["fit_seconds", "predict_seconds"]] > 0).all(axis=None)


class Counts:
    def fit(self, training):
        self.counts = training["item"].value_counts()

    def predict(self, pairs):
        return pairs["item"].map(self.counts).fillna(0)


def test_cross_validated_lists_agree_with_a_plain_loop(ratings):
    expected = []
    for fold in scoring.k_folds(ratings, 2):
        counts = fold.training["item"].value_counts()
        ranked = sorted(counts.index, key=lambda item: (-counts[item], item))
        had = fold.training.groupby("user")["item"].agg(set)
        held = fold.test[fold.test["item"].isin(ranked)].groupby("user")["item"].agg(set)
        tops = {user: [item for item in ranked if item not in had.get(user, ())][:5] for user in held.index}
        expected.append(np.mean([len(items & set(tops[user])) / 5 for user, items in held.items()]))
    for model, task in ((Counts(), "topn"), ("popular", None), (scoring.ReferenceModel("popular"), None)):
        table = scoring.cross_validate(model, ratings, folds=2, task=task, metrics="precision@5")
        assert table["precision@5"].tolist() == pytest.approx(expected)
