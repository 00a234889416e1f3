"""Predictions and truths whose meaning takes more than their cells. Every value is worked by hand."""

import json
import random

import numpy as np
import polars as pl
import pytest

from scoring.data.errors import InputError
from scoring.data.settings import MetricSettings, ReadSettings
from scoring.evaluation.two_files import evaluate_files
from tests.scoring.tables.samples import parquet

TRUTH = "user,item\n1,5\n2,8\n"
# The answer comes first in one list and third in the other.
LISTS = {1: [5, 6, 7], 2: [6, 7, 8]}
MRR = (1 + 1 / 3) / 2
SCORES = [0.75, 0.5, 0.25]


@pytest.fixture
def evaluate(tmp_path):
    def evaluate(predictions, truth=TRUTH, *, task="topn", metric="mrr@3", **options):
        files = {"truth": truth, "predictions": predictions, "training": options.pop("training", None)}
        for name, content in files.items():
            if content is not None:
                options[name] = tmp_path / name
                options[name].write_bytes(content.encode() if isinstance(content, str) else content)
        result = evaluate_files(task=task, metrics=[metric], **options)
        return result.metrics[metric], result.notes

    return evaluate


def lists_file(write, header="user,items", lists=LISTS):
    cells = {user: str(write(items)).replace('"', '""') for user, items in lists.items()}
    return header + "\n" + "".join(f'{user},"{cell}"\n' for user, cell in cells.items())


def valued(name, values):
    rows = [
        f"{user},{item},{value}\n" for user in LISTS for item, value in zip(LISTS[user], values, strict=True)
    ]
    return f"user,item,{name}\n" + "".join(reversed(rows))


def scored(items, scores=SCORES):
    return list(zip(items, scores, strict=True))


PRINTERS = {
    "tuple": tuple,
    "array": lambda items: repr(np.array(items, np.int32)),
    "tensor": lambda items: f"tensor({items}, device='cuda:0')",
    "batch of one": lambda items: f"tensor([{items}])",
    "tensors": lambda items: "[" + ", ".join(f"tensor({item})" for item in items) + "]",
    "index": lambda items: f"Index({items}, dtype='int64', name='item')",
    "bars": lambda items: "|".join(map(str, items)),
    "pairs": scored,
    "whole scores": lambda items: scored(items, [5, 4, 4]),
    "numpy pairs": lambda items: scored(np.array(items), np.array(SCORES)),
    "text pairs": lambda items: [[str(item), score] for item, score in scored(items)],
    "spark": lambda items: str(scored(items)).replace("(", "{").replace(")", "}"),
    "dict": lambda items: dict(scored(items)),
    "json": lambda items: json.dumps(dict(scored(items)), separators=(",", ":")),
    "colons": lambda items: " ".join(f"{item}:{score}" for item, score in scored(items)),
}


@pytest.mark.parametrize("printer", PRINTERS)
def test_what_a_printer_leaves_in_a_list_is_no_item(evaluate, printer):
    assert evaluate(lists_file(PRINTERS[printer])) == (pytest.approx(MRR), [])


def test_printed_lists_score_as_their_places_say(evaluate):
    for seed in range(30):
        rng = random.Random(seed)
        lists = {user: rng.sample(range(100), 3) for user in range(1, 5)}
        places = {user: rng.randrange(3) for user in lists}
        truth = "user,item\n" + "".join(f"{user},{lists[user][place]}\n" for user, place in places.items())
        text = lists_file(rng.choice(list(PRINTERS.values())), lists=lists)
        assert evaluate(text, truth)[0] == pytest.approx(
            np.mean([1 / (1 + place) for place in places.values()])
        )


@pytest.mark.parametrize(
    ("printer", "words"),
    [
        (lambda items: np.array2string(np.array(items), threshold=2, edgeitems=1), "shortened with '...'"),
        (set, "a set, which has no order"),
        (lambda items: scored(items, [0.1, 0.9, 0.5]), "do not fall along the list"),
        (lambda items: [(item, 0.5, 1) for item in items], "not an item and its score"),
        (lambda items: [(0.5 + item, -item) for item in items], "is not an item"),
        (lambda items: [items[0], 0.9], "'0.9' is not an item"),
    ],
)
def test_a_list_that_cannot_be_told_is_refused(evaluate, printer, words):
    with pytest.raises(InputError, match=f"line 2: .*{words}"):
        evaluate(lists_file(printer))


@pytest.mark.parametrize(
    "content",
    [
        '{"user": 1, "items": [5]}\n{"user": 2, "items": [[8, 0.5]]}\n',
        parquet(pl.DataFrame({"user": [1, 2], "recommendations": [[{"item": 5, "rating": 0.5}]] * 2})),
    ],
    ids=["json", "parquet"],
)
def test_nested_lists_are_not_taken_for_empty_ones(evaluate, content):
    with pytest.raises(InputError, match="holds objects or pairs"):
        evaluate(content)


def test_ids_with_colons_stay_whole_and_padding_is_named(evaluate):
    value, notes = evaluate("user,items\n1,ml:6 ml:5 nan\n", "user,item\n1,ml:5\n")
    assert value == 1 / 2
    assert "such as 'nan'" in notes[0]


def test_a_quoted_id_in_a_list_may_hold_a_space(evaluate):
    assert evaluate("user,items\n1,\"['Up', 'Toy Story']\"\n", "user,item\n1,Toy Story\n")[0] == 1 / 2


def test_id_beside_a_list_is_its_user(evaluate):
    text = lists_file(lambda items: " ".join(map(str, items)), "Id,Expected")
    assert evaluate(text) == (pytest.approx(MRR), ["the column 'Id' was read as the user"])


@pytest.mark.parametrize("task", ["topn", "sampled"])
@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("cosine_distance", [0.1, 0.2, 0.3]),
        ("predicted_rank", [1, 2, 3]),
        ("recPosition", [10, 20, 30]),
        ("similarity", [3, 2, 1]),
        ("rank_score", [3, 2, 1]),
        ("score", [-1e30, -2e30, "-inf"]),
        ("distance", [0.5, 2, "inf"]),
    ],
)
def test_the_name_of_a_column_says_which_end_is_best(evaluate, task, name, values):
    # The first list alone, where a wrong direction gives 1/3.
    assert evaluate(valued(name, values), "user,item\n1,5\n", task=task)[0] == 1


def test_masked_items_come_last_with_a_note(evaluate):
    value, notes = evaluate(valued("score", [0.5, -7.5, "-inf"]))
    assert value == pytest.approx(MRR)
    assert notes == ["2 items with the value -inf (first on line 2): taken as masked, and ranked last"]


def test_distances_are_no_predicted_ratings(evaluate):
    with pytest.raises(InputError, match="'distance' holds no predicted ratings"):
        evaluate("user,item,distance\n1,5,3\n", "user,item,rating\n1,5,3\n", task="rating", metric="rmse")


@pytest.mark.parametrize(
    ("names", "values", "words"),
    [
        ("score,keep", ["0.7,0", "0.5,1", "0.2,1"], "ignored the column(s) 'keep'"),
        ("rank,Usage", ["1,Public", "2,Public", "3,Private"], "ignored the column(s) 'Usage'"),
        ("rank,seen", ["1,0", "2,0", "3,1"], "ignored the column(s) 'seen'"),
        ("rank,score", ["1,0.2", "2,0.5", "3,0.7"], "'score', which gives another order"),
    ],
)
def test_an_ignored_column_is_named(evaluate, names, values, words):
    value, (note,) = evaluate(valued(names, values))
    assert value == pytest.approx(MRR) and words in note


def test_a_truth_may_hold_lists(evaluate):
    text = lists_file(list)
    assert evaluate(text, "user,items\n1,5 9 7 4\n2,8\n", metric="recall@3")[0] == (2 / 4 + 1) / 2


def test_only_the_rows_that_say_yes_are_answers(evaluate):
    text, truth = lists_file(list), "user,item,bought\n1,5,false\n1,6,true\n"
    assert evaluate(text, truth)[0] == 1 / 2
    assert evaluate(text, truth, settings=MetricSettings(relevant=0))[0] == 1


def test_lists_shorter_than_the_cut_off_bring_a_note(evaluate):
    (note,) = evaluate(lists_file(list), metric="map@10")[1]
    assert note.startswith("2 of 2 lists have fewer than the 10 items that map@10 looks at")


def test_a_ranking_metric_without_a_task_says_what_was_ranked(evaluate):
    truth, text = "user,item,rating\n1,5,4\n1,6,2\n", "user,item,prediction\n1,5,3\n1,6,2\n"
    (note,) = evaluate(text, truth, task=None, metric="ndcg@10")[1]
    assert "only each user's held-out items" in note and "task='topn'" in note
    assert not evaluate(text, truth, task="rating", metric="ndcg@10")[1]
    assert not evaluate(text, truth, task=None, metric="rmse")[1]


@pytest.mark.parametrize(("task", "metric"), [("topn", "mrr@1"), ("rating", "rmse")])
def test_a_truth_that_overlaps_training_brings_a_note(evaluate, task, metric):
    truth, training = "user,item,rating\n1,5,4\n1,6,2\n2,7,1\n", "user,item,rating\n1,5,4\n2,6,1\n3,7,1\n"
    notes = evaluate(truth, truth, training=training, task=task, metric=metric)[1]
    assert notes[0].startswith("1 of the truth's 3 rows is also in the training ratings")


@pytest.mark.parametrize(
    ("truth", "training", "options"),
    [
        (
            "5,1\n8,2\n",
            "3,2,6\n",
            {"read": ReadSettings("item,user"), "training_columns": "rating,user,item"},
        ),
        ("1,5\n2,8\n", "3,2,6\n", {"read": ReadSettings("rating,user,item")}),
    ],
)
def test_the_truth_and_the_training_ratings_can_each_be_described(evaluate, truth, training, options):
    # User 2 has item 6 in training, so the answer moves up to second place.
    assert evaluate(lists_file(list), truth, training=training, **options)[0] == (1 + 1 / 2) / 2


def test_a_refusal_of_the_training_ratings_names_their_own_setting(evaluate):
    with pytest.raises(InputError, match=r"the training ratings: .*training_columns='user,item' "):
        evaluate(lists_file(list), training="who,what\n1,2\n")


@pytest.mark.parametrize(
    "printer",
    [
        lambda items: "[" + " ".join(f"b'{item}'" for item in items) + "]",
        lambda items: "[" + ",".join(f"{item}:{score}" for item, score in scored(items)) + "]",
        lambda items: np.array(items, float),
        lambda items: f"c{tuple(items)}" if items[0] == 5 else " ".join(map(str, items)),
    ],
    ids=["bytes", "colons in brackets", "floats", "cell by cell"],
)
def test_other_printed_lists_need_no_note(evaluate, printer):
    assert evaluate(lists_file(printer)) == (pytest.approx(MRR), [])


def test_whole_numbers_beside_items_bring_a_note(evaluate):
    value, (note,) = evaluate(lists_file(lambda items: scored(items, [3, 2, 1])))
    assert value == pytest.approx(MRR) and "taken as scores" in note


@pytest.mark.parametrize(
    "content",
    [
        "user,item,rank\n1,1706.03762,1\n1,Toy Story,2\n",
        "user,item\n1,9.99\n1,Toy Story\n",
        "user,items\n1,\"['Up', 'Toy Story']\"\n",
        '{"user": 1, "items": ["3.5", "Toy Story"]}\n',
        parquet(pl.DataFrame({"user": [1], "items": [["3.5", "Toy Story"]]})),
    ],
    ids=["ranks", "lines", "quoted", "json", "parquet"],
)
def test_an_id_that_stands_alone_is_taken_as_it_is(evaluate, content):
    value, notes = evaluate(content, "user,item\n1,Toy Story\n", metric="mrr@2")
    assert value == 1 / 2
    assert not [note for note in notes if "order of the lines" not in note]


def test_a_count_of_zero_in_the_truth_brings_a_note(evaluate):
    text, truth = lists_file(list), "user,item,clicks\n1,5,0\n1,6,3\n1,9,2\n"
    value, notes = evaluate(text, truth)
    assert value == 1 and notes[-1].endswith("give relevant=2")
    assert evaluate(text, truth, settings=MetricSettings(relevant=2))[0] == 1 / 2
