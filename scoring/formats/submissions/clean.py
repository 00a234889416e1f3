"""The short way for the usual submission: a plain CSV of integer ids, parsed straight into numbers.

Anything unusual returns None and is left to the general reader, which also words every refusal.
"""

import re
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import IO

import polars as pl

from scoring.formats import limits
from scoring.formats.cells import Origin, Table

_HEADER = re.compile(rb"(user|userId),(item|movieId),(prediction|rating|score|rank)\r?\n")
_SCHEMA = {"user": pl.Int32(), "item": pl.Int32(), "value": pl.Float64()}
_BLOCK_BYTES = 8 << 20


class _UnusualError(Exception):
    pass


def read_clean(path: Path, max_bytes: int, max_rows: int) -> Table | None:
    """Only for splits with integer ids, where `007` can mean nothing but 7."""
    frames: list[pl.DataFrame] = []
    try:
        if not path.is_file() or path.stat().st_size > max_bytes:
            return None
        with path.open("rb") as file:
            header = _HEADER.fullmatch(file.readline(100))
            for frame in _frames(file) if header else ():
                frames.append(frame)
                if sum(map(len, frames)) > max_rows:
                    return None
            file.seek(-1, 2)
            origin = Origin("CSV", ",", ends_mid_line=file.read(1) != b"\n")
    except (OSError, pl.exceptions.PolarsError, _UnusualError):
        return None
    if not header or not frames:
        return None
    whole = pl.concat(frames)
    names = [name.decode() for name in header.groups()]
    return Table(names, whole.get_columns(), range(2, len(whole) + 2), origin)


def _frames(file: IO[bytes]) -> Iterator[pl.DataFrame]:
    """Two blocks at a time, so that no core waits for the disk and the file is never in memory whole."""
    pending: deque[Future[pl.DataFrame]] = deque()
    with ThreadPoolExecutor(2) as pool:
        for block in _blocks(file):
            pending.append(pool.submit(_parse, block))
            if len(pending) > 1:
                yield pending.popleft().result()
        yield from (future.result() for future in pending)


def _blocks(file: IO[bytes]) -> Iterator[bytes]:
    start, size = file.tell(), file.seek(0, 2)
    while start < size:
        file.seek(min(start + _BLOCK_BYTES, size))
        if len(file.readline(limits.MAX_LINE_BYTES)) == limits.MAX_LINE_BYTES:
            raise _UnusualError
        end = file.tell()
        file.seek(start)
        yield file.read(end - start)
        start = end


def _parse(block: bytes) -> pl.DataFrame:
    # Polars would unpack a block that starts like a compressed stream; a quote could hide a line break.
    if not block[:1].isdigit() or b'"' in block:
        raise _UnusualError
    frame = pl.read_csv(block, has_header=False, schema=_SCHEMA, encoding="utf8-lossy")
    if any(column.null_count() for column in frame):
        raise _UnusualError
    return frame
