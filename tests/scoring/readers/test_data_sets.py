"""The forms in which the well-known data sets come."""

import csv
import gzip
import json

import numpy as np
import pytest

from scoring.data.errors import InputError
from scoring.readers.ratings_file import read_ratings
from tests.scoring.tables.samples import CLEAN, ROWS, read, rows_of, saved, tarred, zipped

BLOCKS = {
    "mv_0000001.txt": b"1:\n30,4,2005-09-06\n7,3,1999-12-31\n",
    "mv_0000002.txt": b"2:\n",
    "mv_0000012.txt": b"12:\n30,5,2005-09-07",
}
BLOCK_ROWS = [("30", "1", 4.0, 1125964800), ("7", "1", 3.0, 946598400), ("30", "12", 5.0, 1126051200)]


def test_movielens_is_found_among_the_other_files_of_its_zip(tmp_path):
    ratings = CLEAN.replace(b"user,item,rating,time", b"userId,movieId,rating,timestamp")
    files = {
        "ml/README.txt": "About",
        "ml/movies.csv": "movieId,title,genres\n10,Ten,Drama\n",
        "ml/tags.csv": "userId,movieId,tag,timestamp\n1,10,good,881250949\n",
        "ml/ratings.csv": ratings.replace(b"\n", b"\r\n"),
    }
    rows, reading = read(tmp_path, zipped(files))
    assert rows == ROWS
    assert reading.format == "CSV in zip"
    assert "ml/ratings.csv" in reading.assumptions[0]


def test_movielens_100k_has_tabs_and_no_header(tmp_path):
    data = CLEAN.partition(b"\n")[2].replace(b",", b"\t")
    rows, reading = read(tmp_path, zipped({"u.data": data, "u1.base": data[:17], "u.item": "1|One"}))
    assert rows == ROWS
    assert "user,item,rating,time" in reading.assumptions[0]


def test_double_colons_keep_leading_zeros_and_a_rating_of_zero(tmp_path):
    rows, _ = read(tmp_path, "1::0104257::0::1364690142\n1::104257::10::1364690143\n")
    assert rows == [("1", "0104257", 0.0, 1364690142), ("1", "104257", 10.0, 1364690143)]


def test_netflix_blocks_in_one_file(tmp_path):
    rows, reading = read(tmp_path, b"".join(BLOCKS.values()))
    assert (rows, reading.format) == (BLOCK_ROWS, "Netflix blocks")


def test_netflix_blocks_in_a_folder(tmp_path):
    for number, content in enumerate([*BLOCKS.values(), b"1,2003,A Title\n"]):
        (tmp_path / f"file{number}").write_bytes(content)
    assert rows_of(read_ratings(tmp_path)[0]) == BLOCK_ROWS


def test_netflix_blocks_in_a_tar_inside_the_prizes_download(tmp_path):
    files = {
        "download/training_set.tar": tarred(BLOCKS),
        "download/qualifying.txt": b"1:\n1046323,2005-12-19\n",
        "download/probe.txt": b"1:\n30\n",
        "download/movie_titles.txt": b"1,2003,A Title\n",
    }
    assert read(tmp_path, gzip.compress(tarred(files)))[0] == BLOCK_ROWS


def test_a_bad_row_among_several_files_is_placed_in_its_own_file(tmp_path):
    files = {**BLOCKS, "mv_0000013.txt": b"13:\n1,1,2005-01-01\n2,x,2005-01-01\n"}
    with pytest.raises(InputError, match=r"mv_0000013.txt, line 3: the rating 'x'"):
        read(tmp_path, tarred(files))


def test_filmtrust_keeps_its_repeated_pairs_in_order(tmp_path):
    rows, _ = read(tmp_path, "1 1 2\n1 2 3.5\r\n1 1 4\n")
    assert rows == [("1", "1", 2.0, None), ("1", "2", 3.5, None), ("1", "1", 4.0, None)]


def test_book_crossing_is_latin_1_with_backslash_escapes(tmp_path):
    text = (
        '"User-ID";"ISBN";"Book-Rating"\r\n"8";"034545104X";"0"\r\n"9";"Nº\\"12\\"";"7"\r\n"9";"3\\";"1"\r\n'
    )
    rows, _ = read(tmp_path, text.encode("latin-1"))
    assert rows == [("8", "034545104X", 0.0, None), ("9", 'Nº"12"', 7.0, None), ("9", "3\\", 1.0, None)]


def test_ids_rounded_by_a_spreadsheet_bring_a_warning(tmp_path):
    rows, reading = read(tmp_path, "User-ID;ISBN;Book-Rating\n8;9,78292E+12;5\n9;155061224;0\n")
    assert rows[0] == ("8", "9,78292E+12", 5.0, None)
    assert "rounded by a spreadsheet" in reading.warnings[0]


@pytest.mark.parametrize(
    ("line", "order"),
    [("A2CX7LUOHB2NDG,0321732944", "user,item"), ("0321732944,A2CX7LUOHB2NDG", "item,user")],
)
def test_amazon_csv_says_which_order_it_assumed(tmp_path, line, order):
    rows, reading = read(tmp_path, line + ",5.0,1341100800\n")
    assert rows == [("A2CX7LUOHB2NDG", "0321732944", 5.0, 1341100800)]
    assert f"{order},rating,time" in reading.assumptions[0]


def test_amazon_reviews_are_json_lines_with_nested_extras(tmp_path):
    extras = {"reviewerName": "Z", "reviewTime": "01 2, 1998", "style": {"Size": [1]}, "vote": "3", "a": [1]}
    lines = [
        json.dumps({**extras, "reviewerID": u, "asin": i, "overall": r, "unixReviewTime": t})
        for u, i, r, t in ROWS
    ]
    rows, reading = read(tmp_path, gzip.compress("\n".join(lines).encode()))
    assert (rows, reading.format) == (ROWS, "JSON Lines in gzip")


def test_lastfm_play_counts_are_exact_ratings(tmp_path):
    rows, reading = read(tmp_path, "userID\tartistID\tweight\n2\t51\t13883\n2\t52\t16777217\n")
    assert [row[2] for row in rows] == [13883, 16777217]
    assert "'weight' is the rating" in reading.assumptions[0]


def test_jester_triples_run_from_minus_ten_to_ten(tmp_path):
    rows, _ = read(tmp_path, "userId,jokeId,rating\n1,5,-9.281\n1,7,10\n")
    assert rows == [("1", "5", -9.281, None), ("1", "7", 10.0, None)]


@pytest.mark.parametrize(
    "text",
    [
        "2,-7.82,99,8.79\n1,99,99,4.08\n2,3,1,99\n",
        "1,99,4\n2,-3,99\n",
        "user,1,2,3\n1,99,2,3\n2,4,99,99\n",
        "3," + "99,4.5," * 50 + "1\n" + "4," + "2,99," * 50 + "1\n",
    ],
)
def test_a_jester_matrix_is_not_read_as_triples(tmp_path, text):
    with pytest.raises(InputError, match=r"user-by-item matrix.*99"):
        read(tmp_path, text)


def test_recbole_headers_carry_types(tmp_path):
    header = b"user_id:token\titem_id:token\trating:float\ttimestamp:float\n"
    assert read(tmp_path, header + CLEAN.partition(b"\n")[2].replace(b",", b"\t"))[0] == ROWS


@pytest.mark.parametrize(
    ("text", "time"),
    [
        ("ann,x\nbob,y\n", None),
        ("user,item\nann,x\nbob,y\n", None),
        ("ann,x,1700000000\nbob,y,1700000001\n", 1700000000),
        ("ann,x,1700000000250\nbob,y,1700000001000\n", 1700000000.25),
        ("ann,x,2023-11-14T23:13:20+01:00\nbob,y,2023-11-14T23:13:20Z\n", 1700000000),
    ],
)
def test_a_log_has_pairs_and_perhaps_a_time(tmp_path, text, time):
    rows, _ = read(tmp_path, text)
    assert (len(rows), rows[0]) == (2, ("ann", "x", None, time))


def test_clean_ratings_are_held_in_narrow_arrays(tmp_path):
    ratings, _ = read_ratings(saved(tmp_path, CLEAN))
    arrays = (ratings.user, ratings.item, ratings.rating, ratings.time)
    assert [array.dtype for array in arrays] == [np.int32, np.int32, np.float32, np.uint32]


@pytest.mark.parametrize(
    ("name", "separator", "skip"),
    [("ml-latest-small/ratings.csv", ",", 1), ("movietweetings-100k/ratings.dat", "::", 0)],
)
def test_real_data_agrees_with_the_csv_module(shared_data, name, separator, skip):
    lines = (shared_data / name).read_text().replace(separator, ",").splitlines()[skip:]
    expected = [(user, item, float(rating), int(time)) for user, item, rating, time in csv.reader(lines)]
    assert rows_of(read_ratings((shared_data / name).parent)[0]) == expected
