import pytest

from tests.scoring.metrics.examples import Example, one_user


@pytest.mark.parametrize(
    ("name", "expected"),
    {
        "mse": 0.65,
        "rmse": 0.806226,
        "mae": 0.7,
        "nrmse": 0.201556,
        "nmae": 0.175,
        "spearman": 0.763158,
        "global_spearman": 0.763158,
        "kendall": 0.6,
        "kendall_b": 0.666667,
        "auc": 0.75,
        "dcg@3": 40.916508,
        "ndcg@3": 0.930683,
        "rscore@3": 2.25,
        "precision@3": 0.5,
        "recall@3": 0.75,
        "fpr@3": 0.5,
        "arhr@3": 1.166667,
    }.items(),
)
def test_five_ratings_of_one_user_give_the_worked_value(name, expected):
    evaluation = one_user([5, 3, 4, 1, 3], [4.5, 4, 3, 2, 3]).evaluation(neutral=3, half_life=2)
    assert evaluation.value(name) == pytest.approx(expected, abs=5e-7)


def test_a_positive_at_rank_four_is_in_the_top_four_but_not_the_top_three():
    evaluation = Example("sampled", {0: {3: 1}}, {0: {item: -item for item in range(100)}}).evaluation()
    assert [evaluation.value(f"hr@{k}") for k in (3, 4, 5)] == [0, 1, 1]
    assert evaluation.value("ndcg@5") == pytest.approx(0.430677, abs=5e-7)


@pytest.mark.parametrize("users", [1, 3, 7, 305])
def test_constant_scores_get_exactly_what_chance_would(users):
    truth = {user: {user % 100: 1} for user in range(users)}
    evaluation = Example("sampled", truth, dict.fromkeys(truth, dict.fromkeys(range(100), 0))).evaluation()
    assert evaluation.value("hr@10") == 0.1
    assert evaluation.value("auc") == 0.5
    assert evaluation.value("ndcg@10") == pytest.approx(0.045436, abs=5e-7)
    assert evaluation.value("arhr@10") == pytest.approx(0.029290, abs=5e-7)


def test_a_tie_among_more_candidates_than_a_byte_can_count_is_counted_in_full():
    evaluation = Example("sampled", {0: {7: 1}}, {0: dict.fromkeys(range(1000), 0)}).evaluation()
    assert evaluation.value("hr@10") == 0.01
