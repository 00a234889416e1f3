"""The reference models against figures that other libraries and scripts give on MovieLens latest-small."""

import numpy as np
import pandas as pd
import pytest

import scoring
from scoring.data.settings import SplitSettings
from scoring.folder.making import make_split

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture(scope="module")
def source(shared_data):
    return shared_data / "ml-latest-small" / "ratings.csv"


@pytest.fixture(scope="module")
def sampled(source, tmp_path_factory):
    """For five seeds: the public ratings, the candidates in their published order, and all the answers."""
    found = []
    for seed in "abcde":
        out = tmp_path_factory.mktemp("sampled") / "split"
        make_split(source, out, seed=seed, settings=SplitSettings(task="sampled", publish_times="none"))
        training, probe, candidates, quiz, test = (
            pd.read_csv(out / f"{name}.csv")
            for name in ("public/training", "public/probe", "public/qualifying", "secret/quiz", "secret/test")
        )
        found.append((pd.concat([training, probe]), candidates, pd.concat([quiz, test])))
    return found


def hit_rate(sampled, model):
    rates = [
        scoring.evaluate(truth, pairs.assign(score=model(known, pairs)), task="sampled", metrics="hr@10")[
            "hr@10"
        ]
        for known, pairs, truth in sampled
    ]
    return np.mean(rates)


def reference(name):
    return lambda known, pairs: scoring.ReferenceModel(name).fit(known).predict(pairs)


@pytest.mark.parametrize(("model", "most"), [("bias", 0.875), ("mf", 0.865)])
def test_five_fold_rmse_is_as_good_as_surprises(source, model, most):
    assert 0.8 < scoring.cross_validate(model, scoring.read_ratings(source), folds=5)["rmse"].mean() <= most


def test_a_constant_score_hits_a_tenth_of_the_time(sampled):
    assert hit_rate(sampled, lambda known, pairs: 1.0) == pytest.approx(0.1, abs=1e-12)


@pytest.mark.parametrize(
    "model",
    [
        pytest.param(lambda known, pairs: np.arange(len(pairs)), id="last rows"),
        pytest.param(lambda known, pairs: -np.arange(len(pairs)), id="first rows"),
        pytest.param(lambda known, pairs: (pairs["item"] - pairs["item"].mean()).abs(), id="outer ids"),
        pytest.param(lambda known, pairs: pairs["item"], id="high ids"),
        pytest.param(lambda known, pairs: 1.0 - pairs["item"].isin(known["item"]), id="absence"),
    ],
)
def test_nothing_about_the_file_marks_the_positive(sampled, model):
    assert hit_rate(sampled, model) == pytest.approx(0.1, abs=0.02)


def test_popularity_hits_as_often_as_in_a_separate_script(sampled):
    assert hit_rate(sampled, reference("popular")) == pytest.approx(0.62, abs=0.02)


def test_implicit_clearly_beats_popularity(sampled):
    assert hit_rate(sampled[:2], reference("implicit")) >= 0.70
