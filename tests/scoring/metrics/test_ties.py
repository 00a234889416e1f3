"""The closed forms against the mean over every order of tied items, from the plain definitions."""

import math
from collections import Counter
from itertools import groupby, permutations, product
from statistics import fmean

import numpy as np
import pytest

from scoring.metrics import placing
from tests.scoring.metrics.examples import random_example, rows


def orders(scores):
    groups = groupby(sorted(scores, key=scores.get, reverse=True), key=scores.get)
    for parts in product(*(permutations(list(tied)) for _, tied in groups)):
        yield [item for part in parts for item in part]


def by_definition(example, user, order, k):
    """Every accuracy metric that is defined for one user's list without ties. Relevant is 3 and over."""
    rated, top = example.truth[user], order[:k]
    good = {item for item, rating in rated.items() if rating >= 3}
    ranks = [rank for rank, item in enumerate(top, 1) if item in good]
    gain = {item: 2**r - 1 if example.task == "rating" else item in good for item, r in rated.items()}
    found = {}
    if any(gain.values()):
        found["dcg"] = sum(gain.get(item, 0) / math.log2(v + 1) for v, item in enumerate(top, 1))
        best = sorted(gain.values(), reverse=True)[:k]
        found["ndcg"] = found["dcg"] / sum(g / math.log2(v + 1) for v, g in enumerate(best, 1))
        own = list(example.training[user].values()) or [r for *_, r in rows(example.training)]
        neutral = fmean(own) if example.task == "rating" else 0
        found["rscore"] = sum(max(rated.get(i, 0) - neutral, 0) / 2 ** (v / 5) for v, i in enumerate(top))
    if not good:
        return found
    counts = Counter(item for _, item, _ in rows(example.training))
    weight = {item: math.sqrt((max(counts.values()) + 1) / (counts[item] + 1)) for item in good}
    precision, recall = len(ranks) / k, len(ranks) / len(good)
    found |= {
        "hr": bool(ranks),
        "precision": precision,
        "recall": recall,
        "f1": 2 * precision * recall / (precision + recall) if ranks else 0,
        "arhr": sum(1 / v for v in ranks),
        "mrr": 1 / ranks[0] if ranks else 0,
        "map": sum(n / v for n, v in enumerate(ranks, 1)) / min(len(good), k),
        "ips_recall": sum(weight.get(item, 0) for item in top) / sum(weight.values()),
    }
    head = set(sorted(counts, key=lambda item: (-counts[item], item))[: math.ceil(len(counts) / 5)])
    for family, part in (("head_recall", good & head), ("tail_recall", good - head)):
        if part and example.task != "rating":
            found[family] = len(part & set(top)) / len(part)
    public = {*example.training[user], *example.probe[user]}
    if bad := (set(counts) - public if example.task == "topn" else set(order)) - good:
        found["fpr"] = len(set(top) - good) / len(bad)
        place = {item: order.index(item) if item in order else len(order) for item in good | bad}
        found["auc"] = fmean((place[g] < place[b]) + (place[g] == place[b]) / 2 for g in good for b in bad)
    return found


@pytest.mark.parametrize("task", ["rating", "sampled", "topn"])
@pytest.mark.parametrize("seed", range(12))
def test_each_accuracy_metric_is_its_mean_over_all_orders_of_tied_items(task, seed, monkeypatch):
    if seed % 4 >= 2:  # lists this short are never sorted otherwise
        monkeypatch.setattr(placing, "_COMPARISONS_PER_SORTED_ROW", 0)
    example = random_example(task, seed, levels=1 + seed % 3, equal_lengths=seed % 2)
    evaluation = example.evaluation(relevant=3, shuffle=seed if seed >= 6 else None)
    for k in (1, 2, 4, 7):
        expected = {}
        for user, scores in example.scores.items():
            outcomes = [by_definition(example, user, order, k) for order in orders(scores)]
            for family in outcomes[0]:
                expected.setdefault(family, []).append(fmean(outcome[family] for outcome in outcomes))
        assert len(expected) >= 11
        for family, values in expected.items():
            name = family if family == "auc" else f"{family}@{k}"
            assert evaluation.value(name) == pytest.approx(fmean(values), abs=1e-9), name
            assert evaluation.left_out(name) == len(example.truth) - len(values), name


@pytest.mark.parametrize("task", ["rating", "sampled", "topn"])
@pytest.mark.parametrize("seed", range(3))
def test_the_order_of_rows_changes_no_metric(task, seed):
    example = random_example(task, seed, users=20, equal_lengths=True)
    in_order, shuffled = example.evaluation().report(), example.evaluation(shuffle=seed).report()
    assert shuffled["metrics"] == pytest.approx(in_order["metrics"], abs=1e-12)
    assert None not in in_order["metrics"].values()


@pytest.mark.parametrize("task", ["rating", "sampled", "topn"])
def test_each_point_of_a_curve_is_the_metrics_at_that_cutoff(task):
    example = random_example(task, 1, users=20, longest=6, equal_lengths=True)
    for rated in example.truth.values():  # everybody has a relevant item, and no list holds nothing else
        rated.update(zip(rated, [5, 1], strict=False))
    evaluation = example.evaluation(relevant=4)
    roc, other = evaluation.curves()["roc"], evaluation.curves()["precision_recall"]
    for k in range(1, 7):
        expected = [evaluation.value(f"{family}@{k}") for family in ("fpr", "recall", "recall", "precision")]
        found = [roc["fpr"][k], roc["tpr"][k], other["recall"][k - 1], other["precision"][k - 1]]
        assert found == pytest.approx(expected, abs=1e-9)
    assert [roc[axis][end] for end in (0, -1) for axis in ("fpr", "tpr")] == pytest.approx([0, 0, 1, 1])


def test_the_curve_over_a_large_catalogue_is_thinned_and_still_reaches_the_end():
    roc = random_example("topn", 0, items=3000).evaluation().curves()["roc"]
    assert len(roc["k"]) <= 101
    assert (np.diff(roc["tpr"]) >= -1e-12).all()
    assert (roc["fpr"][-1], roc["tpr"][-1]) == pytest.approx((1, 1))
