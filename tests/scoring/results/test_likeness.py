"""Sketches tell copies from independent work, and their keys bring few strangers together."""

from itertools import combinations

import numpy as np
import pandas as pd
import polars as pl
import pytest

import scoring
from scoring.metrics.ordered_lists import OrderedLists
from scoring.results.likeness import Sketch, sketch
from scoring.tasks.predictions import ListPredictions, ValuePredictions


def of_values(values):
    return Sketch.from_text(
        sketch(ValuePredictions("qualifying", [], np.asarray(values, float)), "key").to_text()
    )


def of_lists(items):
    ids, item = np.unique(items, return_inverse=True)
    lists = OrderedLists(np.full(len(items), items.shape[1]), item.ravel(), pl.Series(ids).cast(pl.String))
    return sketch(ListPredictions("qualifying", [], lists), "key")


def is_found(first, second):
    return bool(first.likeness(second) and set(first.bands()) & set(second.bands()))


@pytest.mark.parametrize("seed", range(5))
def test_altered_values_are_found(seed):
    rng = np.random.default_rng(seed)
    values = rng.normal(3.5, 0.5, 5000)
    changed = [np.where(rng.random(5000) < share, 1, values) for share in (0.01, 0.05)]
    for copy in (*changed, values + rng.normal(0, 0.02, 5000), values.round(2), values + 0.01):
        assert is_found(of_values(values), of_values(copy))


def test_one_changed_list_or_a_new_id_hides_nothing():
    items = np.random.default_rng(0).integers(10, 1000, (608, 10))
    changed = items.copy()
    changed[::100] = np.arange(10)
    assert is_found(of_lists(items), of_lists(changed))
    assert not of_lists(items).likeness(of_lists(items[:, ::-1]))


def test_agreement_that_chance_gives_does_not_count():
    rare = (np.random.default_rng(0).random((2, 5000)) < 0.02).astype(float)
    assert not of_values(rare[0]).likeness(of_values(rare[1]))
    assert not of_values([3.5] * 500).likeness(of_values([3.5] * 500))
    assert sketch(ValuePredictions("qualifying", [], np.arange(20.0)), "key") is None


def test_good_models_of_one_truth_seldom_share_a_key():
    rng = np.random.default_rng(0)
    keys = [set(of_values(row).bands()) for row in rng.normal(size=2000) + rng.normal(0, 0.2, (100, 2000))]
    assert np.mean([bool(a & b) for a, b in combinations(keys, 2)]) < 0.05


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_seeds_of_mf_on_movielens_are_no_copies_though_as_close_as_a_blurred_one(shared_data):
    ratings = pd.read_csv(shared_data / "ml-latest-small" / "ratings.csv").sample(frac=1, random_state=0)
    training, pairs = ratings[5000:], ratings[:5000]
    runs = [
        np.asarray(scoring.ReferenceModel("mf", seed=seed).fit(training).predict(pairs)) for seed in range(3)
    ]
    assert not any(of_values(a).likeness(of_values(b)) for a, b in combinations(runs, 2))
    assert is_found(of_values(runs[0]), of_values(runs[0] + np.random.default_rng(0).normal(0, 0.03, 5000)))
