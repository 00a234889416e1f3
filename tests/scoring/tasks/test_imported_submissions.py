"""The forms that a submission to an imported contest can take, and the faults that it can have."""

import io
import json
import math

import polars as pl
import pytest

from scoring.data.errors import InputError
from scoring.folder.split_folder import SplitFolder
from scoring.folder.stored_predictions import read_predictions, write_predictions
from tests.own_splits import Desk

ANSWERS = {
    "topn": "session,items,Usage\n007,011 012,Public\n008,013,Private\n009,,Private\n",
    "rerank": "search,item,grade,Usage\n1,a,0,Public\n1,b,2,Public\n1,c,1,Public\n2,a,1,Private\n2,d,0,Private\n",
    "probability": "id,like,reply,Usage\n1,1,0,Public\n2,0,1,Private\n",
}
LISTS = "session,items\n007,013 011\n008,013\n009,\n"


@pytest.fixture(scope="module")
def desks(tmp_path_factory):
    desks = {task: Desk(tmp_path_factory.mktemp(task)) for task in ANSWERS}
    desks["topn"].imported(ANSWERS["topn"], "topn", training="session,item\n1,011\n1,013\n2,014\n")
    desks["rerank"].imported(ANSWERS["rerank"], "rerank")
    desks["probability"].imported(ANSWERS["probability"], "probability", "--value", "like,reply")
    return desks


def read(desk, content):
    return SplitFolder(desk.out).read_submission(desk.file("sent", content))


def parquet(**columns):
    pl.DataFrame(columns).write_parquet(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        LISTS,
        "Session\tprediction\n009\t\n008\t013\n007\t013 011\n",
        ",session,items\n0,007,\"['013', '011']\"\n1,008,['013']\n2,009,[]\n",
        "session,items\n7,13 11\n8,13\n9,\n",
        "session,city_2,city_1\n007,011,013\n008,,013\n009,,\n",
        "session,item\n007,013\n008,013\n009,\n007,011\n",
        "session,item,rank\n007,011,2\n008,013,1\n007,013,1\n009,,\n",
        "session,item,score\n7,11.0,0.2\n8,13.0,-4\n7,13.0,0.9\n9,,\n",
        "session,locale,prediction\n007,DE,013 011\n008,JP,013\n009,UK,\n",
        "\n".join(
            json.dumps({"session": s, "items": i})
            for s, i in (("007", ["013", "011"]), ("008", ["013"]), ("009", []))
        ),
        parquet(session=["007", "008", "009"], items=[["013", "011"], ["013"], []]),
    ],
)
def test_every_form_of_lists_gives_the_same_predictions(desks, content):
    # Session 007 has one of its two items second, and 008 its only one first.
    assert desks["topn"].values(content, "map", "mrr", "precision", "jaccard") == pytest.approx(
        [(1 / 4 + 1) / 2, (1 / 2 + 1) / 2, (1 / 2 + 1) / 2, (1 / 3 + 1) / 2]
    )
    assert read(desks["topn"], content).digest == read(desks["topn"], LISTS).digest


@pytest.mark.parametrize(
    "content",
    [
        "search,items\n1,c a b\n2,d a\n",
        "search,item\n1,c\n2,d\n1,a\n1,b\n2,a\n",
        "search,item,rank\n1,a,2\n1,b,3\n1,c,1\n2,a,2\n2,d,1\n",
        "search,item,prediction\n1,a,0\n1,b,-1\n1,c,7\n2,a,1\n2,d,2\n",
    ],
)
def test_every_form_of_an_order_gives_the_same_score(desks, content):
    first = (1 + 3 / math.log2(4)) / (3 + 1 / math.log2(3))
    assert desks["rerank"].values(content, "ndcg") == pytest.approx([(first + 1 / math.log2(3)) / 2])


def test_tied_candidates_take_their_expected_value(desks):
    sample = (desks["rerank"].out / "public/sample_submission.csv").read_text()
    # With two right of three, the first is right in two orders of three, and else the second is.
    assert desks["rerank"].values(sample, "mrr", "auc") == pytest.approx([(2 / 3 + 1 / 6 + 3 / 4) / 2, 0.5])


def test_a_repeat_keeps_its_place_and_earns_nothing_and_any_id_may_be_listed(desks):
    sent = "session,items\n007,011 011 012\n008,new 013\n009,\n"
    assert desks["topn"].values(sent, "map") == pytest.approx([((1 + 2 / 3) / 2 + 1 / 2) / 2])
    (note,) = read(desks["topn"], sent).notes
    assert "1 item repeated within a list (one on line 2)" in note


def test_an_id_that_only_the_answers_have_is_not_mended(desks):
    assert desks["topn"].values("session,items\n007,12\n008,\n009,\n", "recall") == [0]


def test_a_note_says_when_hardly_any_listed_item_is_known(desks):
    (note,) = read(desks["topn"], "session,items\n007,x1 x2\n008,x3\n009,\n").notes
    assert "hardly any listed item is in the public files" in note


@pytest.mark.parametrize(
    ("task", "content", "words"),
    [
        ("topn", LISTS.replace("009,\n", ""), "session 009"),
        ("topn", LISTS + "010,011\n", "line 5: session 010 is not in qualifying.csv"),
        ("topn", LISTS + "007,011 012\n", "line 5: session 007 is on line 2 too"),
        ("topn", LISTS.replace("session", "id"), "there is no column 'session'"),
        (
            "topn",
            LISTS.replace("008,013", "008," + " ".join(map(str, range(1001)))),
            "line 3: the list of session 008",
        ),
        ("topn", "session,item,weight\n007,011,1\n008,013,1\n009,,\n", "no column is named rank"),
        ("topn", "session,item,rank\n007,011,1\n008,013,\n009,,\n", "line 3: the rank is empty"),
        ("rerank", "search,items\n1,c a\n2,d a\n", "search 1, item b"),
        ("rerank", "search,items\n1,c a b\n2,d a b\n", "line 3: search 2, item b is not in qualifying.csv"),
        ("rerank", "search,items\n1,c a b\n2,d a z\n", "line 3: item z is not in qualifying.csv"),
        ("rerank", "search,items\n1,c a b a\n2,d a\n", "line 2: search 1, item a is twice in the list"),
        ("probability", "id,like\n1,0.5\n2,0.5\n", "there is no column 'reply'"),
        (
            "probability",
            "id,like,reply\n1,0.5,0.5\n2,0.5,1.5\n",
            "line 3: the prediction 1.5 is no probability",
        ),
        ("probability", "id,like,reply\n1,nan,0.5\n2,0.5,1\n", "line 2: the prediction is 'nan'"),
        ("probability", "id,like,reply\n1,0,0\n2,0,0\n1,1,1\n", "line 4: id 1 is on line 2 too"),
    ],
)
def test_a_fault_is_refused_with_its_place_and_cause(desks, task, content, words):
    with pytest.raises(InputError) as refusal:
        read(desks[task], content)
    assert words in str(refusal.value)


def test_parts_are_found_by_name_in_any_order(desks):
    sent = "reply,id,like\n0.5,1,1\n0.25,2,0\n"
    expected = [(math.log(2) + math.log(4)) / 2, -math.log(1 - 1e-15)]
    assert desks["probability"].values(sent, "logloss[reply]", "logloss[like]") == pytest.approx(expected)


@pytest.mark.parametrize("task", ANSWERS)
def test_stored_predictions_come_back_the_same(desks, task, tmp_path):
    folder = SplitFolder(desks[task].out)
    sample = folder.read_submission(folder.path("public/sample_submission.csv"))
    write_predictions(sample, tmp_path / "stored")
    restored = read_predictions(tmp_path / "stored", folder)
    assert (restored.digest, folder.score(restored, "all")) == (sample.digest, folder.score(sample, "all"))
