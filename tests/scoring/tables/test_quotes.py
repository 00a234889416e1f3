"""Quoted cells over several lines, and stray quotation marks."""

import pytest

from scoring.readers.items import read_items
from tests.scoring.tables.samples import pairs, read, saved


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


@pytest.mark.parametrize("separator", [",", ";"])
def test_a_validly_quoted_cell_stays_whole_though_it_looks_like_rows(tmp_path, separator):
    text = 'user,item,review\na,7,ok\na,8,"Bought for my son.\nHe is 6, 7, maybe 8"\nb,7,good\n'
    rows, reading = read(tmp_path, text.replace(",", separator))
    assert pairs(rows) == [("a", "7"), ("a", "8"), ("b", "7")]
    assert "read as part of the cell" in reading.warnings[0]


def test_an_item_keeps_a_description_that_looks_like_a_row(tmp_path):
    items = read_items(saved(tmp_path, 'item,title,blurb\n1,A,"Sizes\n8, 10, 12"\n2,B,z\n'))
    assert items["blurb"].to_list() == ["Sizes\n8, 10, 12", "z"]
