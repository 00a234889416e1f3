import gzip
import io
import json
import subprocess
import sys
import zipfile

import polars as pl
import pytest

from scoring.data.errors import InputError
from scoring.tables import limits
from scoring.tables.opening import read_table
from tests.scoring.tables.samples import CLEAN, parquet, read, saved, tarred, workbook, zipped

MIB = 1 << 20
UNDER_A_CAP = """
import json, resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))
from scoring.data.errors import InputError
from scoring.readers.ratings_file import read_ratings
from scoring.tables.opening import read_table

def refusal(read, path, **options):
    try:
        read(path, **options)
    except InputError as error:
        return str(error)

found = [[refusal(read_ratings, p), refusal(read_table, p, max_bytes=100 << 20)] for p in sys.argv[1:]]
print(json.dumps(found))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
def test_bombs_and_an_endless_line_are_refused_under_a_memory_cap(tmp_path, monkeypatch):
    # gzip members can be joined, so 4 GiB cost no time to pack.
    files = {
        "rows": gzip.compress(b"123456,12345,3.5,1234567890\n" * (MIB // 28)) * 4096,
        "blank": gzip.compress(CLEAN) + gzip.compress(b"\n" * MIB) * 4096,
        "line": gzip.compress(b"1," * (MIB // 2)) * 4096,
        "plain": CLEAN + b"7" * (20 * MIB),
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    monkeypatch.setenv("POLARS_MAX_THREADS", "2")
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")
    done = subprocess.run(
        [sys.executable, "-c", UNDER_A_CAP, *files], cwd=tmp_path, capture_output=True, check=True
    )
    rows, blank, line, plain = json.loads(done.stdout)
    assert all("the limit of" in message for message in rows + blank)
    assert all(message.startswith("line 1 is longer than the limit of 1 MiB") for message in line)
    assert all(message.startswith("line 5 is longer than the limit of 1 MiB") for message in plain)


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lambda data: zipped({"a": data})])
def test_the_size_limit_holds_after_decompression(tmp_path, pack):
    assert len(read_table(saved(tmp_path, pack(b"1,2\n" * 512)), max_bytes=2048)) == 512
    with pytest.raises(InputError, match="larger than the limit of 2 KiB"):
        read_table(saved(tmp_path, pack(b"1,2\n" * 513)), max_bytes=2048)


def test_rows_can_be_limited(tmp_path):
    with pytest.raises(InputError, match="limit of 2 rows"):
        read_table(saved(tmp_path, CLEAN), max_bytes=1000, max_rows=2)


@pytest.mark.parametrize("text", ["1," * 2000 + "1\n", json.dumps({f"k{n}": 1 for n in range(2001)})])
def test_columns_are_limited(tmp_path, text):
    with pytest.raises(InputError, match="2,001 columns, and the limit is 2,000"):
        read(tmp_path, text)


def test_short_lines_under_a_wide_header_cannot_fill_the_memory(tmp_path):
    with pytest.raises(InputError, match="far fewer"):
        read(tmp_path, "user,item" + ",x" * 1500 + "\n" + "1,2\n" * 100_000)


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_archive_members_are_limited(tmp_path, monkeypatch, pack):
    monkeypatch.setattr(limits, "MAX_MEMBERS", 5)
    with pytest.raises(InputError, match="limit of 5 files"):
        read(tmp_path, pack({f"part-{n}": CLEAN for n in range(6)}))


def test_nesting_is_limited(tmp_path):
    content = CLEAN
    for _ in range(6):
        content = gzip.compress(content)
    with pytest.raises(InputError, match="limit of 5 layers"):
        read(tmp_path, content)


def test_a_parquet_file_is_refused_by_the_rows_that_it_states(tmp_path):
    content = parquet(pl.select(user=pl.repeat(1, 10**6, dtype=pl.Int8), item=pl.lit(2, pl.Int8)))
    assert len(content) < MIB
    with pytest.raises(InputError, match="limit of 1 MiB once unpacked"):
        read_table(saved(tmp_path, content), max_bytes=MIB)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
def test_a_workbook_with_a_cell_in_the_far_corner_is_refused(tmp_path):
    with zipfile.ZipFile(io.BytesIO(workbook(Data=[[1, 2], [3, 4]]))) as book:
        files = {name: book.read(name).replace(b'r="B2"', b'r="XFD1048576"') for name in book.namelist()}
    with pytest.raises(InputError, match=r"limit of .* of memory"):
        read(tmp_path, zipped(files))
