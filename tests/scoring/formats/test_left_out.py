"""What a reader of ratings, items or weights drops or reinterprets is plainly not data, or is named."""

import json
import random
import re

import polars as pl
import pytest

from scoring.data.errors import InputError
from scoring.readers.items import read_items
from scoring.readers.weights import read_weights
from scoring.tables import lines
from tests.scoring.formats.samples import parquet, read, saved, workbook, zipped


def pairs(rows):
    return [row[:2] for row in rows]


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


def test_a_field_that_only_late_records_have_is_named(tmp_path):
    text = '{"user": 1, "item": 2}\n' * 20_000 + '{"user": 1, "item": 3, "spam": true}\n'
    assert "'spam'" in read(tmp_path, text)[1].warnings[0]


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


@pytest.mark.parametrize("separator", [",", "\t", " ", "::"])
def test_comments_anywhere_change_no_row(tmp_path, separator):
    for seed in range(20):
        rng = random.Random(seed)
        rows = [(str(rng.randrange(9)), str(n)) for n in range(8)]
        body = [separator.join(row) for row in [("user", "item"), *rows]]
        for _ in range(3):
            comment = rng.choice(["# saved 2024, 3", "% a b", "// x,y", "#", '# say "hi', f"# 4{separator}5"])
            body.insert(rng.randrange(len(body) + 1), comment)
        found, reading = read(tmp_path, rng.choice(["\n", "\r\n"]).join([*body, ""]))
        assert pairs(found) == rows
        assert sum(int(re.match(r"skipped (\d)", note)[1]) for note in reading.assumptions) == 3


def test_comments_are_found_in_later_pieces(tmp_path, monkeypatch):
    monkeypatch.setattr(lines, "PIECE_BYTES", 64)
    assert len(read(tmp_path, "user,item\n" + "1,2\n" * 50 + "#3,4\n" + "1,2\n" * 50)[0]) == 100


def test_a_hashtag_and_a_heading_inside_quotes_are_no_comments(tmp_path):
    rows, reading = read(tmp_path, 'item,user,review\nup,a,"Fine\n# Plot"\n#film,b,Good\njaws,c,Wet\n')
    assert [row[1] for row in rows] == ["up", "#film", "jaws"]
    assert "'#film', start as a comment does" in reading.warnings[0]


def test_an_error_of_a_spreadsheet_is_no_comment(tmp_path):
    assert "'#N/A'" in read(tmp_path, "user,item\n1,2\n#N/A,3\n4,5\n# end\n")[1].warnings[0]


@pytest.mark.parametrize("separator", ["\t", "|"])
def test_a_stray_quote_joins_no_rows(tmp_path, separator):
    text = 'user,item,rating,name\na,x,1,"Til dawn\nb,x,2,1984\nc,y,3,Single 7"\nd,y,4,End\n'
    rows, reading = read(tmp_path, text.replace(",", separator))
    assert [row[2] for row in rows] == [1, 2, 3, 4]
    assert any(note.startswith("line 2: a quotation mark") for note in reading.assumptions)


def test_a_quoted_cell_with_some_lines_like_rows_stays_whole_with_a_warning(tmp_path):
    rows, reading = read(tmp_path, 'user,item,rating,review\na,x,1,"See\nb,x,2,this\nrow"\nd,y,4,End\n')
    assert [row[2] for row in rows] == [1, 4]
    assert "1 line(s) that look like rows" in reading.warnings[0]


def test_prose_over_several_lines_brings_no_warning(tmp_path):
    rows, reading = read(tmp_path, 'user,item,rating,review\na,x,1,"Slow\ndull, long, loud, bad"\n')
    assert (len(rows), reading.warnings) == (1, [])


@pytest.mark.parametrize(
    ("names", "encoding", "given"),
    [
        (["René", "Renè"], "latin-1", "latin-1"),
        (["René", "Renè"], "cp1252", None),
        (["Ян", "Юн"], "cp1251", "cp1251"),
    ],
)
def test_a_json_array_is_decoded_like_other_text(tmp_path, names, encoding, given):
    text = json.dumps([{"user": name, "item": 1} for name in names], ensure_ascii=False)
    assert [row[0] for row in read(tmp_path, text.encode(encoding), encoding=given)[0]] == names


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
def test_item_and_weight_files_have_notes_that_name_no_flag(tmp_path, reader, content, words):
    notes = []
    assert reader(saved(tmp_path, content), note=notes.append)["item"].to_list() == ["1"]
    assert words in notes[0] and "=" not in notes[0]


@pytest.mark.parametrize(("reader", "header"), [(read_items, "item,year"), (read_weights, "item,weight")])
def test_an_odd_id_in_an_item_or_weight_file_is_named(tmp_path, reader, header):
    notes = []
    reader(saved(tmp_path, f"{header}\n1,2\n2,2\n3,2\nTotal,6\n"), note=notes.append)
    assert "such as 'Total', are not plain integers" in notes[0]


@pytest.mark.parametrize(("above", "encoding"), [("// saved today\n", "utf-8"), ("", "utf-16")])
def test_a_json_array_that_cannot_be_read_is_refused_as_one(tmp_path, above, encoding):
    with pytest.raises(InputError, match="a JSON array must be"):
        read(tmp_path, f'{above}[{{"user": 1, "item": 2}}]'.encode(encoding))


@pytest.mark.parametrize("separator", [",", ";"])
def test_a_validly_quoted_cell_stays_whole_though_it_looks_like_rows(tmp_path, separator):
    text = 'user,item,review\na,7,ok\na,8,"Bought for my son.\nHe is 6, 7, maybe 8"\nb,7,good\n'
    rows, reading = read(tmp_path, text.replace(",", separator))
    assert pairs(rows) == [("a", "7"), ("a", "8"), ("b", "7")]
    assert "read as part of the cell" in reading.warnings[0]


def test_an_item_keeps_a_description_that_looks_like_a_row(tmp_path):
    items = read_items(saved(tmp_path, 'item,title,blurb\n1,A,"Sizes\n8, 10, 12"\n2,B,z\n'))
    assert items["blurb"].to_list() == ["Sizes\n8, 10, 12", "z"]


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


@pytest.mark.parametrize("header", ["user,item,rating\n", ""])
@pytest.mark.parametrize(
    "users", [["# b", "ann", "cat"], ["ann", "% c", "cat"], ["# b", "1", "2"], ["# a", "% b", "// c"]]
)
def test_a_whole_row_is_no_comment(tmp_path, header, users):
    text = header + "".join(f"{user},7,4\n" for user in users)
    assert [row[0] for row in read(tmp_path, text)[0]] == users


def test_only_a_mark_that_starts_a_line_is_likened_to_a_comment(tmp_path):
    assert not read(tmp_path, "item,user\na,# b\nb,ann\nc,cat\n")[1].warnings
    assert "'# b', start as a comment" in read(tmp_path, "user,item\n# b,a\nann,b\ncat,c\n")[1].warnings[0]


def test_a_title_may_start_as_a_comment_does(tmp_path):
    items = read_items(saved(tmp_path, "title,item\n# 1 Crush,1\n# saved today\nUp,2\n"))
    assert items["title"].to_list() == ["# 1 Crush", "Up"]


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
