"""Ids, roles and bad rows."""

from datetime import UTC, date, datetime

import polars as pl
import pytest

from scoring.data.errors import InputError
from scoring.data.messages import Place, spell
from scoring.readers.ratings_file import ratings_from_columns
from scoring.tables import lines
from tests.scoring.tables.samples import CLEAN, ROWS, read, rows_of, zipped


def test_a_block_runs_on_across_pieces(tmp_path, monkeypatch):
    monkeypatch.setattr(lines, "PIECE_BYTES", 256)
    items = ["1", "2", "03", "4"]
    text = "".join(f"{item}:\n" + "".join(f"{user},3,1970-01-02\n" for user in range(40)) for item in items)
    assert read(tmp_path, text)[0] == [(str(user), item, 3.0, 86400) for item in items for user in range(40)]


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
def test_columns_that_cannot_be_guessed_ask_for_the_setting(tmp_path, text):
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
        ({"columns": "user,item,colour"}, "Choose from: user, item, rating, time, event, _"),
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


def test_row_numbers_in_the_place_of_users_bring_a_warning(tmp_path):
    log = "".join(f"{row},{row // 3},{row + 10}\n" for row in (0, 1, 2, 5, 4, 7))
    assert "columns='_,user,item'" in read(tmp_path, log)[1].warnings[0]
    assert not read(tmp_path, log, columns="_,user,item")[1].warnings
    assert not read(tmp_path, log + "0,9,1\n")[1].warnings


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"user":{"0":1,"1":2},"item":{"0":5,"1":6}}', "orient='records'"),
        ('{"0":{"user":1,"item":5}}', "orient='records'"),
        ('{"columns":["user","item"],"data":[[1,5]]}', "orient='records'"),
        ("user,1,2,3,4,5,6\n1,4,,,,,\n2,,,3,,,\n3,,,,,5,\n4,,,,,,\n5,,,,,,\n", "user-by-item matrix"),
    ],
)
def test_another_shape_of_table_is_named(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)


@pytest.mark.parametrize(
    ("content", "place", "settings"),
    [
        (CLEAN + b"3,4,x,881250949\n", Place(5), ["skip_bad_rows"]),
        ("user,item,date\n1,2,01/02/2024\n", Place(2), ["date_order"]),
        ('user,item,plays\n1,2,"1,234"\n', Place(2), ["decimal"]),
        ('[{"user": 1, "item": 2}, {"user": 1}]', Place(2, "record"), ["skip_bad_rows"]),
        (zipped({"part-0": "1,2\n", "part-1": "1,3\n,4\n"}), Place(2, file="part-1"), ["skip_bad_rows"]),
        (zipped({"a.csv": CLEAN, "b.csv": CLEAN}), None, ["member"]),
        ("who,what\n1,2\n", None, ["columns"]),
    ],
    ids=range(7),
)
def test_a_refusal_has_its_place_and_the_settings_that_would_settle_it(tmp_path, content, place, settings):
    with pytest.raises(InputError) as refusal:
        read(tmp_path, content)
    assert (refusal.value.place, refusal.value.settings) == (place, settings)


def test_a_note_names_its_setting_as_whoever_shows_it_spells_it(tmp_path):
    (note,) = read(tmp_path, "1,2\n")[1].assumptions
    assert spell(note, lambda setting: setting.name.upper()).endswith("user,item (COLUMNS changes that)")


def test_a_doubtful_date_in_memory_names_no_setting_since_none_applies():
    with pytest.raises(InputError, match=r"row 1: .* Write it year first") as refusal:
        ratings_from_columns(pl.Series([1]), pl.Series([2]), time=pl.Series(["01/02/2024"]))
    assert not refusal.value.settings
