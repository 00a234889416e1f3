import hashlib
import json

import pytest

from scoring.data.errors import InputError
from scoring.data.settings import MetricSettings, ReadSettings
from scoring.folder.manifest import Manifest
from tests.scoring.splits.cases import (
    CONTESTS,
    SEED,
    contents,
    label,
    read_csv,
    sets_of,
    some_rows,
    split_into,
)

ROWS = some_rows()
SETS = {"training": "public", "probe": "public", "quiz": "secret", "test": "secret"}


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def source_rows(folder, name):
    """A file's users, items and ratings, under the source's ids."""
    users, items = (
        {row[side]: row["source"] for row in read_csv(folder / "secret" / f"{side}_ids.csv")}
        for side in ("user", "item")
    )
    return sorted(
        (users[r["user"]], items[r["item"]], float(r.get("rating", 0))) for r in read_csv(folder / name)
    )


@pytest.mark.parametrize("settings", CONTESTS, ids=label)
def test_the_files_hold_the_sets_and_the_manifest_counts_them(out, settings):
    counts = split_into(out, ROWS, **settings).manifest.counts
    sets = sets_of(ROWS, **settings)
    for name, part in SETS.items():
        assert source_rows(out, f"{part}/{name}.csv") == sorted(row[:3] for row in sets[name])
        by_user = part == "secret" and settings["task"] != "rating"
        assert counts[name] == len({row.user for row in sets[name]} if by_user else sets[name])
    assert counts["qualifying"] == len(read_csv(out / "public" / "qualifying.csv"))


ANSWERS = "user,item,rating,time"


@pytest.mark.parametrize(
    ("settings", "headers"),
    [
        ({}, {"qualifying": "user,item,time", "sample_submission": "user,item,prediction"}),
        ({"task": "topn"}, {"qualifying": "user", "sample_submission": "user,item,rank", "items": "item"}),
        (
            {"task": "sampled", "negatives": 8},
            {
                "qualifying": "user,item",
                "probe_candidates": "user,item",
                "sample_submission": "user,item,prediction",
                "items": "item",
            },
        ),
    ],
)
def test_each_task_publishes_its_own_files(out, settings, headers):
    split_into(out, ROWS, **settings)
    found = {path.stem: path.read_bytes().split(b"\n")[0].decode() for path in out.glob("public/*.csv")}
    assert found == {"training": ANSWERS, "probe": ANSWERS} | headers


def test_qualifying_lists_the_pairs_of_quiz_and_test(out):
    split_into(out, ROWS)
    expected = sorted((row.user, row.item, 0) for row in sets_of(ROWS)["qualifying"])
    assert source_rows(out, "public/qualifying.csv") == expected
    assert source_rows(out, "public/sample_submission.csv") == expected


def test_keeping_ids_changes_no_candidate(tmp_path):
    split_into(tmp_path / "mapped", ROWS, task="sampled", negatives=8)
    split_into(tmp_path / "kept", ROWS, task="sampled", negatives=8, keep_ids=True)
    kept = sorted((r["user"], r["item"], 0) for r in read_csv(tmp_path / "kept/public/qualifying.csv"))
    assert kept == source_rows(tmp_path / "mapped", "public/qualifying.csv")


def test_the_sample_lists_of_topn_hold_ten_items_that_are_new_to_each_user(out):
    split_into(out, ROWS, task="topn", keep_ids=True)
    sets, lists = sets_of(ROWS, task="topn"), read_csv(out / "public/sample_submission.csv")
    users = sorted({row.user for row in sets["qualifying"]}, key=int)
    assert [(r["user"], int(r["rank"])) for r in lists] == [(u, n) for u in users for n in range(1, 11)]
    pairs = {(row["user"], row["item"]) for row in lists}
    assert len(pairs) == len(lists) and not pairs & {row[:2] for row in sets["training"] + sets["probe"]}


def test_checksums_cover_every_file_and_the_manifest_only_public_ones(out):
    result = split_into(out, ROWS, also=("parquet", "netflix"))
    digests = {name: hashlib.sha256(data).hexdigest() for name, data in contents(out).items()}
    assert result.checksums == digests
    assert result.manifest.checksums == {
        path.name: digests[f"public/{path.name}"] for path in out.glob("public/*") if path.stem != "manifest"
    }


def test_the_folder_holds_the_manifest_the_report_and_the_seed(out):
    result = split_into(out, ROWS, extras={"metric_settings": MetricSettings(relevant=4.0)})
    assert Manifest.load(out / "public/manifest.json") == result.manifest
    assert (result.manifest.metric_settings.relevant, result.manifest.scale) == (4, (1, 5))
    assert json.loads((out / "public/report.json").read_text()) == result.report
    assert (out / "secret/seed.txt").read_text() == SEED + "\n"


def test_the_organisers_scale_is_used_and_must_hold_the_ratings(tmp_path):
    assert split_into(tmp_path / "wide", ROWS, scale=(0, 10)).manifest.scale == (0, 10)
    with pytest.raises(InputError, match="from 1 to 5, outside scale=\\(2, 5\\)"):
        split_into(tmp_path / "narrow", ROWS, scale=(2, 5))


def test_pairs_without_ratings_suit_a_ranking_task_only(out):
    pairs = [row[:2] for row in ROWS]
    with pytest.raises(InputError, match=r"needs ratings.*task='topn'"):
        split_into(out, pairs, protocol="random")
    assert split_into(out, pairs, task="topn", protocol="random").manifest.scale == (1, 1)
    assert {row["rating"] for row in read_csv(out / "public/training.csv")} == {"1"}


@pytest.mark.parametrize(
    ("validation", "held"),
    [(None, ("public/probe", "secret/quiz", "secret/test")), (0.1, ("secret/quiz", "secret/test"))],
)
def test_kfold_writes_a_folder_for_each_fold(out, validation, held):
    result = split_into(out, ROWS, protocol="kfold", folds=3, validation=validation)
    assert result.folders == sorted(out.iterdir()) == [out / f"fold-{number}" for number in (1, 2, 3)]
    assert set(result.checksums) == set(contents(out))
    rows = [row for fold in result.folders for name in held for row in source_rows(fold, f"{name}.csv")]
    assert sorted(rows) == sorted(row[:3] for row in ROWS)


def test_folds_of_a_ranking_task_share_one_id_mapping(out):
    folds = split_into(out, ROWS, task="topn", protocol="kfold", folds=3).folders
    assert len({(fold / "secret/item_ids.csv").read_bytes() for fold in folds}) == 1


@pytest.mark.parametrize(
    ("options", "phrase"),
    [
        ({"seed": "42"}, "seed is short"),
        ({"keep_ids": True}, "look the answers up"),
        ({"publish_times": "exact"}, "Exact times"),
        ({"task": "sampled", "negatives": 8}, "order models differently"),
    ],
)
def test_the_organiser_is_warned_of_a_risky_choice(tmp_path, options, phrase):
    usual = " ".join(split_into(tmp_path / "usual", ROWS).warnings)
    assert "not anonymisation" in usual and phrase not in usual
    assert phrase in " ".join(split_into(tmp_path / "risky", ROWS, **options).warnings)


def test_skipped_rows_are_counted_once(out):
    rows = [*ROWS, ROWS[0]._replace(rating="?")]
    warnings = split_into(out, rows, extras={"read": ReadSettings(skip_bad_rows=True)}).warnings
    assert sum("skipped" in warning.lower() for warning in warnings) == 1


def test_progress_rises_to_one(out):
    shares = []
    split_into(
        out, ROWS, also=("parquet", "netflix"), extras={"progress": lambda _, share: shares.append(share)}
    )
    assert shares == sorted(shares) and shares[-1] == 1 and len(set(shares)) > 5
