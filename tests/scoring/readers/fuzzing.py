"""Seeded damage to valid files. A reader may accept the result or raise InputError, and nothing else.

For a long run: python -m tests.scoring.readers.fuzzing FIRST_SEED COUNT
"""

import bz2
import gzip
import json
import lzma
import random
import sys
import tempfile
import traceback
import warnings
from contextlib import suppress
from functools import cache
from pathlib import Path
from unittest import mock

import polars as pl

from scoring.data.errors import InputError
from scoring.data.settings import ReadSettings
from scoring.readers.inspection import inspect_ratings, preview_ratings
from scoring.readers.items import read_items
from scoring.tables import lines
from scoring.tables.opening import read_table
from tests.scoring.tables.samples import CLEAN, ROWS, parquet, saved, tarred, workbook, zipped

HEADER = ["user", "item", "rating", "time"]
TEXTS = [
    CLEAN,
    CLEAN + CLEAN.partition(b"\n")[2] * 8,
    b"1::007::5::978300760123\n2::8::0::978300761456\n" * 4,
    b"1:\n30,4,2005-09-06\n7,3,1999-12-31\n2:\n8,1,2001-02-03\n" * 3,
    b'Title\r\n"User-ID";"ISBN";"Book-Rating"\r\n"8";"03\\"X";"3,5"\r\n"9";"\xe9";"1.234,5"\r\n',
    b"1 1 2\n1  2 3.5\n",
    b"ann\tx\t2023-11-14T23:13:20.5+01:00\nbob\ty\t31/01/2024 9:30 PM\nbob\tz\t3 Feb 2020\n",
    b"user,item,date\n1.0,2,45322\n1.2e+01,3,45323.5\n",
    b"user,item,date\n1,2,20240131\n1,3,20240201\n",
    b"".join(json.dumps(dict(zip(HEADER, row, strict=True), x={"y": [1]})).encode() + b"\n" for row in ROWS),
    json.dumps([dict(zip(HEADER, row, strict=True)) for row in ROWS]).encode(),
    b'movieId,title,genres\n1,"A, The\n(1995)",War|Drama\n2,B,\n',
    b"1,2003,One\n2,NULL,Two, Three\n3,1999,Four\n",
    b"prediction\n3.5\n4\n",
]
SPLINTERS = [
    *(bytes([byte]) for byte in b",;\t :|\"'\\\n\r\0\x1f\x1a\x0b\xff\xc3-+.e09#{}[]"),
    *(
        b"::",
        b"\n\n",
        b'""',
        b"NaN",
        b"-inf",
        b"1e999",
        b"9" * 25,
        b"9" * 18,
        b"-9223372036854775808",
        b"\\ud800",
    ),
    *(b"\xef\xbb\xbf", b"user", b"time", b"title", b"null", b"```", b"sep=;\n", b"7:\n", b"0000-00-00"),
    *(text.encode() for text in ("٣", "²", "\xa0", "\u2028", "９", "İ")),
]
PACKERS = [
    gzip.compress,
    bz2.compress,
    lambda data: lzma.compress(data, preset=0),
    lambda data: zipped({"ratings.csv": data, "b.csv": data}),
    lambda data: zipped({"a": data}),
    lambda data: tarred({"part-0": data, "part-1": data})[:3072],
    lambda data: data.decode("latin-1").encode("utf-16"),
]
SETTINGS = [
    *[ReadSettings()] * 3,
    *[ReadSettings(skip_bad_rows=True)] * 2,
    ReadSettings(columns="user,item,time", skip_bad_rows=True, date_order="mdy"),
    ReadSettings(columns="item,user,rating", decimal=",", encoding="utf-8"),
]


@cache
def binaries():
    frame = pl.DataFrame(ROWS * 5, schema=HEADER, orient="row")
    return [parquet(frame), parquet(frame, compression="uncompressed"), workbook(Data=[HEADER, *ROWS])]


def damaged(data, rng):
    for _ in range(rng.choice([1, 1, 2, 4, 10])):
        start = rng.randrange(len(data) + 1)
        stop = start + rng.choice([0, 0, 1, 1, 3, 12])
        filling = rng.choice([b"", rng.randbytes(1), data[start : start + 30] * 2, *rng.sample(SPLINTERS, 5)])
        data = data[:start] + filling + data[stop:]
    return data[: rng.randrange(len(data) + 1)] if rng.random() < 0.1 else data


def flipped(data, rng):
    """Damage that moves nothing, so that a binary format's offsets still lead somewhere."""
    changed = bytearray(data)
    for _ in range(rng.choice([1, 2, 6])):
        changed[rng.randrange(len(changed))] = rng.choice([0, 127, 255, rng.randrange(256)])
    return bytes(changed)


def case(rng, binary_share):
    if rng.random() < binary_share:
        return flipped(rng.choice(binaries()), rng)
    if rng.random() < 0.03:
        return b"".join(rng.choices(SPLINTERS, k=rng.randrange(12)))
    data = damaged(rng.choice(TEXTS), rng)
    if rng.random() < 0.25:
        data = rng.choice(PACKERS)(data)
        return rng.choice([flipped, damaged, lambda data, rng: data])(data, rng)
    return data


def read_cells(path):
    table = read_table(path, max_bytes=10**6)
    for index in range(table.width):
        assert len(table.text(index)) == len(table.numbers(index)) == len(table)
        table.integers(index)
    assert table.where(len(table) - 1).number >= len(table) or table.origin.files


def run(seed, folder, binary_share=0.0):
    """Give one damaged file to every reader, and say how many accepted it."""
    rng = random.Random(seed)
    path, settings = saved(folder, case(rng, binary_share)), rng.choice(SETTINGS)
    readers = [
        lambda: json.dumps(inspect_ratings(path, settings), allow_nan=False),
        lambda: json.dumps(preview_ratings(path, settings)),
        lambda: read_items(path),
        lambda: read_cells(path),
    ]
    accepted = 0
    with warnings.catch_warnings(), mock.patch.object(lines, "PIECE_BYTES", rng.choice([64, 4096])):
        warnings.simplefilter("error")
        for reader in readers:
            with suppress(InputError):
                reader()
                accepted += 1
    return accepted


if __name__ == "__main__":
    first, count = map(int, sys.argv[1:])
    failures = 0
    with tempfile.TemporaryDirectory() as scratch:
        for number in range(first, first + count):
            try:
                run(number, Path(scratch), binary_share=0.005)
            except (Exception, pl.exceptions.PanicException):
                failures += 1
                print(f"seed {number}: {traceback.format_exc()}")
    print(f"{failures} failures in {count} files")
    sys.exit(bool(failures))
