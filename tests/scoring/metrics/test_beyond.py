import math
from collections import Counter
from itertools import combinations
from statistics import fmean

import numpy as np
import polars as pl
import pytest
from sklearn.metrics.pairwise import cosine_similarity

from scoring.metrics import UnavailableError, similarity
from tests.scoring.metrics.examples import Example, random_example, rows


@pytest.mark.parametrize("task", ["rating", "sampled", "topn"])
@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("k", [2, 4])
def test_beyond_accuracy_metrics_follow_their_definitions_with_ties_broken_by_id(task, seed, k):
    example = random_example(task, seed, users=12)
    tops = {u: sorted(scores, key=lambda i: (-scores[i], i))[:k] for u, scores in example.scores.items()}
    counts = Counter(item for _, item, _ in rows(example.training))
    raters = {item: {u for u, rated in example.training.items() if item in rated} for item in counts}
    users = len(set().union(*raters.values()))
    shown = [sum(item in top for top in tops.values()) for item in counts]

    def distance(a, b):
        return 1 - len(raters[a] & raters[b]) / math.sqrt(counts[a] * counts[b])

    def surprise(user):
        unseen = set(counts) - {*example.training[user], *example.probe[user]}
        obvious = sorted(unseen if task == "topn" else example.scores[user], key=lambda i: (-counts[i], i))[
            :k
        ]
        found = [i for i in tops[user] if example.truth[user].get(i, 0) >= 3 and i not in obvious]
        return len(found) / (k if task == "topn" else len(tops[user]))

    expected = {
        "coverage": fmean(times > 0 for times in shown),
        "gini": sum(abs(a - b) for a in shown for b in shown) / (2 * len(shown) * sum(shown)),
        "novelty": fmean(
            fmean(-math.log2((counts[i] + 1) / (users + 1)) for i in top) for top in tops.values()
        ),
        "diversity": fmean(
            fmean(distance(*two) for two in combinations(top, 2)) for top in tops.values() if top[1:]
        ),
        "serendipity": fmean(surprise(u) for u, rated in example.truth.items() if max(rated.values()) >= 3),
    }
    evaluation = example.evaluation(relevant=3)
    assert {name: evaluation.value(f"{name}@{k}") for name in expected} == pytest.approx(expected, abs=1e-9)


def test_a_cold_item_is_outside_the_catalogue_and_like_no_other():
    evaluation = Example("rating", {0: {1: 5, 9: 5}}, {0: {1: 3, 9: 4}}, {5: {1: 3, 2: 3}}).evaluation()
    values = [evaluation.value(f"{name}@2") for name in ("coverage", "gini", "novelty", "diversity")]
    assert values == pytest.approx([0.5, 0.5, 0.5, 1])


def test_diversity_by_genre_needs_no_training_set():
    items = pl.DataFrame({"item": ["1", "2", "3", "4"], "genres": ["Drama|War", "Drama", None, "War"]})
    example = Example("topn", {0: {1: 1}}, {0: {1: 3, 2: 2, 3: 1}})
    evaluation = example.evaluation(diversity="genres", loaders={"items": lambda: items})
    assert evaluation.value("diversity@3") == pytest.approx(1 - math.sqrt(0.5) / 3)


def test_diversity_by_genre_says_when_there_are_no_genres():
    with pytest.raises(UnavailableError, match=r"diversity@3 needs the items' genres.*items="):
        random_example("topn", 0).evaluation(diversity="genres").value("diversity@3")


@pytest.mark.parametrize(
    ("words", "cells"), [(0, 0), (0, math.inf), (math.inf, 0)], ids=["sparse", "dense", "bit sets"]
)
def test_every_way_of_finding_cosines_agrees_with_scikit_learn(monkeypatch, words, cells):
    monkeypatch.setattr(similarity, "_WORDS_PER_PRODUCT", words)
    monkeypatch.setattr(similarity, "_CELLS_PER_SORTED_VALUE", cells)
    monkeypatch.setattr(similarity, "_BLOCK_CELLS", 1)
    rng = np.random.default_rng(0)
    matrix = rng.random((300, 5000)) < 0.02
    matrix[-1] = False
    left, right = rng.integers(300, size=(2, 3000))
    monkeypatch.setattr(similarity, "PAIRS_AT_ONCE", 64)
    cosines, expected = (
        similarity.Cosines(*np.nonzero(matrix), len(matrix)),
        cosine_similarity(matrix.astype(float)),
    )
    owner, item = np.arange(len(left)).repeat(2), np.stack([left, right], axis=1).ravel()
    for count in (len(item) // 4 * 2, len(item)):  # the second time, half of the pairs are remembered
        found = cosines.sum_by_owner(owner[:count], item[:count], count // 2)
        assert found == pytest.approx(expected[left, right][: count // 2], abs=1e-9)
