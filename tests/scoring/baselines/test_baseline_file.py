import shutil
from functools import cache

import pandas as pd
import pytest

from scoring.baselines import MODELS, write_baseline
from scoring.baselines.starter import starter_script
from scoring.data.errors import InputError
from scoring.data.settings import SplitSettings
from scoring.folder.making import make_split
from scoring.folder.split_folder import SplitFolder
from scoring.synthetic import write_ratings
from scoring.tasks import TASKS

ODD_IDS = {"1": "007", "2": "7", "3": "NA", "4": 'a "b", c', "5": "é 1e3"}


@pytest.fixture(scope="module")
def public(tmp_path_factory):
    """Split folders without their secret part."""
    root = tmp_path_factory.mktemp("splits")
    write_ratings(root / "plain.csv", users=60, items=80, rows=1200, seed=5)
    ratings = pd.read_csv(root / "plain.csv", dtype=str)
    ratings.replace({"userId": ODD_IDS, "movieId": ODD_IDS}).to_csv(root / "r.csv", index=False)

    @cache
    def make(task, keep_ids):
        out = root / f"{task}-{keep_ids}"
        settings = SplitSettings(task=task, keep_ids=keep_ids, negatives=20 if task == "sampled" else None)
        make_split(root / "r.csv", out, seed="s", settings=settings)
        shutil.rmtree(out / "secret")
        return SplitFolder(out)

    return make


def frame(path):
    return pd.read_csv(path, dtype={"user": str, "item": str}, keep_default_na=False)


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("model", MODELS)
def test_every_model_writes_a_valid_submission_from_public_files(public, tmp_path, task, model):
    folder = public(task, len(model) % 2 == 0)
    for on in ("probe", "qualifying"):
        write_baseline(folder, model, tmp_path / "p.csv", on=on)
        assert tuple(frame(tmp_path / "p.csv").columns) == TASKS[task].submission_columns
        notes = folder.read_submission(tmp_path / "p.csv", on).notes
        # A model that is meant for ranking may predict ratings far from their mean.
        assert all(not MODELS[model].suits_values and "predictions average" in note for note in notes)


def test_probe_is_learned_from_only_when_qualifying_is_predicted(public, tmp_path):
    folder = public("rating", False)
    training, probe = (frame(folder.path(f"public/{name}.csv"))["rating"] for name in ("training", "probe"))
    for on, known in (("probe", training), ("qualifying", pd.concat([training, probe]))):
        write_baseline(folder, "mean", tmp_path / "p.csv.gz", on=on)
        assert frame(tmp_path / "p.csv.gz")["prediction"].unique() == pytest.approx(known.mean(), abs=1e-6)


def test_an_interrupted_run_leaves_the_earlier_file(public, tmp_path):
    def interrupt(stage, share):
        if stage == "Predicting":
            raise KeyboardInterrupt

    (tmp_path / "p.csv").write_text("earlier")
    with pytest.raises(KeyboardInterrupt):
        write_baseline(public("rating", False), "bias", tmp_path / "p.csv", progress=interrupt)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_an_unknown_model_is_answered_with_the_known_ones(public, tmp_path):
    with pytest.raises(InputError, match="mean, random, popular, bias, knn, mf, implicit"):
        write_baseline(public("rating", False), "svd", tmp_path / "p.csv")


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("keep_ids", [False, True])
def test_the_unchanged_starter_predicts_exactly_what_the_reference_does(
    public, tmp_path, capsys, task, keep_ids
):
    folder, metric = public(task, keep_ids), TASKS[task].default_metric
    script = {"__name__": "starter"}
    exec(starter_script(task=TASKS[task], metric=metric, slug="cup", url="http://127.0.0.1:1"), script)
    script |= {"FOLDER": folder.path("public"), "manifest": folder.manifest.to_json}
    training, probe, qualifying = (
        script["read"](f"{name}.csv") for name in ("training", "probe", "qualifying")
    )
    script["answer"](pd.concat([training, probe]), qualifying).to_csv(tmp_path / "starter.csv", index=False)
    write_baseline(folder, TASKS[task].reference, tmp_path / "reference.csv")
    ours, theirs = (folder.read_submission(tmp_path / name) for name in ("starter.csv", "reference.csv"))
    assert ours.digest == theirs.digest

    script["check"](training, probe)
    write_baseline(folder, TASKS[task].reference, tmp_path / "probe.csv", on="probe")
    score = folder.score(folder.read_submission(tmp_path / "probe.csv", "probe"), "probe")[metric]
    assert f"{metric} {score:.4f}" in capsys.readouterr().out


def test_text_stays_text_in_the_starter():
    script = {"__name__": "starter"}
    slug = '"""\n$url \\'
    exec(starter_script(task=TASKS["topn"], metric="map@5", slug=slug, url="http://127.0.0.1:1/"), script)
    assert (script["SLUG"], script["URL"]) == (slug, "http://127.0.0.1:1")
