from collections import Counter, defaultdict

import pytest

from scoring.data.errors import InputError
from scoring.data.settings import SplitSettings
from scoring.folder.in_memory import split_ratings
from scoring.splits import negatives
from tests.scoring.splits.cases import SEED, START, Row, as_ratings, by_user, sets_of, some_rows


def candidates(rows, on, seed=SEED, **settings):
    ratings = as_ratings(rows)
    users, items = split_ratings(ratings, SplitSettings(task="sampled", **settings), seed).candidates(on)
    lists = defaultdict(list)
    for user, item in zip(ratings.user_ids.gather(users), ratings.item_ids.gather(items), strict=True):
        lists[user].append(item)
    return lists


@pytest.mark.parametrize("count", [5, 55])
@pytest.mark.parametrize("sampling", ["uniform", "popularity"])
@pytest.mark.parametrize("on", ["probe", "qualifying"])
def test_candidates_are_the_positive_and_distinct_unseen_items_of_the_catalogue(on, sampling, count):
    for seed in range(4):
        rows, settings = some_rows(seed), {"negatives": count, "negative_sampling": sampling}
        sets = sets_of(rows, task="sampled", **settings)
        known = by_user(sets["training"] + sets["probe"] if on == "probe" else rows)
        lists = candidates(rows, on, **settings)
        assert sorted(lists) == sorted(row.user for row in sets[on])
        for positive in sets[on]:
            items = lists[positive.user]
            assert items == sorted(set(items), key=int) and len(items) == count + 1
            assert set(items) & {row.item for row in known[positive.user]} == {positive.item}
            assert set(items) <= {row.item for row in sets["training"]}


def alike_users(count):
    """Users who all see a, then b as probe, then c; items x, y and z have 1, 3 and 6 training rows."""
    rows = [Row(f"u{user}", item, 1, START + n) for user in range(count) for n, item in enumerate("abc")]
    counts = {"b": 1, "c": 1, "x": 1, "y": 3, "z": 6}
    return rows + [Row(f"{item}{n}", item, 1, START) for item, size in counts.items() for n in range(size)]


@pytest.mark.parametrize("acceptance", [1e-4, 2], ids=["by rejection", "by a race"])
@pytest.mark.parametrize(
    ("sampling", "expected"),
    [
        ("uniform", {"x": 2 / 3, "y": 2 / 3, "z": 2 / 3}),
        # Two draws without replacement. x: 0.1 + 0.3 × 1/7 + 0.6 × 1/4, and likewise for the others.
        ("popularity", {"x": 0.292857, "y": 0.783333, "z": 0.923810}),
    ],
)
def test_negatives_are_drawn_with_the_right_chances(sampling, expected, acceptance, monkeypatch):
    monkeypatch.setattr(negatives, "_LEAST_ACCEPTANCE", acceptance)
    lists = candidates(alike_users(1500), "qualifying", negatives=2, negative_sampling=sampling)
    seen = Counter(item for items in lists.values() for item in items)
    assert {item: seen[item] / 1500 for item in expected} == pytest.approx(expected, abs=0.04)


def test_the_hidden_item_is_a_probe_negative_as_often_as_any_other():
    seen = Counter(
        item for items in candidates(alike_users(1500), "probe", negatives=2).values() for item in items
    )
    assert [seen[item] / 1500 for item in "cxyz"] == pytest.approx([0.5] * 4, abs=0.04)


def test_a_user_with_too_few_unseen_items_stays_in_training_and_is_counted():
    rows = alike_users(10) + [Row("glutton", item, 1, START + n) for n, item in enumerate("abcxy")]
    split = split_ratings(as_ratings(rows), SplitSettings(task="sampled", negatives=2), SEED)
    assert len(by_user(rows[row] for row in split.training)["glutton"]) == 5
    assert split.report()["sizes"]["users_without_negatives"] == 1


def test_a_catalogue_too_small_for_anyone_names_the_setting():
    with pytest.raises(InputError, match="10 users have fewer than 99 unseen items: lower negatives="):
        sets_of(alike_users(10), task="sampled")
