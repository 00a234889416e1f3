"""Parsed predictions come back from their file as they were."""

import polars as pl
import pytest

from scoring.folder.split_folder import DamagedSplitError
from scoring.folder.stored_predictions import read_predictions, write_predictions
from tests.scoring.tasks.folders import ROWS, VALUES, csv, rating_folder, sampled_folder, submit, topn_folder

VERSION_1 = {"holdout_predictions": "1", "on": "qualifying"}


@pytest.mark.parametrize(
    ("make_folder", "upload", "metric", "quiz_score"),
    [
        (rating_folder, csv("user,item,prediction", ROWS[::-1]), "mse", 0.5),
        (sampled_folder, "user,item,rank\n1,12,1\n1,30,2\n1,50,3\n2,12,1\n2,30,2\n2,45,3\n", "mrr@3", 0.5),
        (topn_folder, "user,items\n1,7 45 30\n2,12\n3,50\n", "mrr@3", 0.75),
        (topn_folder, "user,items\n1,7\n2,7\n3,7\n", "mrr@3", 0),  # every listed item is dropped as seen
    ],
)
def test_saved_predictions_keep_their_digest_and_score(tmp_path, make_folder, upload, metric, quiz_score):
    folder, path = make_folder(tmp_path), tmp_path / "saved [1]*"
    predictions = submit(folder, upload)
    write_predictions(predictions, path)
    loaded = read_predictions(path, make_folder(tmp_path))
    assert loaded.digest == predictions.digest
    assert folder.score(loaded, "quiz", [metric]) == {metric: pytest.approx(quiz_score)}


def test_version_1_holds_values_in_the_order_of_the_published_pairs(tmp_path):
    pl.DataFrame({"score": VALUES}).write_parquet(tmp_path / "p", metadata=VERSION_1)
    folder = rating_folder(tmp_path)
    assert folder.score(read_predictions(tmp_path / "p", folder), "quiz", ["mse"]) == {"mse": 0.5}


def test_version_1_holds_lists_by_the_places_of_their_ids(tmp_path):
    # User 1 lists 45 and then 30, which is right; user 3 lists 50, which is right.
    lists = pl.DataFrame({"user": [0, 0, 2], "item": [2, 3, 4], "score": [-2.0, -1.0, -1.0]})
    lists.write_parquet(tmp_path / "p", metadata=VERSION_1)
    folder = topn_folder(tmp_path)
    assert folder.score(read_predictions(tmp_path / "p", folder), "quiz", ["mrr@3"]) == {"mrr@3": 0.75}


def test_a_later_version_asks_for_an_upgrade(tmp_path):
    pl.DataFrame({"score": VALUES}).write_parquet(
        tmp_path / "p", metadata=VERSION_1 | {"holdout_predictions": "2"}
    )
    with pytest.raises(DamagedSplitError, match="Upgrade Holdout"):
        read_predictions(tmp_path / "p", rating_folder(tmp_path))


@pytest.mark.parametrize("kept", [0, 10, -5])
def test_a_cut_file_is_not_the_uploads_fault(tmp_path, kept):
    folder, path = rating_folder(tmp_path), tmp_path / "p"
    write_predictions(submit(folder, csv("user,item,prediction", ROWS)), path)
    path.write_bytes(path.read_bytes()[:kept])
    with pytest.raises(DamagedSplitError, match="stored predictions are damaged"):
        read_predictions(path, folder)
