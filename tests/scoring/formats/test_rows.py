"""Ids, roles and bad rows."""

import random
from datetime import UTC, date, datetime

import polars as pl
import pytest

from scoring.data.errors import InputError
from scoring.readers.ratings_file import ratings_from_columns, read_ratings
from scoring.tables import lines
from tests.scoring.formats.samples import CLEAN, ROWS, read, rows_of, saved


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


def test_a_block_runs_on_across_pieces(tmp_path, monkeypatch):
    monkeypatch.setattr(lines, "PIECE_BYTES", 256)
    items = ["1", "2", "03", "4"]
    text = "".join(f"{item}:\n" + "".join(f"{user},3,1970-01-02\n" for user in range(40)) for item in items)
    assert read(tmp_path, text)[0] == [(str(user), item, 3.0, 86400) for item in items for user in range(40)]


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


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("3,4,,881250949", "the rating is missing"),
        ("3,4,five,881250949", "the rating 'five' is not a finite number"),
        ("3,4,NaN,881250949", "the rating 'NaN'"),
        ("3,4,inf,881250949", "the rating 'inf'"),
        (",4,5,881250949", "the user is missing"),
        ("3,4,5", "the time is missing"),
        ("3,4,5,soon", "the time 'soon'"),
        ("3,4,5,881250949000", "the time '881250949000' is not a time like the others, which are seconds"),
        ("3,4,4,5,881250949", "there are 5 fields where the table has 4"),
        ('3,"4,5,881250949', "a quotation mark is not closed"),
    ],
)
def test_a_bad_row_is_named_by_its_physical_line_or_skipped_and_counted(tmp_path, row, cause):
    text = "A title\n\n" + CLEAN.decode().replace("\n2,", f"\n\n{row}\n2,")
    with pytest.raises(InputError, match=f"^line 6: {cause}.*skip_bad_rows=True"):
        read(tmp_path, text)
    rows, reading = read(tmp_path, text, skip_bad_rows=True)
    assert (rows, reading.skipped_rows) == (ROWS, 1)
    assert "line 6" in reading.warnings[0]


@pytest.mark.parametrize("first", ["ann,x,", "ann,x,NaN", "ann,x,?", "ann,x", "1,2"])
def test_a_bad_first_row_is_not_taken_for_a_header_or_a_title(tmp_path, first):
    with pytest.raises(InputError, match=r"^line 1: the rating"):
        read(tmp_path, first + "\nbob,y,4\ncy,z,5\ndi,z,5\n", columns="user,item,rating")


def test_a_file_cut_off_inside_a_row_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"line 4: .*cut off"):
        read(tmp_path, CLEAN[:-13])


def test_a_file_cut_off_inside_its_last_time_brings_a_warning(tmp_path):
    assert "may be cut off" in read(tmp_path, CLEAN[:-4])[1].warnings[0]


@pytest.mark.parametrize(
    "text",
    [
        "who,what,how\n1,2,3\n",
        "user,item,mark\n1,2,3\n",
        "user,item,rating,rating\n1,2,3,4\n",
        "1,2,3,4,5\n",
        "1,2,3,5\n1,3,4,5\n",
        "4.5,1,2\n3.5,1,3\n",
    ],
)
def test_columns_that_cannot_be_guessed_ask_for_the_flag(tmp_path, text):
    with pytest.raises(InputError, match="columns="):
        read(tmp_path, text)


def test_a_date_is_preferred_to_a_time_that_holds_only_a_clock(tmp_path):
    rows, reading = read(tmp_path, "user,item,time,date\n1,2,21:30,1970-01-02\n")
    assert rows == [("1", "2", None, 86400)]
    assert "'date', not 'time'" in reading.assumptions[0]


def test_an_index_that_pandas_saved_twice_is_not_suspected_of_being_the_rating(tmp_path):
    assert read(tmp_path, "Unnamed: 0,user,item\n0,1,2\n")[0] == [("1", "2", None, None)]


def test_given_columns_outrank_the_header(tmp_path):
    assert read(tmp_path, "user,b,item,d\n1,x,2,3\n", columns="item,_,user,plays")[0] == [
        ("2", "1", 3.0, None)
    ]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"columns": "user,item,colour"}, "Choose from: user, item, rating, time, _"),
        ({"columns": "user,user"}, "twice"),
        ({"columns": "user,rating"}, "must name the item"),
        ({"columns": "user,item,_,_,_"}, "names 5 columns, but the file has 4"),
        ({"date_order": "ymd"}, "dmy, mdy"),
        ({"decimal": ";"}, "decimal mark"),
        ({"encoding": "hex"}, "unknown encoding"),
        ({"member": "x"}, "this is neither"),
    ],
)
def test_a_bad_setting_says_what_would_work(tmp_path, settings, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, CLEAN, **settings)


@pytest.mark.parametrize("time", [date(1970, 1, 2), datetime(1970, 1, 2, tzinfo=UTC), "1970-01-02"])
def test_columns_in_memory_are_read_as_a_file_is(time):
    ratings = ratings_from_columns(pl.Series([7]), pl.Series(["007"]), pl.Series([4]), pl.Series([time]))
    assert rows_of(ratings) == [("7", "007", 4.0, 86400)]


def test_a_gap_in_columns_in_memory_is_named_by_its_row():
    with pytest.raises(InputError, match="row 2: the user is missing"):
        ratings_from_columns(pl.Series([1.0, float("nan")]), pl.Series([1, 2]))
