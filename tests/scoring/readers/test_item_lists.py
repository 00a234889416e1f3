"""Ratings files that give each user a list of items."""

import polars as pl
import pytest

from scoring.data.errors import InputError
from tests.scoring.tables.samples import pairs, parquet, read


@pytest.mark.parametrize("columns", [None, "user,item"])
@pytest.mark.parametrize("separator", [" ", "\t", ","])
def test_a_list_on_each_line_is_refused_as_such(tmp_path, separator, columns):
    text = "7 1 2 3\n8 2\n9 1 4 5 6 2\n10 3 4\n".replace(" ", separator)
    with pytest.raises(InputError, match="a user followed by a list of items"):
        read(tmp_path, text, columns=columns, skip_bad_rows=True)


@pytest.mark.parametrize(
    "content",
    [
        "user,items\n1,5 6\n2,7\n",
        "user,recs\n1,5 6\n2,7\n",
        'user,movie\n1,"[5, 6]"\n2,[7]\n3,[]\n',
        "1,5 6\n2,7\n",
        '{"user": 1, "items": [5, 6]}\n{"user": 2, "items": [7]}\n',
        parquet(pl.DataFrame({"user": [1, 2], "items": [[5, 6], [7]]})),
    ],
    ids=["plain", "recs", "brackets", "no header", "json", "parquet"],
)
def test_a_column_of_lists_gives_a_row_for_each_item(tmp_path, content):
    rows, reading = read(tmp_path, content)
    assert pairs(rows) == [("1", "5"), ("1", "6"), ("2", "7")]
    assert "read as lists" in reading.assumptions[-1]


@pytest.mark.parametrize("text", ["user,item\n1,Toy Story\n2,Up\n", "user,items\n1,Toy Story\n1,Up\n"])
def test_an_id_may_hold_a_space(tmp_path, text):
    assert [row[1] for row in read(tmp_path, text)[0]] == ["Toy Story", "Up"]


@pytest.mark.parametrize(("item", "words"), [("5 6", "could be lists"), ("tensor(5)", "a program prints")])
def test_ids_that_look_like_lists_bring_a_warning(tmp_path, item, words):
    assert words in read(tmp_path, f"user,item,rating\n1,{item},3\n")[1].warnings[0]


TITLES = {"user": [1, 2, 3], "items": [["Toy Story", "[REC]"], [], ["1,2"]]}


@pytest.mark.parametrize("columns", [None, "user,item"])
@pytest.mark.parametrize(
    "content",
    [pl.DataFrame(TITLES).write_ndjson(), pl.DataFrame(TITLES).write_json(), parquet(pl.DataFrame(TITLES))],
    ids=["lines", "array", "parquet"],
)
def test_the_entries_of_a_real_list_are_ids_as_they_are(tmp_path, content, columns):
    rows = read(tmp_path, content, columns=columns)[0]
    assert pairs(rows) == [("1", "Toy Story"), ("1", "[REC]"), ("3", "1,2")]


@pytest.mark.parametrize(
    ("name", "items"),
    [
        ("isbn", ["0 306 40615 2", "0 19 852663 6"]),
        ("item", ["[REC]", "[Untitled]"]),
        ("item", ["Heat", "[1917]"]),
        ("items", ["Toy Story", "Apollo 13"]),
    ],
)
def test_plain_ids_are_no_lists(tmp_path, name, items):
    assert [row[1] for row in read(tmp_path, f"user,{name}\nann,{items[0]}\nbob,{items[1]}\n")[0]] == items


@pytest.mark.parametrize("cell", ["5 6", "[5]", "Toy Story"])
def test_naming_the_columns_says_that_a_cell_is_one_id(tmp_path, cell):
    text = f"items,user\n{cell},1\n"
    reading = read(tmp_path, text)[1]
    assert [*reading.assumptions, *reading.warnings][-1].endswith("columns='item,user'")
    assert pairs(read(tmp_path, text, columns="item,user")[0]) == [("1", cell)]


@pytest.mark.parametrize(("name", "cell"), [("items", "c(7, 8)"), ("items", "[7, 8]"), ("item", "[7, 8]")])
def test_a_bare_id_may_stand_among_printed_lists(tmp_path, name, cell):
    rows = read(tmp_path, f'user,{name}\n1,9\n2,"{cell}"\n3,7\n')[0]
    assert pairs(rows) == [("1", "9"), ("2", "7"), ("2", "8"), ("3", "7")]


def test_numbers_beside_listed_items_are_not_passed_over(tmp_path):
    with pytest.raises(InputError, match=r"line 2: this list holds pairs.*user,item,rating"):
        read(tmp_path, 'user,items\n1,"[(7, 1), (8, 0)]"\n')
    assert "number after a colon" in read(tmp_path, "user,items\n1,1:5 2:3\n")[1].warnings[0]
    assert not read(tmp_path, "user,items\n1,ml:5 ml:3\n")[1].warnings
