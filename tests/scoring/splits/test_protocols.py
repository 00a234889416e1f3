from collections import Counter
from statistics import mean

import numpy as np
import pytest

from scoring.data.errors import InputError
from scoring.data.settings import SplitSettings
from scoring.folder.in_memory import k_folds, split_ratings
from scoring.splits import PROTOCOLS
from tests.scoring.splits.cases import (
    CONTESTS,
    DAY,
    SEED,
    START,
    Row,
    as_ratings,
    by_user,
    label,
    sets_of,
    some_rows,
)

SEEDS = range(5)
EVERY_SET = ("training", "probe", "quiz", "test", "set_aside")


def held_out(sets):
    return sets["probe"] + sets["qualifying"] + sets["set_aside"]


def in_time_order(*groups):
    times = [time for group in groups for time in sorted(row.time for row in group)]
    return times == sorted(times)


@pytest.mark.parametrize("warm", [False, True])
@pytest.mark.parametrize("settings", CONTESTS, ids=label)
def test_every_entry_is_in_exactly_one_set(settings, warm):
    for seed in SEEDS:
        rows = some_rows(seed)
        sets = sets_of(rows, f"seed {seed}", warm=warm, **settings)
        assert sorted(row for name in EVERY_SET for row in sets[name]) == sorted(rows)


@pytest.mark.parametrize("settings", CONTESTS, ids=label)
def test_another_seed_gives_other_sets(settings):
    rows = some_rows()
    assert sets_of(rows, "one", **settings)["quiz"] != sets_of(rows, "two", **settings)["quiz"]


@pytest.mark.parametrize("settings", CONTESTS, ids=label)
def test_warm_leaves_no_cold_row_in_the_hold_out(settings):
    rows = some_rows()
    loose, warm = sets_of(rows, **settings), sets_of(rows, warm=True, **settings)
    users, items = {row.user for row in loose["training"]}, {row.item for row in loose["training"]}
    cold = [row for row in held_out(loose) if row.user not in users or row.item not in items]
    assert cold or settings.get("protocol") == "debiased"
    if settings.get("protocol") == "temporal":
        assert (warm["training"], sorted(warm["set_aside"])) == (loose["training"], sorted(cold))
    else:
        assert (sorted(warm["training"]), warm["set_aside"]) == (sorted(loose["training"] + cold), [])


@pytest.mark.parametrize("last", [None, 2])
def test_netflix_holds_out_each_users_latest_ratings_up_to_half(last):
    for seed in SEEDS:
        rows = some_rows(seed)
        sets = sets_of(rows, last=last)
        training, held = by_user(sets["training"]), by_user(held_out(sets))
        for user, history in by_user(rows).items():
            assert len(held[user]) == min(last or 9, len(history) // 2)
            assert in_time_order(training[user], held[user])


@pytest.mark.parametrize("warm", [False, True])
@pytest.mark.parametrize("protocol", ["netflix", "random", "debiased"])
def test_probe_quiz_and_test_are_within_one_row_of_each_other(protocol, warm):
    for seed in SEEDS:
        sets = sets_of(some_rows(seed), protocol=protocol, warm=warm)
        sizes = [len(sets[name]) for name in ("probe", "quiz", "test")]
        assert max(sizes) - min(sizes) <= 1


def test_equal_times_are_cut_by_a_fair_draw():
    rows = [Row(str(user), str(item), 3, START) for user in range(1000) for item in range(4)]
    held = Counter(row.item for row in held_out(sets_of(rows)))
    # Each item is held out for 500 users on average, with a standard deviation of 16.
    assert all(440 < held[str(item)] < 560 for item in range(4))


@pytest.mark.parametrize(("share", "expected"), [(None, 150), (0.125, 63)])
def test_random_holds_out_its_share(share, expected):
    assert len(held_out(sets_of(some_rows()[:500], protocol="random", share=share, times=False))) == expected


@pytest.mark.parametrize(
    ("share", "expected"),
    [(0.3, {"1": 0, "2": 1, "5": 2, "10": 3, "21": 6}), (0.9, {"1": 0, "2": 1, "10": 9})],
)
def test_per_user_takes_the_share_from_each_user_and_leaves_a_training_row(share, expected):
    rows = [Row(user, str(item), 3, START) for user in expected for item in range(int(user))]
    held = by_user(held_out(sets_of(rows, protocol="random", per_user=True, share=share)))
    assert {user: len(held[user]) for user in expected} == expected


@pytest.mark.parametrize("warm", [False, True])
@pytest.mark.parametrize("task", ["rating", "topn"])
def test_temporal_keeps_equal_times_on_one_side_of_each_cut(task, warm):
    for seed in SEEDS:
        sets = sets_of(some_rows(seed), task=task, protocol="temporal", warm=warm)
        training, probe, hidden = (
            [r.time for r in sets[name]] for name in ("training", "probe", "qualifying")
        )
        assert max(training) < min(probe) and max(probe) < min(hidden)


DAILY = [Row(str(day % 7), str(day), 3, START // DAY * DAY + day * DAY) for day in range(100)]


@pytest.mark.parametrize(
    ("cuts", "expected"),
    [
        ((), [80, 10, 10]),
        ((0.5, 0.75), [50, 25, 25]),
        # The first day is 13 September 2020.
        (("2020-09-23", "2020-10-13"), [10, 20, 70]),
        (("20200923", "2020-10-12T23:30:00-01:00"), [10, 21, 69]),
    ],
)
def test_temporal_cuts_at_shares_or_dates(cuts, expected):
    sets = sets_of(DAILY, protocol="temporal", cuts=cuts)
    assert [len(sets[name]) for name in ("training", "probe", "qualifying")] == expected


def test_temporal_puts_a_tie_on_the_side_that_is_nearer_to_the_share():
    rows = [row._replace(time=DAILY[70].time) if 70 <= n < 82 else row for n, row in enumerate(DAILY)]
    assert len(sets_of(rows, protocol="temporal")["training"]) == 82


@pytest.mark.parametrize("cuts", [("1900-01-01", "2020-10-01"), ("2020-10-01", "2200-01-01")])
def test_a_cut_outside_the_data_is_refused(cuts):
    with pytest.raises(InputError, match=r"leaves (training|quiz, test) empty.*cuts="):
        sets_of(DAILY, protocol="temporal", cuts=cuts)


def test_leave_one_out_takes_the_last_two_entries_of_users_with_three():
    for seed in SEEDS:
        rows = some_rows(seed)
        sets = sets_of(rows, protocol="leave-one-out")
        training, probe, hidden = (by_user(sets[name]) for name in ("training", "probe", "qualifying"))
        for user, history in by_user(rows).items():
            assert len(probe[user]) == len(hidden[user]) == (len(history) >= 3)
            assert in_time_order(training[user], probe[user], hidden[user])


def test_debiased_leaves_every_item_a_training_row():
    for seed in SEEDS:
        rows = some_rows(seed)[:600]
        sets = sets_of(rows, protocol="debiased", share=0.5, power=-2)
        assert {row.item for row in sets["training"]} == {row.item for row in rows}
        assert len(held_out(sets)) == 300


def test_debiased_weights_an_entry_by_the_inverse_root_of_its_items_count():
    # 10,000 entries of items rated 2,500 times, 10,000 of items rated 100 times: weights 1/50 and 1/10.
    rows = [Row(str(user), f"common {item}", 3, START) for item in range(4) for user in range(2500)]
    rows += [Row(str(user), f"rare {item}", 3, START) for item in range(100) for user in range(100)]
    held = held_out(sets_of(rows, protocol="debiased", share=0.05))
    assert mean(row.item.startswith("rare") for row in held) == pytest.approx(5 / 6, abs=0.04)


def test_debiased_refuses_a_share_that_would_empty_an_item():
    with pytest.raises(InputError, match="only 0 can be held out"):
        sets_of(DAILY, protocol="debiased")


@pytest.mark.parametrize("validation", [None, 0.25])
def test_folds_test_every_entry_once(validation):
    rows = some_rows()[:503]
    folds = list(k_folds(as_ratings(rows), 5, seed=SEED, validation=validation))
    assert sorted(np.concatenate([fold.test for fold in folds])) == list(range(503))
    assert sorted(len(fold.test) for fold in folds) == [100, 100, 101, 101, 101]
    for fold in folds:
        assert sorted([*fold.training, *fold.validation, *fold.test]) == list(range(503))
        assert len(fold.validation) == (101 if validation else 0)


def test_more_folds_than_entries_are_refused():
    with pytest.raises(InputError, match="4 entries cannot fill 5 folds"):
        list(k_folds(as_ratings(DAILY[:4]), 5, seed=SEED))


@pytest.mark.parametrize("settings", [s for s in CONTESTS if s["task"] != "rating"], ids=label)
def test_ranking_tasks_halve_the_users_and_set_aside_items_outside_the_catalogue(settings):
    for seed in SEEDS:
        sets = sets_of(some_rows(seed), **settings)
        quiz, test = set(by_user(sets["quiz"])), set(by_user(sets["test"]))
        assert not quiz & test and abs(len(quiz) - len(test)) <= 1
        catalogue = {row.item for row in sets["training"]}
        assert {row.item for row in sets["probe"] + sets["qualifying"]} <= catalogue
        assert not {row.item for row in sets["set_aside"]} & catalogue


@pytest.mark.parametrize(("protocol", "times"), [("netflix", True), ("random", True), ("random", False)])
def test_topn_gives_probe_the_earliest_third_of_each_users_hold_out(protocol, times):
    sets = sets_of(some_rows(), task="topn", protocol=protocol, times=times)
    probe, hidden = by_user(sets["probe"]), by_user(sets["qualifying"])
    assert all(len(probe[user]) == (len(probe[user]) + len(hidden[user])) // 3 for user in list(hidden))
    assert all(in_time_order(probe[user], hidden[user]) for user in list(hidden)) == times


@pytest.mark.parametrize("protocol", [name for name, protocol in PROTOCOLS.items() if protocol.needs_times])
def test_a_protocol_that_needs_times_names_random(protocol):
    with pytest.raises(InputError, match=r"needs times.*protocol='random'"):
        sets_of(some_rows(), protocol=protocol, times=False)


def test_a_split_that_leaves_a_set_empty_is_refused():
    with pytest.raises(InputError, match="leaves probe empty on these 4 entries"):
        sets_of([Row("1", str(item), 3, START) for item in range(4)])


def test_one_split_cannot_stand_for_folds():
    with pytest.raises(InputError, match="several splits"):
        split_ratings(as_ratings(DAILY), SplitSettings(protocol="kfold"), SEED)
