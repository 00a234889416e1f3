import numpy as np
import pytest

from scoring.data.errors import InputError
from scoring.splits.sampler import training_negatives


def pairs(users, items):
    return sorted(zip(users.tolist(), items.tolist(), strict=True))


def positives(seed):
    rng = np.random.default_rng(seed)
    return np.nonzero(rng.random((30, 20)) < rng.random((30, 1)) * 0.8)


def test_four_positives_give_sixteen_negatives():
    users, items = training_negatives([7, 7, 7, 7], [0, 2, 3, 9], 10, seed="s", epoch=0)
    assert users.tolist() == [7] * 16 and set(items.tolist()) <= {1, 4, 5, 6, 7, 8}


def test_no_negative_has_been_seen_by_its_user():
    for seed in range(20):
        user, item = positives(seed)
        drawn = pairs(*training_negatives(user, item, 20, ratio=5, seed=seed, epoch=1))
        assert not set(drawn) & set(pairs(user, item))
        assert len(drawn) == 5 * len(user) and all(0 <= item < 20 for _, item in drawn)


def test_draws_follow_the_seed_and_the_epoch_and_not_the_order_of_rows():
    user, item = positives(0)
    drawn = pairs(*training_negatives(user, item, 20, seed="s", epoch=3))
    assert drawn == pairs(*training_negatives(user[::-1], item[::-1], 20, seed="s", epoch=3))
    assert drawn != pairs(*training_negatives(user, item, 20, seed="s", epoch=4))
    assert drawn != pairs(*training_negatives(user, item, 20, seed="t", epoch=3))


def test_unseen_items_are_equally_likely():
    _, items = training_negatives([0, 0, 0], [1, 4, 4], 6, ratio=4000, seed="s", epoch=0)
    assert np.bincount(items) / 12_000 == pytest.approx([0.25, 0, 0.25, 0.25, 0, 0.25], abs=0.015)


def test_a_user_who_has_seen_everything_gets_none():
    assert pairs(*training_negatives([0, 0, 1], [0, 1, 0], 2, ratio=2, seed="s", epoch=0)) == [(1, 1)] * 2


def test_no_positives_give_no_negatives():
    assert pairs(*training_negatives([], [], 5, seed="s", epoch=0)) == []


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"ratio": 0}, "ratio must be"),
        ({"epoch": 0.5}, "epoch must be"),
        ({"item": [5]}, "item must be .* from 0 to 4"),
        ({"user": ["ann"]}, "user must be"),
        ({"user": [0, 1]}, "2 users but 1 items"),
    ],
)
def test_bad_arguments_are_refused(change, message):
    with pytest.raises(InputError, match=message):
        training_negatives(**{"user": [0], "item": [0], "n_items": 5, "seed": "s", "epoch": 0} | change)
