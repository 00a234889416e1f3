import json
import math

import numpy as np
import pytest

from scoring.data.errors import InputError
from scoring.metrics import UnavailableError, parse_metric
from scoring.tasks import TASKS
from tests.scoring.metrics.examples import Example, one_user, random_example, ratings


@pytest.mark.parametrize("task", TASKS)
def test_losses_and_user_totals_give_back_the_value_of_every_headline(task):
    evaluation = random_example(task, 0, users=30).evaluation(relevant=3)
    for name in TASKS[task].metrics.names(headline_only=True):
        metric, totals = parse_metric(name), evaluation.by_user(name)
        mean = evaluation.value(name) ** (2 if totals.root else 1)
        assert totals.total.sum() / totals.weight.sum() == pytest.approx(mean), name
        if metric.is_mean:
            assert evaluation.losses(name).mean() == pytest.approx(-mean if metric.higher_is_better else mean)


@pytest.mark.parametrize("task", TASKS)
def test_only_the_truth_decides_who_counts_and_how_much(task):
    example = random_example(task, 1, users=30)
    first = example.evaluation(relevant=4)
    kept = 1 if task == "topn" else None
    example.scores = {
        user: dict.fromkeys(list(scores)[:kept], 2.0) for user, scores in example.scores.items()
    }
    second = example.evaluation(relevant=4)
    for name in TASKS[task].metrics.names(headline_only=True):
        assert second.by_user(name).weight.tolist() == first.by_user(name).weight.tolist(), name


def test_the_training_set_is_read_once_and_only_for_a_metric_that_needs_it():
    example, calls = random_example("rating", 0), []
    evaluation = example.evaluation(
        loaders={"training": lambda: calls.append(1) or ratings(example.training)}
    )
    for name in ("rmse", "item_mae", "ndcg@10", "auc", "kendall"):
        evaluation.value(name)
    assert not calls
    evaluation.report()
    assert calls == [1]


def test_without_a_training_set_a_metric_says_what_it_needs_and_the_report_leaves_a_gap():
    evaluation = one_user([5, 1], [4, 2]).evaluation()
    with pytest.raises(UnavailableError, match=r"rscore@3 needs the training ratings.*training=.*neutral="):
        evaluation.value("rscore@3")
    report = evaluation.report()["metrics"]
    assert (report["rmse"], report["tail_rmse"]) == (1, None)


def test_a_metric_is_nan_when_nobody_qualifies():
    evaluation = one_user([2, 2], [1, 3]).evaluation()
    for name in ("hr@1", "map@5", "mrr@2", "auc", "spearman", "global_spearman", "kendall"):
        assert math.isnan(evaluation.value(name)), name
        assert evaluation.left_out(name) == 1
    assert evaluation.curves() == {}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "example",
    [
        one_user([3], [3], training={1: {0: 3}}),
        Example("rating", {}, {}, {1: {0: 3}}),
        Example("topn", {}, {}, {1: {0: 3}}),
        Example("topn", {0: {1: 1}}, {}, {1: {0: 3, 1: 3}}),
        Example("topn", {0: {1: 1}}, {0: {8: 1, 9: 1}}, {0: {0: 3}}),
        Example("sampled", {0: {1: 1}}, {0: {2: 1e308, 3: -1e308}}, {1: {0: 3}}),
    ],
)
def test_the_report_of_a_degenerate_case_is_valid_json(example):
    report = json.loads(json.dumps(example.evaluation().report(), allow_nan=False))
    assert list(report["metrics"]) == TASKS[example.task].metrics.names()


@pytest.mark.parametrize("name", ["spearman", "global_spearman", "kendall", "kendall_b"])
def test_a_constant_prediction_has_no_correlation(name):
    assert one_user([1, 2, 5], [3, 3, 3]).evaluation().value(name) == 0


def test_a_user_without_a_list_scores_nothing_and_a_list_without_a_user_is_ignored():
    evaluation = Example("topn", {0: {1: 1}, 1: {1: 1}}, {0: {1: 9, 2: 8}, 5: {1: 9, 2: 8}}).evaluation()
    assert [evaluation.value(name) for name in ("hr@2", "ndcg@2", "precision@4")] == [0.5, 0.5, 0.125]


@pytest.mark.parametrize(
    ("scale", "below", "lowest"), [((0.5, 5), 3.5, 4), ((0, 10), 7, 8), ((0.1, 0.5), 0.3, 0.4)]
)
def test_by_default_the_top_quarter_of_the_scale_is_relevant(scale, below, lowest):
    assert one_user([below, lowest], [2, 1], scale=scale).evaluation().value("mrr@2") == 0.5


def test_ratings_below_zero_gain_from_the_bottom_of_the_scale():
    evaluation = one_user([-8, -10, -9], [3, 2, 1], scale=(-10, 10)).evaluation()
    assert evaluation.value("dcg@3") == pytest.approx(3 + 0 + 1 / 2)


@pytest.mark.filterwarnings("error")
def test_play_counts_do_not_overflow():
    example = one_user([350_000, 349_999, 2], [2, 3, 1], scale=(1, 350_000))
    third = 1 / math.log2(3)
    assert example.evaluation().value("ndcg@3") == pytest.approx((0.5 + third) / (1 + third / 2))
    assert example.evaluation(gain="linear").value("dcg@1") == 349_999
    with pytest.raises(UnavailableError, match=r"dcg@3 would overflow.*gain='linear'"):
        example.evaluation().value("dcg@3")
    assert (
        Example("topn", example.truth, example.scores, scale=example.scale).evaluation().value("dcg@1") == 1
    )


def test_a_hidden_rating_far_above_the_public_scale_raises_no_error():
    assert np.isfinite(one_user([5000, 1], [2, 1]).evaluation().losses("dcg@2") ** 2).all()


def test_what_has_no_rows_cannot_be_asked_for_them():
    evaluation = random_example("rating", 0).evaluation()
    with pytest.raises(InputError, match="cannot use the Ladder"):
        evaluation.losses("item_rmse")
    with pytest.raises(InputError, match="only an extra column"):
        evaluation.by_user("coverage@3")


def test_a_users_total_for_global_spearman_predicts_the_effect_of_counting_them_twice():
    example = random_example("rating", 0, users=400, levels=None)
    for user, rated in example.truth.items():
        example.scores[user] = {item: score + rated[item] / 8 for item, score in example.scores[user].items()}
    before = example.evaluation()
    totals = before.by_user("global_spearman")
    for user in range(5):
        twice = [table | {-1: table[user]} for table in (example.truth, example.scores)]
        after = Example("rating", *twice).evaluation().value("global_spearman")
        row = 399 - user
        predicted = (totals.total.sum() + totals.total[row]) / (totals.weight.sum() + totals.weight[row])
        start = before.value("global_spearman")
        assert predicted - start == pytest.approx(after - start, rel=0.02, abs=5e-6)
