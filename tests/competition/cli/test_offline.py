import re
import shlex
import shutil
from dataclasses import fields

import pandas as pd
import polars as pl
import pytest
from sklearn.metrics import mean_absolute_error, root_mean_squared_error

from scoring import tasks
from scoring.baselines import MODELS
from scoring.data.settings import ImportSettings, MetricSettings, ReadSettings, SplitSettings
from scoring.splits import PROTOCOLS
from tests.competition.cli.running import RATINGS, ROOT, holdout

MANUAL = (ROOT / "docs" / "commands.md").read_text()


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    root = tmp_path_factory.mktemp("offline")
    holdout("split", RATINGS, "--out", root / "s", "--seed", "x" * 32)
    holdout("baseline", root / "s", "--model", "bias", "--out", root / "q.csv")
    for model in ("bias", "mean"):
        holdout("baseline", root / "s", "--model", model, "--on", "probe", "--out", root / f"{model}.csv")
    shutil.copytree(root / "s" / "public", root / "downloaded")
    return root


@pytest.fixture
def here(made, monkeypatch):
    monkeypatch.chdir(made)
    return made


def test_the_examples_in_the_manual_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(RATINGS.parent, "fixtures")
    lines = re.search(r"```sh\n(.*?)```", MANUAL, re.DOTALL)[1].splitlines()
    assert all(holdout(*shlex.split(line)[1:]).out for line in lines if line)


def test_help_and_manual_name_every_setting_protocol_and_model():
    flags = [
        f"--{f.name.replace('_', '-')}"
        for k in (ReadSettings, SplitSettings, MetricSettings)
        for f in fields(k)
    ]
    shown = "".join((holdout("split", "--help").out + holdout("baseline", "--help").out).split())
    assert [name for name in (*flags, *PROTOCOLS, *MODELS) if name not in shown or name not in MANUAL] == []


def test_help_and_manual_name_every_setting_of_an_import():
    flags = [f"--{field.name.replace('_', '-')}" for field in fields(ImportSettings)]
    shown, manual = holdout("import", "--help").out, (ROOT / "docs/import.md").read_text()
    assert [name for name in (*flags, *tasks.IMPORTED_TASKS) if name not in shown or name not in manual] == []


def test_help_lists_the_tasks_that_are_registered(monkeypatch):
    monkeypatch.setitem(tasks.REGISTRY, "clicks", "scoring.tasks.rating:TASK")
    assert "rating|sampled|topn|clicks" in holdout("split", "--help").out


def test_inspect_counts_what_it_read(tmp_path):
    (tmp_path / "r").write_text(
        "1::a::5::86400000\n1::b::0::172800000\n2::a::3::86400000\n1::a::4::86400001\n"
    )
    found = holdout("inspect", tmp_path / "r", "--json").json
    expected = {"rows": 4, "users": 2, "items": 2, "duplicates": 1, "rating_min": 0, "rating_max": 5}
    assert found.items() >= expected.items()
    assert re.search(r"Ratings +0 to 5", holdout("inspect", tmp_path / "r").out)


def test_split_prints_its_report_and_warns_only_of_a_short_seed(tmp_path):
    short = holdout("split", RATINGS, "--out", tmp_path / "a", "--seed", "1")
    assert "Long tail" in short.out
    assert short.err.count("seed is short") == 1
    assert "seed" not in holdout("split", RATINGS, "--out", tmp_path / "b").err


def test_split_stores_its_flags(tmp_path):
    flags = ["--protocol", "random", "--share", "0.5", "--relevant", "3", "--scale=-1,9", "--also", "parquet"]
    found = holdout("split", RATINGS, "--out", tmp_path / "a", "--json", *flags).json
    assert (found["counts"]["training"], found["metric_settings"]["relevant"], found["scale"]) == (
        3000,
        3,
        [-1, 9],
    )
    assert (tmp_path / "a" / "public" / "training.parquet").exists()


@pytest.mark.parametrize(
    ("command", "truth", "predictions"),
    [
        ("score s q.csv --on quiz", "s/secret/quiz.csv", "q.csv"),
        ("score s q.csv --on test", "s/secret/test.csv", "q.csv"),
        ("score downloaded bias.csv --on probe", "s/public/probe.csv", "bias.csv"),
        ("evaluate --truth s/public/probe.csv --predictions bias.csv", "s/public/probe.csv", "bias.csv"),
    ],
)
def test_scores_equal_scikit_learns(here, command, truth, predictions):
    both = pd.read_csv(truth).merge(pd.read_csv(predictions))
    columns = both["rating"], both["prediction"]
    expected = {"rmse": root_mean_squared_error(*columns), "mae": mean_absolute_error(*columns)}
    found = holdout(*command.split(), "--metric", "RMSE", "--metric", "mae", "--json").json["metrics"]
    assert found == pytest.approx(expected, abs=1e-12)
    assert holdout(*command.split()).out == f"rmse  {expected['rmse']:.4f}\n"


def test_all_metrics_can_be_asked_for(here):
    found = holdout("score", "s", "q.csv", "--on", "quiz", "--metric", "all,hr@2", "--json").json["metrics"]
    assert found.keys() >= {"rmse", "tail_mae", "spearman", "auc", "hr@2"}


def test_a_metric_that_nobody_qualifies_for_is_null(tmp_path):
    (tmp_path / "t.csv").write_text("user,item,rating\n1,1,3\n2,1,4\n")
    files = ["--truth", tmp_path / "t.csv", "--predictions", tmp_path / "t.csv"]
    assert holdout("evaluate", *files, "--metric", "spearman", "--json").json["metrics"] == {"spearman": None}


def test_compare_tells_a_real_difference_from_none(here):
    found = holdout("compare", "downloaded", "mean.csv", "bias.csv", "--json").json
    assert (found["better"], found["significant"]) == ("b", True)
    assert 0 < found["low"] < found["a"] - found["b"] < found["high"]
    assert "cannot tell them apart" in holdout("compare", "s", "bias.csv", "bias.csv").out


def test_compare_gives_many_files_their_ranks(here):
    files = "mean.csv", "bias.csv", "./bias.csv"
    models = holdout("compare", "s", *files, "--json").json["models"]
    assert [(row["rank_low"], row["rank_high"]) for row in models] == [(1, 2), (1, 2), (3, 3)]
    assert models[2]["name"] == "mean.csv" and "1 to 2" in holdout("compare", "s", *files).out


def test_a_model_takes_settings(here, tmp_path):
    damped = "--model", "bias", "--with", "user_damping=1e6", "--with", "item_damping=1000000"
    holdout("baseline", "s", *damped, "--on", "probe", "--out", tmp_path / "damped.csv")
    assert pd.read_csv(tmp_path / "damped.csv")["prediction"].std() < 0.001
    rmse = holdout("crossval", RATINGS, *damped, "--folds", "2", "--json").json["metrics"]["rmse"]["mean"]
    assert rmse == pytest.approx(pd.read_csv(RATINGS)["rating"].std(), abs=0.005)
    assert (
        "Choose from: neighbours"
        in holdout("crossval", RATINGS, "--model", "knn", "--with", "k=5", status=1).err
    )


def test_lists_gain_their_ratings_on_request(tmp_path):
    (truth := tmp_path / "truth.csv").write_text("user,item,rating\n1,7,1\n1,8,2\n")
    (lists := tmp_path / "lists.csv").write_text("user,item,rank\n1,7,1\n1,8,2\n")
    command = (
        "evaluate",
        "--truth",
        truth,
        "--predictions",
        lists,
        "--task",
        "topn",
        "--metric",
        "ndcg@1",
        "--json",
    )
    assert [
        holdout(*command, *flag).json["metrics"]["ndcg@1"] for flag in ([], ["--graded"])
    ] == pytest.approx([1, 1 / 3])


def test_crossval_gives_each_fold_with_its_cost():
    found = holdout("crossval", RATINGS, "--folds", "3", "--model", "mean", "--json").json
    rmse = found["metrics"]["rmse"]
    assert rmse["mean"] == pytest.approx(sum(rmse["folds"]) / 3)
    assert rmse["mean"] == pytest.approx(pd.read_csv(RATINGS)["rating"].std(), abs=0.005)
    assert min(found["fit_seconds"]["mean"], found["predict_seconds"]["mean"], found["peak_memory_mib"]) > 0


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("inspect nowhere.csv", "nowhere.csv"),
        ("split q.csv --out s", "empty"),
        ("split q.csv --out q.csv/inside", "q.csv"),
        ("split q.csv --out new --protocol latest", "netflix, random"),
        ("baseline nowhere --model bias --out x.csv", "manifest.json"),
        ("baseline . --model bias --out x.csv", "Did you mean s?"),
        ("baseline s --model svd --out x.csv", "bias, knn"),
        ("baseline s --model bias --out q.csv/inside", "cannot write q.csv/inside"),
        ("baseline s --model bias --out downloaded", "downloaded"),
        ("baseline s --model bias --out s/public/probe.csv", "the split's own files"),
        ("baseline s --model bias --out s/secret/test.csv", "the split's own files"),
        ("check s bias.csv", "line 2"),
        ("check s nowhere.csv", "nowhere.csv"),
        ("score downloaded q.csv --on quiz", "--on probe"),
        ("score s q.csv --on quiz --metric rsme", "rmse"),
        ("compare s bias.csv q.csv", "holdout: q.csv: line 2"),
        ("compare s bias.csv nowhere.csv", "holdout: nowhere.csv: No such file"),
        ("crossval s/public/probe.csv --model bias --folds 1", "--folds"),
        ("verify q.csv", "zip"),
    ],
)
def test_bad_input_exits_1_with_a_message_and_changes_nothing(here, command, message):
    before = {path: path.stat().st_mtime_ns for path in here.rglob("*") if path.is_file()}
    ran = holdout(*command.split(), "--json", status=1)
    assert message in ran.err
    assert ran.out == ""
    assert {path: path.stat().st_mtime_ns for path in here.rglob("*") if path.is_file()} == before


@pytest.mark.parametrize("command", ["", "dance", "score s q.csv", "split r --out o --scale 5", "select one"])
def test_wrong_usage_exits_2(command):
    assert "usage:" in holdout(*command.split(), status=2).err


def test_score_and_evaluate_give_the_same_curves_and_every_metric(here):
    flags = "--curves", "--metric", "all", "--json"
    scored = holdout("score", "s", "bias.csv", "--on", "probe", *flags).json
    alone = holdout("evaluate", "--truth", "s/public/probe.csv", "--predictions", "bias.csv", *flags).json
    assert alone["curves"]["roc"]["tpr"] == pytest.approx(scored["curves"]["roc"]["tpr"])
    assert alone["metrics"].keys() == scored["metrics"].keys()


def test_evaluate_takes_weights(tmp_path):
    files = {"truth": "1,a,5\n1,b,3\n", "predictions": "1,a,4\n1,b,3\n", "weights": "item,weight\na,3\n"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    flags = [f"--{name}={tmp_path / name}" for name in files]
    assert holdout("evaluate", *flags, "--metric", "item_mae", "--json").json["metrics"] == {"item_mae": 0.75}


def test_crossval_warns_when_a_metric_changes_the_task():
    command = "crossval", RATINGS, "--model", "popular", "--folds", 2, "--metric", "ndcg@10,rmse"
    assert "rmse needs the rating task" in holdout(*command).err
    assert "rmse needs" not in holdout(*command, "--task", "rating").err


def test_crossval_takes_genres(tmp_path):
    items = pd.read_csv(RATINGS).iloc[:, 1].drop_duplicates().to_frame("item")
    items.assign(genres="Drama").to_csv(tmp_path / "items.csv", index=False)
    flags = "--metric", "diversity@3", "--diversity", "genres", "--items", tmp_path / "items.csv"
    found = holdout("crossval", RATINGS, "--model", "bias", "--folds", 2, *flags, "--json").json
    assert found["metrics"]["diversity@3"]["mean"] == pytest.approx(0)


def test_a_flag_that_takes_one_value_refuses_a_second(here):
    assert "one --model" in holdout("crossval", RATINGS, "--model", "mean", "--model", "bias", status=2).err
    twice = "--metric", "rmse", "--metric", "mae"
    assert "one --metric" in holdout("compare", "s", "bias.csv", "mean.csv", *twice, status=2).err


def test_a_baseline_has_the_format_of_its_name(here):
    holdout("baseline", "s", "--model", "bias", "--out", "q.parquet")
    assert pl.read_parquet("q.parquet").rows() == pl.read_csv("q.csv").rows()
    assert ".parquet" in holdout("baseline", "s", "--model", "bias", "--out", "q.xlsx", status=1).err


def test_predictions_on_another_scale_bring_a_note_if_the_report_is_at_hand(here, tmp_path):
    pl.read_csv("q.csv").with_columns(pl.col("prediction") / 5 + 1).write_csv("fifth.csv")
    assert "but the training ratings" in holdout("check", "s", "fifth.csv").err
    assert "but the training ratings" not in holdout("check", "s", "q.csv").err
    shutil.copytree("downloaded", tmp_path / "few", ignore=shutil.ignore_patterns("report.json"))
    assert holdout("check", tmp_path / "few", "fifth.csv", "--json").json["notes"] == []


def test_split_says_what_it_assumed_and_that_zeros_would_be_answers(tmp_path):
    rows = "".join(f"{user},{item},{(user + item) % 2 == 0}\n" for user in range(9) for item in range(12))
    (tmp_path / "log").write_text("user,item,clicked\n" + rows)
    (tmp_path / "items").write_text("item,title\n1,Up\n# 2,Jaws\n")
    flags = (
        "--task",
        "topn",
        "--protocol",
        "random",
        "--share",
        "0.5",
        "--seed",
        "s",
        "--items",
        tmp_path / "items",
    )
    said = holdout("split", tmp_path / "log", "--out", tmp_path / "a", *flags).err
    assert "note: the column 'clicked' is the rating" in said
    assert "labelled 0. If they are negatives, give --relevant 1" in said
    assert "in the --items file: skipped 1 comment line" in said
    assert (
        "labelled 0"
        not in holdout("split", tmp_path / "log", "--out", tmp_path / "b", *flags, "--relevant", "1").err
    )


def test_the_advice_for_rows_that_have_only_an_order_works(tmp_path):
    rows = [(user, (3 * user + step) % 20) for user in range(8) for step in range(5)]
    (tmp_path / "bare").write_text("".join(f"{user} {item}\n" for user, item in rows))
    flags = ("--out", tmp_path / "out", "--task", "sampled", "--negatives", "3", "--keep-ids")
    assert "say so with --time-from-order" in holdout("split", tmp_path / "bare", *flags, status=1).err
    holdout("split", tmp_path / "bare", *flags, "--time-from-order")
    assert pl.read_csv(tmp_path / "out/public/training.csv")["user", "item"].rows() == sorted(
        row for number, row in enumerate(rows) if number % 5 < 3
    )


def test_evaluate_takes_columns_for_the_training_ratings(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in {"truth": "1,5\n", "training": "6,1,4\n", "lists": "user,items\n1,6 5 7\n"}.items():
        (tmp_path / name).write_text(text)
    command = "evaluate --truth truth --predictions lists --training training --task topn --metric mrr@2"
    assert "1.0000" in holdout(*command.split(), "--training-columns", "item,user,rating").out


def test_score_names_no_flag_that_it_lacks(tmp_path):
    rows = "".join(f"{user},{item},{1 + 500 * item}\n" for user in range(9) for item in range(9))
    (tmp_path / "plays").write_text(rows)
    holdout("split", tmp_path / "plays", "--out", tmp_path / "s", "--protocol", "random", "--seed", "s")
    command = ("score", tmp_path / "s", tmp_path / "s/public/probe.csv", "--on", "probe", "--metric", "dcg@3")
    said = holdout(*command, status=1).err
    assert "would overflow" in said and "--gain" not in said
