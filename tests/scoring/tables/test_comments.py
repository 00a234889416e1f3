"""Comment lines, and rows that look like them."""

import random
import re

import pytest

from scoring.readers.items import read_items
from scoring.tables import lines
from tests.scoring.tables.samples import CLEAN, ROWS, pairs, read, saved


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


@pytest.mark.parametrize(("between_names", "between_cells"), ["  ", ", ", " ,", " \t"])
def test_numpys_comment_is_the_header(tmp_path, between_names, between_cells):
    text = "# " + between_names.join(["item", "user", "rating", "time"]) + "\n"
    text += "".join(between_cells.join(map(str, (item, user, *rest))) + "\n" for user, item, *rest in ROWS)
    assert read(tmp_path, text)[0] == ROWS


def test_a_comment_above_the_header_is_a_title(tmp_path):
    assert read(tmp_path, b"# item user rating time\n" + CLEAN)[0] == ROWS
