"""Metrics that scikit-learn, SciPy or pytrec_eval define as we do must have their values."""

from itertools import combinations
from statistics import fmean

import numpy as np
import pytest
import pytrec_eval
from scipy import stats
from sklearn import metrics

from tests.scoring.metrics.examples import Example, one_user, random_example, rows

seeds = pytest.mark.parametrize("seed", range(6))


def close(value):
    return pytest.approx(value, abs=1e-9, rel=0)


def lists(example):
    """Each user's true ratings (0 where there is none) and scores."""
    for user, scores in example.scores.items():
        yield np.array([example.truth[user].get(item, 0) for item in scores]), np.array([*scores.values()])


@seeds
def test_errors_agree_with_scikit_learn(seed):
    example = random_example("rating", seed, users=40, levels=None)
    true, predicted = map(np.concatenate, zip(*lists(example), strict=True))
    evaluation = example.evaluation()
    assert evaluation.value("mse") == close(metrics.mean_squared_error(true, predicted))
    assert evaluation.value("rmse") == close(metrics.root_mean_squared_error(true, predicted))
    assert evaluation.value("mae") == close(metrics.mean_absolute_error(true, predicted))
    for name, peer in (("rmse", metrics.root_mean_squared_error), ("mae", metrics.mean_absolute_error)):
        assert evaluation.value(f"user_{name}") == close(fmean(peer(*pair) for pair in lists(example)))
        item = np.array([item for _, item, _ in rows(example.scores)])
        by_item = [peer(true[item == each], predicted[item == each]) for each in set(item)]
        assert evaluation.value(f"item_{name}") == close(fmean(by_item))


@seeds
def test_correlations_agree_with_scipy(seed):
    example = random_example("rating", seed, users=15, items=60, longest=40, levels=[2, 5, None][seed % 3])
    varied = [(true, predicted) for true, predicted in lists(example) if len(set(true)) > 1]
    evaluation = example.evaluation()
    for name, peer in (("spearman", stats.spearmanr), ("kendall_b", stats.kendalltau)):
        expected = [peer(true, predicted)[0] if len(set(predicted)) > 1 else 0 for true, predicted in varied]
        assert evaluation.value(name) == close(fmean(expected))
        assert evaluation.left_out(name) == 15 - len(varied)
    everything = map(np.concatenate, zip(*lists(example), strict=True))
    assert evaluation.value("global_spearman") == close(stats.spearmanr(*everything)[0])
    signs = [
        [np.sign((a - b) * (x - y)) for (a, x), (b, y) in combinations(zip(*pair, strict=True), 2)]
        for pair in varied
    ]
    assert evaluation.value("kendall") == close(fmean(map(fmean, signs)))


def test_kendall_of_a_long_list_of_distinct_ratings_agrees_with_scipy():
    true, noise = np.random.default_rng(0).normal(size=(2, 5000))
    assert one_user(true, true + noise).evaluation().value("kendall_b") == close(
        stats.kendalltau(true, true + noise)[0]
    )


@seeds
@pytest.mark.parametrize("gain", ["linear", "exponential"])
def test_dcg_with_ties_agrees_with_scikit_learn(seed, gain):
    example = random_example("rating", seed, items=40, longest=25, equal_lengths=True)
    true, predicted = map(np.array, zip(*lists(example), strict=True))
    gains = true if gain == "linear" else 2**true - 1
    evaluation = example.evaluation(gain=gain)
    for k in (1, 10, 50):
        assert evaluation.value(f"dcg@{k}") == close(metrics.dcg_score(gains, predicted, k=k))
        assert evaluation.value(f"ndcg@{k}") == close(metrics.ndcg_score(gains, predicted, k=k))


@seeds
def test_auc_with_ties_agrees_with_scikit_learn(seed):
    example = random_example("sampled", seed, items=40, longest=25, equal_lengths=True)
    expected = fmean(metrics.roc_auc_score(true > 0, predicted) for true, predicted in lists(example))
    assert example.evaluation().value("auc") == close(expected)


def test_the_roc_curve_of_one_user_agrees_with_scikit_learn():
    example = random_example("sampled", 0, users=1, items=40, longest=25, levels=None, equal_lengths=True)
    [(true, predicted)] = lists(example)
    fpr, tpr, _ = metrics.roc_curve(true > 0, predicted, drop_intermediate=False)
    roc = example.evaluation().curves()["roc"]
    assert (roc["fpr"], roc["tpr"]) == (close(fpr.tolist()), close(tpr.tolist()))


def trec(example: Example, grade, measure):
    answers = {str(u): {str(i): grade(r) for i, r in rated.items()} for u, rated in example.truth.items()}
    run = {str(u): {str(i): s for i, s in scores.items()} for u, scores in example.scores.items()}
    found = pytrec_eval.RelevanceEvaluator(answers, {measure}).evaluate(run)
    return fmean(row[measure.replace(".", "_")] for row in found.values())


@seeds
@pytest.mark.parametrize("task", ["sampled", "topn"])
def test_ranking_metrics_without_ties_agree_with_pytrec_eval(task, seed):
    example = random_example(task, seed, users=30, items=40, longest=20, levels=None, equal_lengths=seed % 2)
    evaluation = example.evaluation()
    for name, measure in {
        "ndcg@3": "ndcg_cut.3",
        "ndcg@10": "ndcg_cut.10",
        "hr@5": "success.5",
        "precision@10": "P.10",
        "recall@10": "recall.10",
        "map@10": "map_cut.10",  # the same while no user has more than K relevant items
        "mrr@20": "recip_rank",
    }.items():
        assert evaluation.value(name) == close(trec(example, lambda _: 1, measure)), name


@seeds
def test_graded_ndcg_with_linear_gain_agrees_with_pytrec_eval(seed):
    example = random_example("rating", seed, users=30, items=40, longest=20, levels=None)
    assert example.evaluation(gain="linear").value("ndcg@5") == close(trec(example, int, "ndcg_cut.5"))
