import math

import polars as pl
import pytest

from scoring.metrics import UnavailableError
from tests.scoring.metrics.examples import Example, one_user

# Six training items make a head of two: 5, and then 9, which ties with 10 and has the lower id.
TRAINING = {1: {5: 3, 9: 3, 10: 3}, 2: {5: 3, 9: 3, 10: 3}, 3: {5: 3, 20: 3, 21: 3, 22: 3}}
# The errors are 1, -2, 3 and -4. Item 77 is cold.
EXAMPLE = Example(
    "rating", {7: {5: 1, 9: 4, 10: 1}, 8: {77: 5}}, {7: {5: 2, 9: 2, 10: 4}, 8: {77: 1}}, TRAINING
)


def test_the_head_is_the_top_fifth_rounded_up_and_cold_items_are_in_the_tail():
    values = [EXAMPLE.evaluation().value(name) for name in ("head_mae", "tail_mae", "head_rmse", "tail_rmse")]
    assert values == pytest.approx([1.5, 3.5, math.sqrt(2.5), math.sqrt(12.5)])


def test_propensity_weights_favour_rare_items():
    w = math.sqrt(4 / 3)  # for 9 and 10; item 5 has weight 1 and the cold item 2
    assert EXAMPLE.evaluation().value("ips_mae") == pytest.approx((1 + 5 * w + 8) / (3 + 2 * w))
    assert EXAMPLE.evaluation().value("ips_rmse") == pytest.approx(math.sqrt((1 + 13 * w + 32) / (3 + 2 * w)))


def test_a_propensity_weight_is_capped_at_a_hundred():
    example = one_user([3, 3], [3, 4], training={user: {0: 3} for user in range(12_000)})
    assert example.evaluation().value("ips_mae") == pytest.approx(100 / 101)


def test_the_organisers_weights_replace_equal_ones_and_an_unlisted_id_has_weight_one():
    loaders = {
        "user_weights": lambda: pl.DataFrame({"user": ["8", "999"], "weight": [3, 50]}),
        "item_weights": lambda: pl.DataFrame({"item": ["9", "77"], "weight": [2.0, 0.0]}),
    }
    evaluation = EXAMPLE.evaluation(loaders=loaders)
    assert evaluation.value("user_mae") == pytest.approx((2 + 3 * 4) / 4)
    assert evaluation.value("user_rmse") == pytest.approx((math.sqrt(14 / 3) + 3 * 4) / 4)
    assert evaluation.value("item_rmse") == pytest.approx((1 + 2 * 2 + 3) / 4)


def test_predictions_outside_the_scale_are_scored_as_given_unless_clipped():
    example = one_user([5, 1], [7, 0])
    assert (example.evaluation().value("mae"), example.evaluation(clip=True).value("mae")) == (1.5, 0)


def test_a_scale_of_one_value_cannot_normalise_an_error():
    with pytest.raises(UnavailableError, match=r"nrmse needs a rating scale.*Use rmse"):
        one_user([1, 1], [1, 2], scale=(1, 1)).evaluation().value("nrmse")
