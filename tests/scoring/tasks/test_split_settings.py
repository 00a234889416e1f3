import json
from dataclasses import asdict

import pytest

from scoring.data.errors import InputError
from scoring.data.settings import SplitSettings
from scoring.tasks.split_settings import resolve
from tests.scoring.splits.cases import CONTESTS, label


def test_each_task_has_its_defaults():
    assert resolve(SplitSettings()) == SplitSettings(protocol="netflix", last=9)
    assert resolve(SplitSettings(task="sampled")) == SplitSettings(
        task="sampled", protocol="leave-one-out", negatives=99, negative_sampling="uniform"
    )


def test_a_power_of_zero_is_not_taken_for_a_missing_one():
    assert resolve(SplitSettings(protocol="debiased", power=0)).power == 0


@pytest.mark.parametrize("settings", CONTESTS, ids=label)
def test_resolved_settings_survive_json_and_resolving_again(settings):
    resolved = resolve(SplitSettings(**settings, scale=(1, 5), also=("parquet",)))
    assert resolve(SplitSettings(**json.loads(json.dumps(asdict(resolved))))) == resolved


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"task": "ranking"}, "rating, sampled, topn"),
        ({"protocol": "loo"}, "netflix, random, temporal, leave-one-out, debiased, kfold"),
        ({"task": "sampled", "protocol": "kfold"}, "Choose from: leave-one-out$"),
        ({"publish_times": "hour"}, "day, exact, none"),
        ({"also": ["xml"]}, "parquet, netflix"),
        ({"task": "topn", "also": ["netflix"]}, "also='parquet'"),
        ({"share": 0.2}, "protocol='random' or protocol='debiased'"),
        ({"per_user": True}, "per_user= does not apply.*protocol='random'"),
        ({"negatives": 5}, "task='sampled'"),
        ({"task": "sampled", "negative_sampling": "hard"}, "uniform, popularity"),
        ({"task": "sampled", "negatives": 0}, "from 1 to 10,000"),
        ({"last": 0}, "last= must be"),
        ({"last": 2.5}, "whole number"),
        ({"protocol": "random", "share": 30}, "between 0 and 1"),
        ({"protocol": "random", "share": float("nan")}, "between 0 and 1"),
        ({"protocol": "debiased", "power": 0.5}, "such as -0.5"),
        ({"protocol": "kfold", "folds": 1}, "from 2"),
        ({"protocol": "temporal", "cuts": ["0.9", "0.8"]}, "two rising shares"),
        ({"protocol": "temporal", "cuts": ["0.8"]}, "two rising shares"),
        ({"protocol": "temporal", "cuts": ["0.8", "2020-01-01"]}, "two rising dates"),
        ({"scale": [5, 1]}, r"Try scale=\(1, 5\)"),
        ({"scale": [1, float("inf")]}, r"Try scale=\(1, 5\)"),
    ],
)
def test_a_bad_setting_is_told_what_would_work(settings, message):
    with pytest.raises(InputError, match=message):
        resolve(SplitSettings(**settings))
