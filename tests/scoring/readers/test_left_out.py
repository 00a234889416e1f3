"""What a reader of ratings, items or weights drops or reinterprets is plainly not data, or is named."""

import pytest

from scoring.data.errors import InputError
from scoring.readers.items import read_items
from scoring.readers.weights import read_weights
from tests.scoring.tables.samples import pairs, read, saved, workbook, zipped


def with_column(name, values):
    return f"user,item,rating,{name}\n" + "".join(f"{n},7,3,{values[n % len(values)]}\n" for n in range(12))


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("is_test", [0, 1]),
        ("deleted", ["False"]),
        ("kept", ["yes", "no"]),
        ("Usage", ["Public"]),
        ("what", ["view", "cart", "buy"]),
        ("position", range(12)),
    ],
)
def test_a_column_that_could_say_which_rows_count_brings_a_warning(tmp_path, name, values):
    text = with_column(name, values)
    (warning,) = read(tmp_path, text)[1].warnings
    assert f"the column '{name}'" in warning
    assert not read(tmp_path, text, columns="user,item,rating,_")[1].warnings


def test_any_other_skipped_column_is_named_and_an_index_is_not(tmp_path):
    reading = read(tmp_path, ",user,item,blurb\n0,1,2,Up\n1,1,3,Jaws\n")[1]
    assert (reading.assumptions, reading.warnings) == (["skipped the column(s) 'blurb'"], [])


@pytest.mark.parametrize(
    "text", ["user,item,liked\n1,2,False\n1,3,True\n", "user,item,click\n1,2,0\n1,3,1\n", "1,2,no\n1,3,yes\n"]
)
def test_yes_and_no_are_ratings_of_one_and_zero(tmp_path, text):
    rows, reading = read(tmp_path, text)
    assert [row[2] for row in rows] == [0, 1]
    assert "read as 1 and 0" in reading.assumptions[-1]


def test_ranks_that_are_named_as_the_rating_bring_a_warning(tmp_path):
    reading = read(tmp_path, "user,item,rank\n1,2,1\n1,3,2\n", columns="user,item,rating")[1]
    assert "highest value counts as the best" in reading.warnings[0]


def test_a_session_stands_for_the_user_only_where_there_is_none(tmp_path):
    assert pairs(read(tmp_path, "session_id;ItemId\n4;9\n4;8\n")[0]) == [("4", "9"), ("4", "8")]
    assert pairs(read(tmp_path, "session_id;user;ItemId\n4;1;9\n4;2;8\n")[0]) == [("1", "9"), ("2", "8")]


def test_a_time_column_of_words_is_skipped_with_a_warning(tmp_path):
    rows, reading = read(tmp_path, "user,item,rating,time\n1,2,3,Morning\n1,3,4,NA\n")
    assert rows == [("1", "2", 3, None), ("1", "3", 4, None)]
    assert "'time' holds words" in reading.warnings[0]


@pytest.mark.parametrize(
    ("text", "lacking", "example"),
    [
        ("who,item\n1,2\n", "the user from", "user,item"),
        (",stars,user,thing\n0,3,1,2\n", "the item from", "_,rating,user,item"),
        ("a,b,c,d\n1,2,3,1700000000\n", "the user and the item from", "user,item,rating,time"),
    ],
)
def test_the_example_of_columns_fits_the_file(tmp_path, text, lacking, example):
    with pytest.raises(InputError, match=f"cannot tell {lacking}.*columns='{example}' "):
        read(tmp_path, text)
    assert pairs(read(tmp_path, text, columns=example)[0]) == [("1", "2")]


@pytest.mark.parametrize(
    ("reader", "content", "words"),
    [
        (read_items, "item,title\n1,Up\n# 2,Jaws\n", "1 comment line"),
        (read_items, "item,title,title\n1,Up,Oben\n", "skipped the column(s) 'title'"),
        (read_items, '{"item": 1, "cast": {"lead": "Carl"}}\n', "skipped the column(s) 'cast'"),
        (read_items, "item,title\n1,Amélie\n".encode("cp1252"), "Windows-1252"),
        (read_items, zipped({"movies.csv": "item,title\n1,Up\n", "tags.csv": "a,b\n"}), "read movies.csv"),
        (read_weights, "item,weight\n1.0,2\n", "read as integers"),
        (read_weights, "item,rank\n1,2\n", "'rank' was read as the weight"),
        (read_weights, workbook(Data=[["item", "weight"], [1, 2]], Empty=[]), "read the sheet 'Data'"),
    ],
    ids=range(8),
)
def test_item_and_weight_files_have_notes_that_name_no_setting(tmp_path, reader, content, words):
    notes = []
    assert reader(saved(tmp_path, content), note=notes.append)["item"].to_list() == ["1"]
    assert words in notes[0] and "=" not in notes[0]


@pytest.mark.parametrize(("reader", "header"), [(read_items, "item,year"), (read_weights, "item,weight")])
def test_an_odd_id_in_an_item_or_weight_file_is_named(tmp_path, reader, header):
    notes = []
    reader(saved(tmp_path, f"{header}\n1,2\n2,2\n3,2\nTotal,6\n"), note=notes.append)
    assert "such as 'Total', are not plain integers" in notes[0]


@pytest.mark.parametrize(
    ("name", "values"), [("", ["train", "test"]), ("Unnamed: 0", ["train", "test"]), ("index", [True, False])]
)
def test_an_index_that_is_no_row_number_brings_a_warning(tmp_path, name, values):
    text = f"{name},user,item,rating\n{values[0]},1,1,4\n{values[1]},2,1,3\n"
    assert "every row counts" in read(tmp_path, text)[1].warnings[0]


def test_columns_of_yes_and_no_share_one_warning(tmp_path):
    text = '{"user": 1, "item": 2, "rating": 3, "Drama": true, "War": 0}\n'
    (warning,) = read(tmp_path, text)[1].warnings
    assert warning.startswith("the columns 'Drama', 'War', which say yes or no, were skipped")


def test_movies_dat_needs_no_header(tmp_path):
    notes = []
    read_items(saved(tmp_path, "01::Up (2009)::Comedy\n02::Heat (1995)::Crime\n"), note=notes.append)
    assert not notes


def test_the_example_for_qrels_skips_their_column_of_zeros(tmp_path):
    with pytest.raises(InputError, match="columns='user,_,item,rating' "):
        read(tmp_path, "1 0 11 0\n1 0 12 1\n")
