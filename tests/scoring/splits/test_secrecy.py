"""Public files must be the same whatever the hidden answers are, and whichever of them are quiz."""

import hashlib
import random
from datetime import UTC, datetime

import pytest

from scoring.data import chunks
from scoring.splits import entries
from tests.scoring.splits.cases import (
    CONTESTS,
    SEED,
    by_user,
    contents,
    label,
    read_csv,
    sets_of,
    some_rows,
    split_into,
)

ROWS = some_rows()


def split_files(out, rows, **settings):
    also = ("parquet", "netflix") if settings.get("task", "rating") == "rating" else ("parquet",)
    split_into(out, rows, also=also, **settings)
    return contents(out)


def differing(first, second):
    return {name for name in first | second if first.get(name) != second.get(name)}


@pytest.mark.parametrize("settings", [*CONTESTS, {"protocol": "kfold", "folds": 2}], ids=label)
def test_the_order_of_the_input_changes_no_byte(tmp_path, settings):
    first = split_files(tmp_path / "a", ROWS, **settings)
    assert (
        differing(first, split_files(tmp_path / "b", sorted(ROWS, key=lambda r: r.item), **settings)) == set()
    )


@pytest.mark.parametrize("settings", [CONTESTS[0], CONTESTS[4], CONTESTS[5], CONTESTS[-1]], ids=label)
def test_the_size_of_the_blocks_changes_no_byte(tmp_path, settings, monkeypatch):
    first = split_files(tmp_path / "a", ROWS, **settings)
    monkeypatch.setattr(chunks, "CHUNK_ROWS", 17)
    assert differing(first, split_files(tmp_path / "b", ROWS, **settings)) == set()


@pytest.mark.parametrize("settings", CONTESTS, ids=label)
def test_hidden_ratings_change_no_public_file(tmp_path, settings):
    # These would widen the scale, need decimals, and turn the column from float32 into float64.
    rng, hidden = random.Random(0), set(sets_of(ROWS, **settings)["qualifying"])
    twin = [row._replace(rating=rng.choice([-7, 0.1, 99.5])) if row in hidden else row for row in ROWS]
    changed = differing(
        split_files(tmp_path / "a", ROWS, **settings), split_files(tmp_path / "b", twin, **settings)
    )
    assert changed == {"secret/quiz.csv", "secret/test.csv"}


def test_test_ratings_do_not_change_the_quiz_key(tmp_path):
    test = set(sets_of(ROWS)["test"])
    twin = [row._replace(rating=0.25) if row in test else row for row in ROWS]
    assert differing(split_files(tmp_path / "a", ROWS), split_files(tmp_path / "b", twin)) == {
        "secret/test.csv"
    }


@pytest.mark.parametrize("settings", CONTESTS, ids=label)
def test_which_rows_are_quiz_changes_no_public_file(tmp_path, settings, monkeypatch):
    first = split_files(tmp_path / "a", ROWS, **settings)
    derive = entries.derive_key
    monkeypatch.setattr(
        entries,
        "derive_key",
        lambda seed, decision: derive("other" if "quiz" in decision else seed, decision),
    )
    assert differing(first, split_files(tmp_path / "b", ROWS, **settings)) == {
        "secret/quiz.csv",
        "secret/test.csv",
    }


def twin_histories(**settings):
    """Rows with distinct times, and a twin whose hidden rows have other items and later times."""
    rows = [row._replace(time=row.time + number) for number, row in enumerate(ROWS)]
    sets = sets_of(rows, **settings)
    catalogue, hidden = {row.item for row in sets["training"]}, set(sets["qualifying"])
    unseen = {user: sorted(catalogue - {row.item for row in seen}) for user, seen in by_user(rows).items()}
    twin = [
        r._replace(item=unseen[r.user].pop(), time=r.time + 10**7 + 0.25) if r in hidden else r for r in rows
    ]
    return [
        [row._replace(time=datetime.fromtimestamp(row.time, UTC).isoformat()) for row in table]
        for table in (rows, twin)
    ]


@pytest.mark.parametrize("keep_ids", [False, True])
def test_hidden_items_and_times_change_no_public_file_of_topn(tmp_path, keep_ids):
    first, second = (
        split_files(tmp_path / name, rows, task="topn", publish_times="exact", keep_ids=keep_ids)
        for name, rows in zip("ab", twin_histories(task="topn"), strict=True)
    )
    assert differing(first, second) == {"secret/quiz.csv", "secret/test.csv"}


def test_hidden_items_and_times_change_only_the_qualifying_candidates_of_sampled(tmp_path):
    settings = {"task": "sampled", "negatives": 8}
    first, second = (
        split_files(tmp_path / name, rows, publish_times="exact", **settings)
        for name, rows in zip("ab", twin_histories(**settings), strict=True)
    )
    assert differing(first, second) == {
        *("public/qualifying.csv", "public/qualifying.parquet", "public/sample_submission.csv"),
        *("public/manifest.json", "secret/quiz.csv", "secret/test.csv"),
    }


@pytest.mark.parametrize("settings", CONTESTS, ids=label)
def test_public_files_are_sorted_by_ids_that_have_no_gaps(tmp_path, settings):
    split_into(tmp_path / "out", ROWS, warm=settings.get("protocol") == "temporal", **settings)
    seen = {"user": set(), "item": set()}
    for path in (tmp_path / "out" / "public").glob("*.csv"):
        table = read_csv(path)
        keys = [[int(row[side]) for side in seen if side in row] for row in table]
        assert keys == sorted(keys)
        for side in set(seen) & set(table[0]):
            seen[side] |= {int(row[side]) for row in table}
    assert all(ids == set(range(1, len(ids) + 1)) for ids in seen.values())


def test_no_public_file_holds_the_seed_the_source_or_the_hash_of_a_secret(tmp_path):
    files = split_files(tmp_path / "confidential", ROWS)
    secrets = [SEED.encode(), (tmp_path / "confidential.csv").read_bytes()]
    secrets += [data for name, data in files.items() if name.startswith("secret/")]
    words = [SEED, "confidential", *(hashlib.sha256(secret).hexdigest() for secret in secrets)]
    public = b"".join(data for name, data in files.items() if name.startswith("public/"))
    assert [word for word in words if word.encode() in public] == []
