"""Submissions to the topn task."""

import hashlib
import lzma
import math

import pandas as pd
import polars as pl
import pytest

from scoring.readers.submissions import list_blocks
from scoring.tables import limits
from scoring.tasks import TASKS
from scoring.tasks.questions import ranked_lists
from tests.scoring.tasks.folders import csv, refusal, submit, topn_folder
from tests.scoring.tasks.test_forms import written

LISTS = {1: [45, 30, 50], 2: [12, 50, 45], 3: [30, 12]}
RANKS = [(user, item, rank) for user, items in LISTS.items() for rank, item in enumerate(items, 1)]
SCORES = [(user, item, 1 / (1 + rank)) for user, item, rank in RANKS]
CLEAN = csv("user,item,rank", RANKS)
SPACED = [(user, " ".join(map(str, items))) for user, items in LISTS.items()]

FORMS = {
    "ranks": CLEAN,
    "ranks upside down": csv("Rank,Item,User", [row[::-1] for row in RANKS[::-1]]),
    "ranks from 0 with gaps": csv("user,item,rank", [(u, i, 10 * (rank - 1)) for u, i, rank in RANKS]),
    "ranks with no header": csv("", RANKS),
    "shuffled ranks with no header": csv("", sorted(RANKS, key=lambda row: row[1])),
    "scores": csv("user,item,score", SCORES[::-1]),
    "scores named prediction": csv("user,item,prediction", SCORES),
    "scores with no header": csv("", SCORES),
    "counts with no header": csv("", [(u, i, 100 - 7 * rank) for u, i, rank in RANKS]),
    "ranks beside tied scores": csv("user,item,score,rank", [(u, i, 0.5, rank) for u, i, rank in RANKS]),
    "pandas index": pd.DataFrame(RANKS, columns=["userId", "movieId", "rank"]).astype(float).to_csv(),
    "items": csv("user,items", SPACED),
    "items and a remark": csv("user,items,remark", [(*row, "checked") for row in SPACED]),
    "items with no header": csv("", SPACED),
    "items after a tab": csv("", SPACED, "\t"),
    "items named prediction": csv("customer_id,prediction", SPACED),
    "Python lists": pd.DataFrame({"user": LISTS.keys(), "items": LISTS.values()}).to_csv(index=False),
    "Parquet lists": written(
        pl.DataFrame({"user": list(LISTS), "items": list(LISTS.values())}).write_parquet
    ),
    "pairs in order": csv("user,item", [row[:2] for row in RANKS]),
    "TREC": csv("", [(u, "Q0", i, 0, score, "my-run") for u, i, score in SCORES[::-1]], " "),
    "TREC with one score": csv("", [(u, "Q0", i, rank, 1.0, "run") for u, i, rank in RANKS], "\t"),
}
FAULTS = {
    "a missing user": (
        csv("user,item,rank", RANKS[3:]),
        "1 user of qualifying.csv is missing: user 1. Every user needs a list",
    ),
    "cut off": (csv("user,item,rank", RANKS[:3]), "are missing: user 2; user 3. Was the file cut off?"),
    "an unknown user": (CLEAN + "9,7,1\n9,12,2\n", "line 10: user 9 is not in qualifying.csv (2 such rows"),
    "an unknown item": (CLEAN + "3,8,3\n", "line 10: item 8 is not in items.csv. Recommend only"),
    "no item": (CLEAN + "3,,3\n", "line 10: item (empty) is not in items.csv"),
    "an unknown item in a list": (
        "user,items\n1,30\n2,12 8\n3,9 45\n",
        "line 3: item 8 is not in items.csv (2",
    ),
    "a repeated item": (CLEAN + "1,45,4\n", "line 10: user 1, item 45 is on line 2 too"),
    "a repeat in a list": ("user,items\n1,30\n2,12 45 12\n3,45\n", "line 3: user 2, item 12 is twice in the"),
    "two lists": (csv("user,items", [*SPACED, (2, "30")]), "line 5: user 2 has a second list"),
    "NaN": (CLEAN.replace("1,30,2", "1,30,nan"), "line 3: the rank for user 1, item 30 is 'nan'"),
    "swapped": (csv("item,user,rank", RANKS), "Are the user and item columns swapped?"),
    "made for probe": ("user,items\n1,30 45\n9000,7 30\n", "Were these lists made for probe.csv?"),
    "ranks or scores": (
        csv("", [(1, 45, 2), (1, 30, 1), (2, 12, 2), (2, 50, 1), (3, 30, 1)]),
        "Start the file with the header user,item,rank or user,item,score",
    ),
    "only empty lists": ("user,items\n1,\n2,\n3,\n", "line 2: this list is empty, and so is every other"),
    "one column": ("user\n1\n2\n3\n", "there is no item column"),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return topn_folder(tmp_path_factory.mktemp("topn"))


@pytest.mark.parametrize("form", FORMS)
def test_a_form_is_scored_as_the_clean_file_is(folder, form):
    predictions = submit(folder, FORMS[form])
    # Quiz: user 1's item is second and user 3's is not listed. Test: user 2's two are first and third.
    assert folder.score(predictions, "quiz", ["mrr@10"]) == {"mrr@10": 0.25}
    assert folder.score(predictions, "test") == pytest.approx({"ndcg@10": 1.5 / (1 + 1 / math.log2(3))})
    assert predictions.digest == submit(folder, CLEAN).digest


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_named(folder, fault):
    content, message = FAULTS[fault]
    assert message in refusal(folder, content)


@pytest.fixture
def in_blocks(monkeypatch):
    """Have every line come as a piece of its own, and every user's list as a block."""
    monkeypatch.setattr(list_blocks, "WHOLE_BYTES", 150)
    monkeypatch.setattr(ranked_lists, "BLOCK_ROWS", 1)
    whole = list_blocks.stream_table
    monkeypatch.setattr(
        list_blocks,
        "stream_table",
        lambda *given: (table.rows_from(at, at + 1) for table in whole(*given) for at in range(len(table))),
    )
    monkeypatch.setattr(list_blocks, "read_plain_csv", lambda *_: None)
    return monkeypatch


# The one that is left out needs more than one user's list to tell ranks from scores.
@pytest.mark.parametrize("form", sorted(FORMS.keys() - {"shuffled ranks with no header"}))
def test_a_form_reads_the_same_in_blocks(folder, form, in_blocks):
    in_blocks.setattr(list_blocks, "WHOLE_BYTES", 150 if "TREC" in form else 0)
    predictions = submit(folder, FORMS[form])
    assert predictions.scores.score.dtype == "int16"
    assert folder.score(predictions, "quiz", ["mrr@10"]) == {"mrr@10": 0.25}
    in_blocks.undo()
    whole = submit(folder, FORMS[form])
    assert (predictions.digest, predictions.notes) == (whole.digest, whole.notes)


@pytest.mark.parametrize("fault", sorted(FAULTS.keys() - {"made for probe", "swapped"}))
def test_a_fault_is_named_in_blocks(folder, fault, in_blocks):
    in_blocks.setattr(list_blocks, "WHOLE_BYTES", 0)
    content, message = FAULTS[fault]
    # Only one block's rows are counted.
    assert message.partition(" (2")[0].removeprefix("line 2: this") in refusal(folder, content)


def test_notes_cover_all_blocks(folder, in_blocks):
    rows = [(3, 7, 1), (3, 12, "-inf"), (1, 30, 2), (1, 12, 3), (1, 45, "-inf"), (2, 7, 1), (2, 12, 0.5)]
    masked, dropped = submit(folder, csv("user,item,score", rows)).notes
    assert masked.startswith("1 item with the value -inf (first on line 6)") and "more of the same" in masked
    assert dropped.startswith("dropped 3 listed items") and "(first on line 2)" in dropped


def test_blocks_that_run_opposite_ways_are_refused(folder, in_blocks):
    rows = [(1, 45, 1), (1, 30, 2), (2, 12, 0.9), (2, 50, 0.2), (3, 30, 1), (3, 12, 2)]
    assert "line 3: the last column could hold ranks" in refusal(folder, csv("", rows))


def test_one_user_cannot_fill_a_block_without_end(folder, in_blocks):
    in_blocks.setattr(list_blocks, "_MOST_BLOCK_BYTES", 1000)
    assert "the rows of a few users take more than the limit" in refusal(folder, CLEAN + "1,45,4\n" * 50)


@pytest.mark.parametrize("pack", [lzma.compress, None])
def test_lists_that_are_all_alike_may_unpack_as_far_as_valid_ones_can(tmp_path, monkeypatch, pack):
    monkeypatch.setattr(limits, "EXPANSION_EXEMPT_BYTES", 0)
    monkeypatch.setattr(limits, "MAX_EXPANSION", 1)
    folder = topn_folder(tmp_path, catalogue=range(1, 1200))
    lists = pl.DataFrame({"user": [1, 2, 3], "items": [list(range(3, 900))] * 3})
    text = lists.with_columns(pl.col("items").cast(pl.List(pl.String)).list.join(" ")).write_csv()
    assert len(submit(folder, pack(text.encode()) if pack else written(lists.write_parquet))) == 3 * 897


def test_a_guess_between_ranks_and_scores_is_stated(folder):
    assert "read as ranks" in submit(folder, FORMS["ranks with no header"]).notes[0]
    assert "read as scores" in submit(folder, FORMS["scores with no header"]).notes[0]


def test_another_order_has_another_digest(folder):
    assert submit(folder, CLEAN.replace("1,45,1", "1,45,9")).digest != submit(folder, CLEAN).digest


def test_items_in_training_or_probe_are_dropped_with_a_note_and_the_rest_move_up(folder):
    predictions = submit(folder, "user,items\n1,7 12 30\n2,12\n3,7 45 50\n")
    assert folder.score(predictions, "quiz", ["mrr@10"]) == {"mrr@10": (1 + 1 / 2) / 2}
    assert predictions.notes[0].startswith("dropped 3 listed items that the user already has")


def test_probe_items_stay_in_lists_for_probe(folder):
    predictions = submit(folder, "user,items\n1,7 12\n9000,7 12\n", "probe")
    assert folder.score(predictions, "probe", ["mrr@10"]) == {"mrr@10": (1 + 1 / 2) / 2}


def test_places_left_empty_count_as_wrong(folder):
    predictions = submit(folder, "user,items\n1,30\n2,7\n3,\n")
    assert folder.score(predictions, "quiz", ["precision@4"]) == {"precision@4": (1 / 4 + 0) / 2}
    assert folder.score(predictions, "test", ["precision@4"]) == {"precision@4": 0}


def test_lists_of_only_public_items_score_zero_on_a_whole_report(folder):
    predictions = submit(folder, "user,items\n1,7\n2,7\n3,7\n")
    assert predictions.digest == hashlib.sha256().hexdigest()
    report = folder.evaluation(predictions, "test").report()
    assert report["metrics"]["ndcg@10"] == report["metrics"]["coverage@10"] == 0


def test_equal_ranks_tie(folder):
    predictions = submit(folder, CLEAN.replace("1,30,2", "1,30,1"))
    assert folder.score(predictions, "quiz", ["hr@1"]) == {"hr@1": (1 / 2 + 0) / 2}


def test_a_list_may_reach_the_limit_but_not_pass_it(tmp_path):
    folder = topn_folder(tmp_path, range(1, 1002))
    short = "user,items\n1,3\n3,5\n2,"
    assert len(submit(folder, short + " ".join(map(str, range(2, 1002))))) == 1002
    message = refusal(folder, short + " ".join(map(str, range(1, 1002))))
    assert message.startswith("line 4: the list of user 2 has 1,001 items, and the limit is 1,000")


def test_the_limit_on_lists_falls_to_100_for_many_users():
    assert [TASKS["topn"].list_limit(users) for users in (50_000, 100_000, 480_000, 5_000_000)] == [
        1000,
        500,
        104,
        100,
    ]


def test_an_item_that_lost_its_zeros_is_never_taken_for_another(tmp_path):
    folder = topn_folder(tmp_path, ("01", "02", "007", "7", "05"), keep_ids=True)
    predictions = submit(folder, "user,items\n1,7 007\n2,02\n3,02\n")
    assert folder.score(predictions, "quiz", ["mrr@10"]) == {"mrr@10": 0.25}
    assert "007 and 7 cannot be told apart" in refusal(folder, "user,item,rank\n1,7,1\n2,2,1\n3,2,1\n")
