import json
import shutil

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.metrics import mean_absolute_error, ndcg_score, root_mean_squared_error

from scoring.data import chunks, pair_keys
from scoring.data.errors import InputError
from scoring.data.settings import SplitSettings
from scoring.folder.making import make_split
from scoring.folder.split_folder import DamagedSplitError, SplitFolder
from scoring.readers import published
from scoring.synthetic import write_ratings
from scoring.tasks import TASKS
from tests.scoring.tasks.folders import ROWS, csv, rated, rating_folder, refusal, submit, write_folder

CLEAN = csv("user,item,prediction", ROWS)


@pytest.fixture(scope="module")
def splits(tmp_path_factory):
    root = tmp_path_factory.mktemp("splits")
    write_ratings(root / "ratings.csv", users=90, items=300, rows=3000, seed=1)
    for task in TASKS:
        settings = SplitSettings(task=task, also=("netflix",) * (task == "rating"))
        make_split(root / "ratings.csv", root / task, seed="s" * 32, settings=settings)
    return root


def noisy(root, name, out):
    """Predictions for the pairs of a public file, shuffled, and with many ties."""
    frame = pd.read_csv(root / "public" / name)[["user", "item"]]
    frame["prediction"] = np.random.default_rng(0).uniform(1, 5, len(frame)).round(1)
    frame.sample(frac=1, random_state=0).to_csv(out, index=False)
    return frame


def recording(root):
    asked = set()

    def locate(name):
        asked.add(name)
        return root / name

    return SplitFolder(locate), asked


@pytest.mark.parametrize("key", ["public/probe.csv", "secret/quiz.csv", "secret/test.csv"])
def test_rating_scores_equal_scikit_learns(splits, tmp_path, key):
    on = key[7:-4]
    asked = "probe" if on == "probe" else "qualifying"
    given = noisy(splits / "rating", f"{asked}.csv", tmp_path / "p.csv")
    both = pd.read_csv(splits / "rating" / key).merge(given)
    folder = SplitFolder(splits / "rating")
    scores = folder.score(folder.read_submission(tmp_path / "p.csv", asked), on, ["rmse", "mae"])
    assert scores["rmse"] == pytest.approx(root_mean_squared_error(both.rating, both.prediction), abs=1e-12)
    assert scores["mae"] == pytest.approx(mean_absolute_error(both.rating, both.prediction), abs=1e-12)


@pytest.mark.parametrize("on", ["quiz", "test"])
def test_sampled_ndcg_equals_scikit_learns(splits, tmp_path, on):
    given = noisy(splits / "sampled", "qualifying.csv", tmp_path / "p.csv")
    key = pd.read_csv(splits / "sampled" / "secret" / f"{on}.csv")
    both = given[given.user.isin(key.user)].merge(key, how="left")
    expected = ndcg_score(*(np.reshape(c, (-1, 100)) for c in (both.rating.notna(), both.prediction)), k=10)
    folder = SplitFolder(splits / "sampled")
    assert folder.score(folder.read_submission(tmp_path / "p.csv"), on) == pytest.approx(
        {"ndcg@10": expected}
    )


def test_topn_ndcg_equals_scikit_learns_on_the_unseen_catalogue(splits, tmp_path, monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_ROWS", 8)
    root = splits / "topn"
    public = {name: pd.read_csv(root / "public" / f"{name}.csv") for name in ("qualifying", "items")}
    given = public["qualifying"].merge(public["items"][["item"]], how="cross")
    given["score"] = np.random.default_rng(0).random(len(given))
    given.to_csv(tmp_path / "p.csv", index=False)
    scores = given.pivot_table("score", "user", "item")

    def matrix(name):
        entries = pd.read_csv(root / name)
        return pd.crosstab(entries.user, entries.item).reindex_like(scores).fillna(0).to_numpy()

    relevant, seen = matrix("secret/test.csv"), matrix("public/training.csv") + matrix("public/probe.csv")
    judged = relevant.any(axis=1)
    expected = ndcg_score(relevant[judged], (scores.to_numpy() - 2 * seen)[judged], k=50)
    folder = SplitFolder(root)
    predictions = folder.read_submission(tmp_path / "p.csv")
    assert folder.score(predictions, "test", ["ndcg@50"]) == pytest.approx({"ndcg@50": expected})
    assert predictions.notes[0].startswith(f"dropped {int(seen.sum()):,} listed items")


def test_netflix_blocks_follow_the_published_qualifying_txt(splits, tmp_path):
    given = noisy(splits / "rating", "qualifying.csv", tmp_path / "p.csv")
    by_pair, lines, item = given.set_index(["user", "item"]).prediction, [], None
    for line in (splits / "rating/public/qualifying.txt").read_text().splitlines():
        if line.endswith(":"):
            item = int(line[:-1])
        lines.append(line if line.endswith(":") else str(by_pair[int(line.split(",")[0]), item]))
    (tmp_path / "p.txt").write_text("\n".join(lines))
    read = SplitFolder(splits / "rating").read_submission(tmp_path / "p.txt")
    assert read.scores.score.tolist() == given.prediction.tolist()


@pytest.mark.parametrize("task", TASKS)
def test_each_secret_is_touched_only_by_scoring_on_it(splits, tmp_path, task):
    folder, asked = recording(splits / task)
    (tmp_path / "bad.csv").write_text("user,item,score\n1,99999,3\n")
    with pytest.raises(InputError):
        folder.read_submission(tmp_path / "bad.csv")
    predictions = folder.read_submission(splits / task / "public/sample_submission.csv")
    assert predictions.digest and folder.list_length
    assert {name for name in asked if not name.startswith("public/")} == set()
    report = folder.evaluation(predictions, "quiz").report()
    assert {name for name in asked if not name.startswith("public/")} == {"secret/quiz.csv"}
    assert list(json.loads(json.dumps(report, allow_nan=False))["metrics"]) == TASKS[task].metrics.names()
    folder.score(predictions, "test")
    assert "secret/test.csv" in asked


@pytest.mark.parametrize("task", TASKS)
def test_probe_is_scored_from_a_download_of_the_public_files(splits, tmp_path, task):
    shutil.copytree(splits / task / "public", tmp_path / "download")
    noisy(splits / task, "probe_candidates.csv" if task == "sampled" else "probe.csv", tmp_path / "p.csv")
    reports = [
        folder.evaluation(folder.read_submission(tmp_path / "p.csv", "probe"), "probe").report()
        for folder in (SplitFolder(tmp_path / "download"), SplitFolder(splits / task))
    ]
    assert reports[0] == reports[1]
    assert reports[0]["metrics"][TASKS[task].default_metric] > 0


def test_training_is_read_only_for_a_metric_that_needs_it_and_only_once(tmp_path):
    rating_folder(tmp_path)
    folder, asked = recording(tmp_path)
    predictions = submit(folder, CLEAN)
    folder.score(predictions, "test", ["rmse", "item_mae", "spearman"])
    assert "public/training.csv" not in asked
    # The head is item 7 alone, on which the error is 1.
    assert folder.score(predictions, "test", ["head_mae", "tail_mae"]) == {"head_mae": 1, "tail_mae": 1.125}
    asked.clear()
    folder.score(submit(folder, CLEAN), "test", ["head_mae"])
    assert asked == {"upload"}


@pytest.mark.parametrize("ids", ["{}", "u{}", '"a\n{}"'])
def test_training_is_the_same_when_it_is_streamed_in_many_blocks(tmp_path, monkeypatch, ids):
    monkeypatch.setattr(published, "_BLOCK_BYTES", 100_000)
    rng = np.random.default_rng(0)
    users, items = rng.permutation(40_000), rng.integers(50, size=40_000)
    ratings = np.append(np.full(39_999, 2.5), 0.1)
    rows = zip(map(ids.format, users), items, ratings, strict=True)
    (tmp_path / "t.csv").write_text(csv("user,item,rating", rows))
    file = published.PublishedFile("public/t.csv", lambda _: tmp_path / "t.csv", mapped_ids=False)
    found = published.PublishedRatings(file, 40_000)
    assert found.user_ids.gather(found.user).to_list() == [ids.format(user).strip('"') for user in users]
    assert found.item_ids.to_list() == [str(item) for item in range(50)]
    assert found.item.tolist() == items.tolist()
    assert found.item.itemsize == 2
    assert found.rating.tolist() == ratings.tolist()


def test_a_long_shuffled_file_is_matched_across_blocks_and_threads(tmp_path):
    pairs = [(row // 7 + 1, row % 7 + 1) for row in range(150_000)]
    one = [(1, 1, 3)]
    files = rated(training=one, probe=one, quiz=one, test=one) | {"qualifying": ("user,item", pairs)}
    folder = write_folder(tmp_path, "rating", files)
    frame = pl.DataFrame(pairs, ["user", "item"], orient="row")
    frame = frame.with_columns(prediction=1 + pl.int_range(150_000) / 50_000)
    shuffled = frame.sample(fraction=1, shuffle=True, seed=0)
    assert submit(folder, shuffled.write_csv()).scores.score.tolist() == frame["prediction"].to_list()
    shuffled[149_000, "item"] = 8
    assert refusal(folder, shuffled.write_csv()).startswith("line 149002: user")


def test_pairs_are_matched_when_keys_leave_no_room_for_a_row_number():
    user, item = np.array([2**31 - 1, 5, 5]), np.array([3, 2**31 - 2, 0])
    ordered = np.sort(user * 2**31 + item)
    assert pair_keys.values_in_order(ordered, user, item, 2**31, np.array([1.0, 2, 3])).tolist() == [3, 2, 1]
    assert pair_keys.values_in_order(ordered, user, item + 1, 2**31, np.ones(3)) is None


def test_the_longest_list_is_known_from_public_files(splits):
    catalogue = len(pd.read_csv(splits / "topn/public/items.csv"))
    longest = pd.read_csv(splits / "rating/public/qualifying.csv").user.value_counts().max()
    assert [SplitFolder(splits / task).list_length for task in ("rating", "sampled", "topn")] == [
        longest,
        100,
        catalogue,
    ]


def test_the_organisers_weights_are_used(tmp_path):
    files = rated(training=ROWS, probe=ROWS, quiz=[(1, 12, 5), (2, 45, 2)], test=ROWS)
    files |= {"qualifying": ("user,item,time", ROWS), "item_weights": ("item,weight", [(12, 3), (45, 1)])}
    folder = write_folder(tmp_path, "rating", files)
    assert folder.score(submit(folder, CLEAN), "quiz", ["item_mae"]) == {"item_mae": (3 * 0.5 + 1) / 4}


def test_predictions_for_qualifying_cannot_be_scored_on_probe(tmp_path):
    folder = rating_folder(tmp_path)
    with pytest.raises(InputError, match="read for qualifying, and cannot be scored on probe"):
        folder.score(submit(folder, CLEAN), "probe")


@pytest.mark.parametrize(
    "key", ["", "user,item,rating\n1,12,secret\n", "user,item,rating\n1,7,4\n", "a\n1\n"]
)
def test_a_damaged_key_is_reported_without_its_content(tmp_path, key):
    folder = rating_folder(tmp_path)
    (tmp_path / "secret/quiz.csv").write_text(key)
    with pytest.raises(
        InputError, match=r"^quiz.csv is damaged, or belongs to another split. Fetch it again$"
    ):
        folder.score(submit(folder, CLEAN), "quiz")


def test_a_cut_off_download_of_qualifying_is_not_blamed_on_the_submission(tmp_path):
    folder = rating_folder(tmp_path)
    (tmp_path / "public/qualifying.csv").write_text("user,item,time\n1,12,2020-01-31\n")
    with pytest.raises(DamagedSplitError, match=r"^qualifying\.csv is damaged"):
        submit(folder, CLEAN)


@pytest.mark.parametrize("name", ["manifest.json", "qualifying.csv"])
def test_a_lost_public_file_is_not_blamed_on_the_submission(tmp_path, name):
    folder = rating_folder(tmp_path)
    (tmp_path / "public" / name).unlink()
    with pytest.raises(DamagedSplitError, match=name):
        submit(folder, CLEAN)
