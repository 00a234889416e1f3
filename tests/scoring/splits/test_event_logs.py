"""Splitting logs of events: repeats, targets, catalogues, lists and order as time."""

import random
from collections import Counter

import polars as pl
import pytest

from scoring import read_ratings
from tests.competition.cli.running import holdout
from tests.own_splits import Desk, table

# January is training, February probe, and March hidden.
LOG = """session,item,event,time
a,1,view,2024-01-01
a,2,view,2024-01-02
a,1,view,2024-01-03
a,1,buy,2024-01-04
b,2,view,2024-01-05
b,3,view,2024-01-06
c,3,buy,2024-01-07
a,3,view,2024-02-01
b,2,buy,2024-02-02
a,1,buy,2024-03-01
a,1,buy,2024-03-02
a,2,view,2024-03-03
b,3,view,2024-03-04
b,1,buy,2024-03-05
b,3,buy,2024-03-06
c,2,view,2024-03-07
d,9,buy,2024-03-08
d,2,buy,2024-03-09
c,3,buy,2024-04-01
"""
BY_MONTH = [
    "--task",
    "topn",
    "--protocol",
    "temporal",
    "--cuts",
    "2024-02-01,2024-03-01",
    "--until",
    "2024-04-01",
]
# Each session's own items, the most frequent first.
HISTORY = "user,items\na,1 2 3\nb,2 3\nc,3\nd,\n"


def split(desk, *flags, log=LOG, status=0):
    return desk.split(log, *BY_MONTH, "--keep-ids", *flags, status=status)


def answers(desk):
    return sorted(tuple(row.values()) for side in ("quiz", "test") for row in desk.rows(f"secret/{side}.csv"))


def test_with_repeats_training_is_the_whole_past_and_a_seen_item_can_be_right(desk):
    split(desk, "--keep-repeats")
    published = [*desk.rows("public/training.csv"), *desk.rows("public/probe.csv")]
    assert [f"{r['user']},{r['item']},{r['event']},{r['time']}" for r in published] == LOG.splitlines()[1:10]
    # a has both of {1, 2} first, b one of {1, 3} second, c none of {2} and d none of {2}: 9 is in no public row.
    assert desk.values(HISTORY, "recall@2", "mrr") == pytest.approx([(1 + 1 / 2) / 4, (1 + 1 / 2) / 4])
    # On probe, a has 3 third and b has 2 first.
    assert desk.values("user,items\na,1 2 3\nb,2 3\n", "mrr", on="probe") == pytest.approx([(1 / 3 + 1) / 2])


@pytest.mark.parametrize(("rule", "users"), [("skip", 3), ("zero", 4)])
def test_only_target_events_are_answers_and_a_user_with_none_is_still_asked(desk, rule, users):
    report = split(desk, "--keep-repeats", "--target", "buy", "--empty", rule).json["report"]
    assert answers(desk) == [("a", "1"), ("b", "1"), ("b", "3"), ("c", ""), ("d", "2")]
    assert ([row["user"] for row in desk.rows("public/qualifying.csv")], report["sizes"]["qualifying"]) == (
        [*"abcd"],
        4,
    )
    assert desk.values(HISTORY, "recall@2") == pytest.approx([(1 + 1 / 2) / users])


def test_without_keeping_repeats_a_seen_item_is_dropped_and_is_never_right(desk):
    split(desk, "--target", "buy", log=LOG + "a,4,buy,2024-03-09\nc,4,buy,2024-03-09\nb,4,view,2024-01-09\n")
    assert answers(desk) == [("a", "4"), ("b", "1"), ("c", "4"), ("d", "2")]
    assert [row["time"][-2:] for row in desk.rows("public/training.csv") if row["user"] == "a"] == [
        "02",
        "03",
        "04",
    ]
    assert desk.values("user,items\na,1 2 4\nb,\nc,\nd,\n", "mrr") == [1 / 4]


def test_a_catalogue_has_new_items_and_is_applied_after_the_users_are_chosen(desk):
    split(desk, "--keep-repeats", "--catalogue", desk.file("stock.csv", "item_id\n1\n9\n12\n"))
    assert [row["item"] for row in desk.rows("public/items.csv")] == ["1", "9", "12"]
    assert answers(desk) == [("a", "1"), ("b", "1"), ("c", ""), ("d", "9")]
    assert desk.values("user,items\na,12 1\nb,\nc,\nd,9\n", "mrr") == [1.5 / 3]
    assert "line 2: item 2 is not in items.csv" in desk.score(HISTORY, status=1).err


def made_up_log(hidden_seed):
    """Return a log whose past is always the same, and whose hidden events are drawn for the same users."""
    past, hidden = random.Random(0), random.Random(hidden_seed)
    rows = [
        [
            user,
            past.randrange(40),
            past.choice(["view", "buy"]),
            f"2024-0{past.randint(1, 2)}-1{past.randrange(9)}",
        ]
        for user in range(60)
        for _ in range(8)
    ]
    rows += [
        [
            user,
            hidden.randrange(70),
            hidden.choice(["view", "buy", f"rare{hidden_seed}"]),
            "2024-03-05T10:00:01",
        ]
        for user in range(20, 70)
        for _ in range(hidden.randint(1, 6))
    ]
    return table("user,item,action,time", hidden.sample(rows, len(rows)))


@pytest.mark.parametrize(
    "flags",
    ["--keep-repeats", "--target buy --warm", "--keep-repeats --target buy --keep-ids --publish-times exact"],
)
@pytest.mark.parametrize("has_catalogue", [False, True])
def test_no_public_byte_depends_on_what_the_hidden_events_are(tmp_path, flags, has_catalogue):
    desks = [Desk(tmp_path / str(seed)) for seed in range(2)]
    for seed, desk in enumerate(desks):
        catalogue = ["--catalogue", desk.file("stock.csv", table("item", zip(range(20, 60))))] * has_catalogue
        desk.split(made_up_log(seed), *BY_MONTH, *flags.split(), *catalogue, "--also", "parquet")
    assert desks[0].public_bytes() == desks[1].public_bytes()
    assert answers(desks[0]) != answers(desks[1])


@pytest.mark.parametrize("protocol", ["netflix", "random", "leave-one-out", "debiased"])
def test_every_protocol_takes_events_and_every_model_learns_from_them(desk, protocol):
    log = made_up_log(0)
    desk.split(log, "--task", "topn", "--protocol", protocol, "--keep-repeats", "--keep-ids")
    public = [*desk.rows("public/training.csv"), *desk.rows("public/probe.csv")]
    published = Counter((row["user"], row["item"]) for row in public)
    hidden = Counter(tuple(line.split(",")[:2]) for line in log.splitlines()[1:]) - published
    assert max(published.values()) > 1 and hidden.keys() & published.keys()
    known = {item for _, item in published}
    assert {pair for pair in answers(desk) if pair[1]} == {pair for pair in hidden if pair[1] in known}
    for model in ("popular", "random", "knn", "implicit") if protocol == "netflix" else ():
        holdout("baseline", desk.out, "--model", model, "--out", desk.path / "model.csv")
        assert 0 < desk.values((desk.path / "model.csv").read_text())[0] < 1


def test_lists_are_read_in_their_order_and_a_place_among_public_rows_stands_for_time(desk):
    lists = "u1 7 3 5 9\nu2\nu3 9 5 3 7\nu4\t3 9 7 5\n"
    flags = ["--layout", "lists", "--time-from-order"]
    desk.split(
        lists, *flags, "--task", "topn", "--protocol", "leave-one-out", "--keep-ids", "--also", "parquet"
    )
    assert [(row["item"], row["time"]) for row in desk.rows("public/training.csv")[:2]] == [
        ("3", "2"),
        ("7", "1"),
    ]
    assert [(row["item"], row["time"]) for row in desk.rows("public/probe.csv")] == [
        ("5", "3"),
        ("3", "3"),
        ("7", "3"),
    ]
    assert [row[:2] for row in answers(desk)] == [("u1", "9"), ("u3", "7"), ("u4", "5")]
    assert pl.read_parquet(desk.out / "public/probe.parquet")["time"].to_list() == [3, 3, 3]
    facts = holdout("inspect", desk.path / "ratings.csv", "--layout", "lists", "--json").json
    assert (facts["rows"], facts["users"], facts["items"]) == (12, 3, 4)


def test_a_file_of_lists_without_the_flag_names_it(desk):
    lists = "".join(f"{user} {' '.join(map(str, range(user + 2)))}\n" for user in range(9))
    assert "--layout lists" in desk.split(lists, "--task", "topn", status=1).err


def test_events_are_guessed_only_for_a_log_but_can_always_be_named(tmp_path):
    plain, named = Desk(tmp_path / "plain"), Desk(tmp_path / "named")
    plain.split(made_up_log(0), *BY_MONTH)
    named.split(made_up_log(0), *BY_MONTH, "--columns", "user,item,event,time")
    assert list(plain.rows("public/probe.csv")[0]) == ["user", "item", "rating", "time"]
    assert list(named.rows("public/probe.csv")[0]) == ["user", "item", "rating", "time", "event"]
    frame = read_ratings(plain.file("log.csv", LOG), columns="user,item,event,time", keep_repeats=True)
    assert list(frame.event[2:4]) == ["view", "buy"]


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (
            "--target purchase",
            "no row has the event 'purchase', which --target names. Choose from: 'buy', 'view'",
        ),
        ("--target buy --columns user,item,_,time", "--target needs a column of events"),
        ("--empty zero", "--empty applies only with --keep-repeats or --target or --catalogue"),
        ("--keep-repeats --task rating", "--keep-repeats does not apply to the rating task"),
        ("--catalogue stock.csv --task rating", "--catalogue does not apply to the rating task"),
        ("--keep-repeats --until soon", "--until soon cannot be used"),
        ("--keep-repeats --until 2020-01-01", "no row is from before --until 2020-01-01"),
        ("--keep-repeats --time-from-order", "--until needs dates"),
        ("--keep-repeats --relevant 2", "no user of the quiz set has a right item"),
        ("--layout lists --columns user,item", "--columns does not apply to --layout lists"),
    ],
)
def test_settings_that_cannot_work_are_refused(desk, flags, words):
    assert words in split(desk, *flags.split(), status=1).err
    assert not desk.out.exists()


def test_with_a_catalogue_alone_a_user_who_only_repeats_is_still_asked(desk):
    split(desk, "--catalogue", desk.file("stock.csv", "item_id\n1\n2\n3\n9\n"))
    assert answers(desk) == [("a", ""), ("b", "1"), ("c", "2"), ("d", "2"), ("d", "9")]
    assert len(desk.rows("public/training.csv")) == 5


def test_a_target_that_is_spelt_in_two_cases_is_refused(desk):
    log = LOG.replace("d,9,buy", "d,9,Buy")
    assert "'Buy' differs only in case" in split(desk, "--target", "buy", log=log, status=1).err
