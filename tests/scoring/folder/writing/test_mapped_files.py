"""Further public files beside a split that Holdout makes."""

import io

import polars as pl
import pytest

from tests.own_splits import table

RATINGS = table(
    "userId,movieId,rating", ([f"u{u}", 100 + (u + n) % 20, n % 5] for u in range(12) for n in range(8))
)
USERS = table(",user_id,age", ([u, f"u{u}", 20 + u] for u in range(14)))


def split(desk, name, content, *flags, status=0):
    return desk.split(
        RATINGS, "--protocol", "random", "--public", desk.file(name, content), *flags, status=status
    )


def warning_about(name, ran):
    return " ".join(text for text in ran.json["warnings"] if text.startswith(name))


def test_with_kept_ids_a_file_is_published_byte_for_byte_in_a_folder_of_version_1(desk):
    said = split(desk, "users.csv", USERS, "--keep-ids").json
    assert (desk.public_bytes()["users.csv"], said["format_version"]) == (USERS.encode(), 1)
    assert "users.csv" in said["checksums"]


def test_with_mapped_ids_a_table_is_mapped_and_sorted_and_loses_its_row_numbers(desk):
    ran = split(desk, "users.csv", USERS)
    expected = [
        {"user_id": r["user"], "age": str(20 + int(r["source"][1:]))}
        for r in desk.rows("secret/user_ids.csv")
    ]
    assert desk.rows("public/users.csv") == expected
    assert [row["user_id"] for row in expected] == list(map(str, range(1, 13)))
    assert "2 rows with an id that the split lacks" in warning_about("users.csv", ran)


def test_a_parquet_table_keeps_its_types(desk):
    pl.DataFrame({"item": range(100, 120), "vector": [[n / 2, 1.0] for n in range(20)]}).write_parquet(
        file := io.BytesIO()
    )
    split(desk, "vectors.parquet", file.getvalue())
    expected = [
        (int(row["item"]), [(int(row["source"]) - 100) / 2, 1]) for row in desk.rows("secret/item_ids.csv")
    ]
    assert pl.read_parquet(desk.out / "public/vectors.parquet").rows() == expected


@pytest.mark.parametrize(
    ("name", "content"),
    [("tour.ipynb", '{"cells": []}'), ("ages.csv", "who,age\nu1,30\n"), ("map.png", b"\x89PNG\0")],
)
def test_a_file_that_cannot_be_mapped_is_said_not_to_match(desk, name, content):
    assert "will not match the mapped ones" in warning_about(name, split(desk, name, content))
    assert desk.public_bytes()[name] == (desk.path / name).read_bytes()


@pytest.mark.parametrize("flags", [[], ["--keep-ids"]])
def test_a_table_with_hidden_pairs_gets_a_warning(desk, flags):
    ran = split(desk, "all.csv", RATINGS, *flags)
    assert f"has {ran.json['counts']['qualifying']} rows about a hidden user and item" in warning_about(
        "all.csv", ran
    )


@pytest.mark.parametrize(("name", "flags"), [("items.csv", []), ("probe.parquet", ["--also", "parquet"])])
def test_a_name_of_the_splits_own_is_refused(desk, name, flags):
    assert "one of the split's own files" in split(desk, name, USERS, *flags, status=1).err
    assert not desk.out.exists()
