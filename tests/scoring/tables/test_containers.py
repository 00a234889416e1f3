import bz2
import gzip
import lzma
import os
from datetime import UTC, datetime

import polars as pl
import pytest

from scoring.data.errors import InputError
from scoring.readers.ratings_file import read_ratings
from scoring.tables import lines
from scoring.tables.opening import read_table
from tests.scoring.tables.samples import CLEAN, ROWS, parquet, read, rows_of, saved, tarred, workbook, zipped

HEADER = ["user", "item", "rating", "time"]
PACKED = {
    "CSV in gzip": gzip.compress(CLEAN),
    "CSV in bzip2": bz2.compress(CLEAN),
    "CSV in xz": lzma.compress(CLEAN),
    "CSV in zip": zipped({"a/": "", "a/x.csv": CLEAN, "__MACOSX/a/._x.csv": "\0\5", "a/.DS_Store": "\0"}),
    "CSV in tar": tarred({"./x.csv": CLEAN}),
    "CSV in tar in xz": lzma.compress(tarred({"x": CLEAN})),
    "CSV in gzip in zip in zip": zipped({"inner.zip": zipped({"x.csv.gz": gzip.compress(CLEAN)})}),
}


@pytest.mark.parametrize("name", PACKED)
def test_packing_is_told_from_the_bytes(tmp_path, name):
    rows, reading = read(tmp_path, PACKED[name])
    assert (rows, reading.format) == (ROWS, name)


@pytest.mark.parametrize("name", PACKED)
def test_a_packed_file_that_is_cut_off_is_refused(tmp_path, name):
    with pytest.raises(InputError, match="cut off"):
        read(tmp_path, PACKED[name][: min(len(PACKED[name]) - 12, 1024)])


def test_two_data_files_need_a_choice(tmp_path):
    archive = zipped({"a.csv": "user,item\n5,6\n", "b.csv": CLEAN})
    with pytest.raises(InputError, match=r"2 data files inside: a.csv, b.csv.*member="):
        read(tmp_path, archive)
    assert read(tmp_path, archive, member="b.csv")[0] == ROWS
    with pytest.raises(InputError, match=r"no file 'c.csv' inside. Choose from: a.csv, b.csv"):
        read(tmp_path, archive, member="c.csv")


def test_the_parts_that_spark_writes_are_one_table(tmp_path):
    header, first, *rest = CLEAN.splitlines(keepends=True)
    files = {
        "out/part-00000.csv": header + first,
        "out/part-00001.csv": header + b"".join(rest),
        "_SUCCESS": "",
    }
    assert read(tmp_path, zipped(files))[0] == ROWS


@pytest.mark.parametrize("second", ["item,user,rating,time\n10,2,3,891717742\n", "item,user\n10,2\n"])
def test_parts_with_other_columns_are_refused(tmp_path, second):
    with pytest.raises(InputError, match=r"part-1.*another header"):
        read(tmp_path, zipped({"part-0": CLEAN, "part-1": second}), skip_bad_rows=True)


def test_parquet_keeps_its_types_and_may_be_packed(tmp_path):
    frame = pl.DataFrame(ROWS, schema=HEADER, orient="row").with_columns(
        pl.col("user").cast(pl.Float64),
        pl.col("item").cast(pl.Categorical),
        pl.from_epoch("time").dt.replace_time_zone("UTC").dt.convert_time_zone("Asia/Tokyo"),
        extra=pl.struct("user"),
    )
    rows, reading = read(tmp_path, gzip.compress(parquet(frame)))
    assert (rows, reading.format) == (ROWS, "Parquet in gzip")


def test_parquet_that_is_cut_off_is_refused(tmp_path):
    with pytest.raises(InputError, match="Parquet file is cut off"):
        read(tmp_path, parquet(pl.DataFrame({"user": [1], "item": [2]}))[:-20])


def test_a_workbook_may_have_a_title_dates_and_a_sheet_of_notes(tmp_path):
    rows = [[None, int(u), i, r, datetime.fromtimestamp(t, UTC).replace(tzinfo=None)] for u, i, r, t in ROWS]
    book = workbook(
        Notes=[["Collected in class"]], Data=[[], [None, "Our films"], [], [None, *HEADER], *rows]
    )
    assert read(tmp_path, book)[0] == ROWS


def test_a_workbook_keeps_digits_and_names_rows_as_a_spreadsheet_numbers_them(tmp_path):
    book = workbook(Data=[[], [], HEADER[:3], [9782921234567, "007", 3.1415926535897], [], [2, 7, "x"]])
    table = read_table(saved(tmp_path, book), max_bytes=10**6)
    assert [table.text(index)[0] for index in range(2)] == ["9782921234567", "007"]
    assert table.numbers(2)[0] == 3.1415926535897
    assert str(table.where(1)) == "row 6"


def test_two_sheets_of_data_need_a_choice(tmp_path):
    book = workbook(A=[HEADER, ROWS[0]], B=[HEADER, *ROWS])
    with pytest.raises(InputError, match=r"several sheets of data: A, B.*member="):
        read(tmp_path, book)
    assert read(tmp_path, book, member="B")[0] == ROWS


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "Excel workbook"),
        (b"<!DOCTYPE html><title>Log in</title>", "a web page"),
        (b"\x93NUMPY\x01\x00", "NumPy array"),
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"),
        (b"1,2,3\n4,\0,6\n", "line 2: this is binary data"),
        (b"%%MatrixMarket matrix coordinate real general\n3 3 1\n1 1 4\n", "Matrix Market"),
        (b"", "empty"),
        (b"user,item,rating\n", "header but no rows"),
        (zipped({}), "holds no file"),
    ],
)
def test_what_is_no_table_is_called_by_its_name(tmp_path, content, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, content)


def test_a_missing_file_is_bad_input(tmp_path):
    with pytest.raises(InputError, match=r"cannot read .*absent"):
        read_table(tmp_path / "absent", max_bytes=100)


@pytest.mark.skipif(os.name != "posix", reason="the pipe is named by /dev/fd")
def test_an_archive_may_come_through_a_pipe():
    out, into = os.pipe()
    os.write(into, zipped({"x.csv": CLEAN}))
    os.close(into)
    assert rows_of(read_ratings(f"/dev/fd/{out}")[0]) == ROWS
    os.close(out)


def test_progress_runs_through_all_the_files_of_an_archive(tmp_path, monkeypatch):
    monkeypatch.setattr(lines, "PIECE_BYTES", 64)
    path, shares = saved(tmp_path, zipped({f"part-{n}": "1,2\n" * 16 for n in range(3)})), []
    read_ratings(path, progress=lambda stage, share: shares.append(share))
    assert shares == pytest.approx([0, 0.3, 0.6, 0.9, 1])
