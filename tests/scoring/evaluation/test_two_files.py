import math
from functools import partial

import polars as pl
import pytest

from scoring.data.errors import InputError
from scoring.data.settings import MetricSettings, ReadSettings
from scoring.evaluation.two_files import SideTables, evaluate_files, evaluate_ratings
from scoring.readers.ratings_file import ratings_from_columns
from scoring.readers.submissions import rows_of_frame

TRUTH = "user,item,rating\n1,e,5\n1,b,3\n1,c,4\n1,d,1\n1,a,3\n"
PREDICTIONS = "user,item,prediction\n1,a,3\n1,b,4\n1,c,3\n1,d,2\n1,e,4.5\n"


@pytest.fixture
def evaluate(tmp_path):
    def run(truth, predictions, training=None, **options):
        for name, text in (("truth", truth), ("predictions", predictions), ("training", training or "")):
            (tmp_path / name).write_text(text)
        training = training and tmp_path / "training"
        return evaluate_files(tmp_path / "truth", tmp_path / "predictions", training=training, **options)

    return run


def test_two_files_are_matched_by_id_with_the_scale_of_the_truth(evaluate):
    result = evaluate(TRUTH, PREDICTIONS, metrics=["MSE", "nmae", "auc"], settings=MetricSettings(relevant=4))
    assert result.metrics == pytest.approx({"mse": 3.25 / 5, "nmae": 0.7 / 4, "auc": 0.75})


def test_the_scale_can_be_given(evaluate):
    assert evaluate(TRUTH, PREDICTIONS, metrics=["nmae"], scale=(0, 10)).metrics == pytest.approx(
        {"nmae": 0.07}
    )


def test_one_column_follows_the_order_of_the_truth(evaluate):
    assert evaluate(TRUTH, "4.5\n4\n3\n2\n3\n").metrics == pytest.approx({"rmse": math.sqrt(0.65)})


def test_a_repeat_in_the_truth_keeps_the_later_rating_with_a_note(evaluate):
    result = evaluate(TRUTH + "1,e,4.5\n", PREDICTIONS, metrics=["mse"])
    assert result.metrics == pytest.approx({"mse": 3 / 5})
    assert "the truth repeats 1 pair" in result.notes[-1]


def test_the_training_file_gives_the_head(evaluate):
    training = "user,item,rating\n2,e,1\n3,e,1\n2,b,1\n"
    assert evaluate(TRUTH, PREDICTIONS, training, metrics=["head_mae"]).metrics == {"head_mae": 0.5}


def test_topn_drops_training_items_and_ignores_users_without_answers(evaluate):
    lists = "user,items\n1,seen new a\n2,a b\n3,a\n"
    result = evaluate("user,item\n1,a\n2,c\n", lists, "user,item\n1,seen\n", task="topn", metrics=["mrr@5"])
    assert result.metrics == {"mrr@5": (1 / 2 + 0) / 2}
    assert "ignored the lists of 1 user with no entry in the truth" in result.notes


def test_lists_that_share_no_item_with_the_truth_score_zero_with_a_note(evaluate):
    result = evaluate("user,item\n1,a\n", "user,items\n1,0 1\n", task="topn")
    assert result.metrics == {"ndcg@10": 0}
    assert "same item ids?" in result.notes[0]


def test_sampled_takes_its_candidates_from_the_predictions(evaluate):
    constant = "user,item,score\n" + "".join(f"1.0,{item}.0,0\n" for item in range(100))
    result = evaluate("user,item\n1,7\n", constant, task="sampled", metrics=["hr@10"])
    assert result.metrics == {"hr@10": 0.1}


@pytest.mark.parametrize(
    ("truth", "predictions", "options", "message"),
    [
        (TRUTH, PREDICTIONS + "2,a,3\n", {}, "the predictions: line 7: user 2, item a is not in the truth"),
        (TRUTH, PREDICTIONS[:-8], {}, "the predictions: 1 pair of the truth is missing: user 1, item e"),
        (TRUTH + "1,f,good\n", PREDICTIONS, {}, "the truth: line 7"),
        ("user,item\n1,a\n", PREDICTIONS, {}, "the truth has no ratings"),
        (TRUTH, PREDICTIONS, {"metrics": ["head_mae"]}, "training="),
        (TRUTH, PREDICTIONS, {"task": "rank"}, "Choose from: rating, sampled, topn"),
        (TRUTH, PREDICTIONS, {"scale": (5, 1)}, "and then the highest, not 5,1"),
        ("user,item\n1,a\n2,a\n", PREDICTIONS, {"task": "topn"}, "1 user of the truth is missing: user 2"),
        ("user,item\n1,z\n", PREDICTIONS, {"task": "sampled"}, "missing: user 1, item z"),
        ("user,item\n1,a\n", "user,item\n1,a\n1,b\n", {"task": "sampled"}, "no column of scores"),
        ("user,item\na,1\n", PREDICTIONS, {"task": "topn"}, "swapped"),
        ("user,item\n1,07\n1,007\n", "user,item,rank\n1,7,1\n", {"task": "topn"}, "leading zeros"),
    ],
)
def test_a_fault_names_the_file_and_the_cause(evaluate, truth, predictions, options, message):
    with pytest.raises(InputError, match=message):
        evaluate(truth, predictions, **options)


def test_frames_are_scored_as_files_are():
    truth = ratings_from_columns(pl.Series([1, 2]), pl.Series([10, 20]), pl.Series([4.0, 2.0]))
    frame = pl.DataFrame({"item": [20.0, 10.0], "user": ["2", "1"], "prediction": [3, 4]})
    assert evaluate_ratings(truth, partial(rows_of_frame, frame), SideTables(), metrics=["mae"]).metrics == {
        "mae": 0.5
    }
    lists = pl.DataFrame({"user": [1, 2], "items": [[30, 10], [20]]})
    assert evaluate_ratings(
        truth, partial(rows_of_frame, lists), SideTables(), task="topn", metrics=["mrr@2"]
    ).metrics == {"mrr@2": 0.75}


@pytest.mark.parametrize(
    ("truth", "training"),
    [
        ("e,1,5\nb,1,3\n", "user,item,rating\n1,x,1\n2,e,1\n3,e,1\n"),
        ("user,item,rating\n1,e,5\n1,b,3\n", "x,1,1\ne,2,1\ne,3,1\n"),
        ("e,1,5\nb,1,3\n", "x,1,1\ne,2,1\ne,3,1\n"),
    ],
)
def test_columns_give_way_to_a_file_with_its_own_header(evaluate, truth, training):
    read = ReadSettings(columns="item,user,rating")
    result = evaluate(truth, "1,e,4.5\n1,b,1\n", training, metrics=["head_mae"], read=read)
    assert result.metrics == {"head_mae": 0.5}


@pytest.mark.parametrize(("held", "trained"), [("007", "7"), ("7", "007")])
def test_training_ids_are_matched_across_lost_zeros(evaluate, held, trained):
    truth, training = f"user,item,rating\n1,{held},5\n1,12,3\n", f"user,item,rating\n1,{trained},1\n"
    result = evaluate(truth, "4\n3\n", training, metrics=["head_mae"])
    assert result.metrics == {"head_mae": 1}
    assert f"{trained} was taken for {held}" in result.notes[0]


def test_training_that_has_few_of_the_truths_items_brings_a_note(evaluate):
    notes = evaluate(TRUTH, PREDICTIONS, "user,item\n1,a\n1,z\n").notes
    assert "only 20% of the truth's rows have their item in the training ratings" in notes[0]


@pytest.mark.parametrize("task", ["sampled", "topn"])
def test_predictions_for_the_positives_alone_bring_a_note(evaluate, task):
    truth, scores = "user,item\n1,a\n2,b\n", "user,item,score\n1,a,0\n2,b,0\n"
    assert "no user has an irrelevant item" in evaluate(truth, scores, task=task, metrics=["hr@1"]).notes[0]
    assert not evaluate(truth, scores + "1,c,0\n", task=task, metrics=["hr@1"]).notes


def test_labels_of_zero_need_a_threshold(evaluate):
    files = "user,item,rating\n1,a,1\n1,b,0\n", "user,item,score\n1,a,0\n1,b,0\n"
    assert "relevant=1" in evaluate(*files, task="sampled").notes[0]
    result = evaluate(*files, task="sampled", metrics=["hr@1"], settings=MetricSettings(relevant=1))
    assert (result.metrics, result.notes) == ({"hr@1": 0.5}, [])


def test_candidates_under_the_rating_task_are_pointed_to_sampled(evaluate):
    with pytest.raises(InputError, match="give task='sampled'"):
        evaluate("user,item,rating\n1,a,3\n", PREDICTIONS, metrics=["hr@10"])
