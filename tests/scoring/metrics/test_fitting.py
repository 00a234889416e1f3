import math
import re
from pathlib import Path

import pytest

from scoring.data.errors import InputError
from scoring.data.settings import MetricSettings
from scoring.metrics import parse_metric
from scoring.metrics.fitting import check_metric_settings
from scoring.metrics.registry import METRICS
from scoring.tasks import TASKS


def test_names_ignore_case_and_spaces():
    metric = parse_metric(" NDCG @ 010 ")
    assert (metric.name, metric.label, metric.k, metric.higher_is_better) == ("ndcg@10", "nDCG@10", 10, True)


def test_arhr_may_go_without_a_cutoff():
    assert (parse_metric("arhr").k, parse_metric("arhr@3").k) == (None, 3)


def test_errors_fpr_and_gini_are_the_metrics_where_less_is_better():
    less = [name for name in TASKS["rating"].metrics.names() if not parse_metric(name).higher_is_better]
    assert less == [name for name in TASKS["rating"].metrics.names() if re.search("mse|mae|fpr|gini", name)]


def test_an_unknown_metric_gets_the_nearest_name_and_the_list():
    with pytest.raises(InputError, match=r"unknown metric 'ndgc@10'. Did you mean ndcg@K\? .*rmse.*hr@K"):
        parse_metric("ndgc@10")


@pytest.mark.parametrize("name", ["hr", "hr@", "hr@0", "hr@-1", "hr@1.5", "hr@k", "hr@²", "hr@" + "9" * 3000])
def test_a_bad_cutoff_gets_an_example(name):
    with pytest.raises(InputError, match="as in hr@10"):
        parse_metric(name)


def test_a_cutoff_on_an_error_is_refused():
    with pytest.raises(InputError, match=r"takes no cut-off\. Write rmse"):
        parse_metric("rmse@10")


@pytest.mark.parametrize(("task", "length"), [("rating", 6), ("sampled", 100), ("topn", 5000)])
def test_every_name_on_the_menu_is_accepted(task, length):
    headlines = TASKS[task].metrics.names(headline_only=True)
    for name in headlines:
        TASKS[task].metrics.check(
            name, TASKS[task].metrics.names(), list_length=length, ladder=False, scale=(1, 5)
        )
    extras = {parse_metric(name).family for name in set(TASKS[task].metrics.names()) - set(headlines)}
    assert extras == {"fpr", "coverage", "gini", "novelty", "diversity", "serendipity"}


@pytest.mark.parametrize(
    ("task", "headline", "options", "message"),
    [
        ("topn", "rmse", {}, "rmse does not fit the topn task.*ndcg@K"),
        ("sampled", "hr@10", {"extras": ["kendall"]}, "kendall does not fit the sampled task"),
        ("topn", "coverage@10", {}, "only be an extra column.*ndcg@K"),
        ("rating", "hr@10", {"list_length": 9}, "no prediction could change hr@10.*K below 9"),
        ("sampled", "recall@100", {"list_length": 100}, "no prediction could change"),
        ("rating", "ndcg@10", {"list_length": 1}, "no user has two items.*rmse"),
        ("rating", "item_rmse", {"ladder": True}, "cannot use the Ladder.*plain leaderboard.*rmse"),
        ("rating", "global_spearman", {"ladder": True}, "cannot use the Ladder"),
        ("topn", "ndcg@5", {"scale": (1, 1), "settings": MetricSettings(relevant=4)}, "no item relevant"),
        ("rating", "auc", {"scale": (1, 5), "settings": MetricSettings(relevant=1)}, "every item relevant"),
        ("rating", "rmse", {"extras": ["dcg@5"], "scale": (1, 9000)}, "dcg@5 would overflow"),
    ],
)
def test_a_metric_that_cannot_judge_the_competition_is_refused(task, headline, options, message):
    with pytest.raises(InputError, match=message):
        TASKS[task].metrics.check(headline, **options)


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ({"gain": "square"}, "exponential, linear"),
        ({"diversity": "tags"}, "users, genres"),
        ({"half_life": 0}, "above 0"),
        ({"half_life": math.nan}, "above 0"),
        ({"relevant": math.inf}, "relevant= must be a rating"),
        ({"neutral": math.nan}, "neutral= must be a rating"),
    ],
)
def test_a_bad_setting_is_told_what_would_work(setting, message):
    with pytest.raises(InputError, match=message):
        check_metric_settings(MetricSettings(**setting))


def test_every_metric_has_help_and_a_place_in_the_manual():
    manual = (Path(__file__).parents[3] / "docs" / "metrics.md").read_text(encoding="utf-8")
    for metric in map(parse_metric, (metric.name_at(10) for metric in METRICS.values())):
        assert len(metric.help) > 40, metric.name
        assert f"`{metric.family}{'@K' if metric.k else ''}`" in manual
