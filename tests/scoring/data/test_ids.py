"""Ids stay as they are written, and doubtful ones are named."""

import random

import numpy as np
import polars as pl
import pytest

from scoring.data.ids import IdEncoder
from scoring.data.text_index import TextIndex
from scoring.readers.ratings_file import read_ratings
from scoring.tables import lines
from tests.scoring.tables.samples import read, saved


@pytest.mark.parametrize(
    "ordered",
    [
        ["0", "2", "10"],
        ["5", "30", "2000000000"],
        ["-3", "9", "10", "12345678901234567890", "12345678901234567891"],
        ["+7", "007", "10", "7", "a", "é"],
        ["1.1", "1.10", "2"],
    ],
)
def test_ids_stay_as_written_and_sort_by_number_only_if_all_are_integers(tmp_path, ordered):
    text = "user,item\n" + "".join(f"{user},1\n" for user in ordered[::-1])
    ratings, _ = read_ratings(saved(tmp_path, text))
    assert ratings.user_ids.to_list() == ordered
    assert ratings.user.tolist() == list(range(len(ordered)))[::-1]


def test_a_long_id_keeps_every_digit_in_json(tmp_path):
    rows, _ = read(tmp_path, '{"user": 123456789012345678901, "item": "007"}\n')
    assert rows == [("123456789012345678901", "007", None, None)]


@pytest.mark.parametrize("separator", [",", "::", "\t"])
@pytest.mark.parametrize("odd", ["007", "+7", "-0", "x", "3000000000", "12345678901234567890"])
def test_an_odd_id_far_down_a_file_of_integers_is_kept(tmp_path, monkeypatch, separator, odd):
    monkeypatch.setattr(lines, "PIECE_BYTES", 512)
    rng = random.Random(odd)
    rows = [
        [str(rng.randrange(9)), str(rng.randrange(9)), rng.randrange(11) / 2, 10**9 + n] for n in range(120)
    ]
    rows[70][0] = rows[100][1] = odd
    rows[110][2:] = [0.1, 2**32]
    text = "".join(separator.join(map(str, row)) + "\n" for row in rows)
    assert read(tmp_path, text)[0] == [tuple(row) for row in rows]


@pytest.mark.parametrize(
    ("users", "warning"),
    [
        (["1", "2", "NaN"], "may mean a missing value"),
        (["1", "2", "Total"], "not plain integers"),
        (["ann", "Ann", "bob"], "only in case"),
    ],
)
def test_doubtful_ids_bring_a_warning(tmp_path, users, warning):
    rows, reading = read(tmp_path, "user,item\n" + "".join(f"{user},1\n" for user in users))
    assert [row[0] for row in rows] == users
    assert warning in reading.warnings[0]


@pytest.mark.parametrize("size", [0, 1, 5000])
def test_a_text_index_finds_what_a_dictionary_does(size):
    rng = np.random.default_rng(size)
    ids = [f"id {number}" * (1 + number % 4) for number in rng.permutation(size)]
    cells = [
        None,
        "",
        *(f"id {number}" * (1 + number % 4) for number in rng.integers(2 * size + 1, size=70_000)),
    ]
    places = {text: place for place, text in enumerate(ids)}
    found = TextIndex(pl.Series(ids, dtype=pl.String)).find(pl.Series(cells))
    assert found.tolist() == [places.get(cell, -1) for cell in cells]


def test_text_that_comes_often_keeps_its_number():
    rng, encoder = np.random.default_rng(0), IdEncoder()
    pieces = [[f"x{number}" for number in rng.integers(top, size=60_000)] for top in (50, 60, 70, 5000, 6000)]
    for piece in pieces:
        encoder.add(pl.Series(piece))
    codes, ids = encoder.finish()
    cells = [cell for piece in pieces for cell in piece]
    assert (ids.to_list(), ids.gather(codes).to_list()) == (sorted(set(cells)), cells)
