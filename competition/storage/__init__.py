"""Stored files. A name is written once and never changes, so a local copy of it is never stale.

Every failure, of a disk or of a bucket, is an OSError.
"""

import errno
import logging
import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from django.conf import settings
from django.db import transaction

from competition.storage.disk import Disk

if TYPE_CHECKING:
    from competition.storage.bucket import Bucket

# Longer than any job may run.
_STALE_SECONDS = 25 * 60 * 60
# Left for the database, which may be on the same disk.
_RESERVED_BYTES = 128 * 2**20

log = logging.getLogger(__name__)


class DiskFull(OSError):
    """Too little is free to write more."""


@cache
def _bucket(url: str, cache_bytes: int) -> "Bucket":
    from competition.storage.bucket import Bucket  # boto3 is slow to import
    from competition.storage.cache import Cache

    return Bucket(url, Cache(settings.DATA_DIR / "cache", settings.SCRATCH_DIR, cache_bytes))


def _backend() -> "Disk | Bucket":
    if settings.S3_URL:
        return _bucket(settings.S3_URL, settings.CACHE_BYTES)
    return Disk(settings.FILES_DIR)


@contextmanager
def scratch() -> Iterator[Path]:
    """Make a folder for work in progress, and remove it afterwards."""
    with tempfile.TemporaryDirectory(dir=settings.SCRATCH_DIR) as folder:
        yield Path(folder)


def store(name: str, source: Path) -> None:
    """Move a local file into storage, durably."""
    _backend().store(name, source)


def local_path(name: str) -> Path:
    """Return a path on the local disk at which a stored file can be read."""
    return _backend().local_path(name)


def read_range(name: str, start: int, length: int) -> Iterator[bytes]:
    """Stream part of a stored file."""
    yield from _backend().read_range(name, start, length)


def sizes(folder: str) -> dict[str, int]:
    """Return the name and size of every file under a folder's name."""
    return _backend().sizes(folder)


def discard(name: str) -> None:
    """Remove a file, or everything under a folder's name. Never fails, and an empty name removes nothing."""
    if not name.strip("/"):
        return
    try:
        _backend().discard(name)
    except OSError as error:  # a leftover only costs space
        log.warning("could not remove a stored file: %s", error)


def discard_on_commit(name: str) -> None:
    transaction.on_commit(lambda: discard(name))


def prepare() -> None:
    """Make the folder or the bucket if it is missing."""
    _backend().prepare()


def room() -> int:
    """Return how many more bytes the data directory may take, which is negative once its disk is full."""
    return shutil.disk_usage(settings.SCRATCH_DIR).free - _RESERVED_BYTES


def require_space(size: int = 0) -> None:
    """Raise DiskFull unless the data directory can take so many more bytes."""
    if room() < size:
        raise DiskFull("the data directory's disk is full")


def means_full(error: BaseException | None) -> bool:
    """Say whether an error, or one behind it, is a full disk's. Polars gives only the words of that."""
    while error is not None:
        if isinstance(error, DiskFull) or os.strerror(errno.ENOSPC) in str(error):
            return True
        error = error.__cause__ or error.__context__
    return False


def check() -> None:
    """Raise OSError unless an upload could be received and stored now."""
    require_space()
    tempfile.TemporaryFile(dir=settings.SCRATCH_DIR).close()
    _backend().check()


def clear_stale_scratch() -> None:
    """Remove what killed processes left half done."""
    for path in (*settings.SCRATCH_DIR.iterdir(), *settings.DATA_DIR.glob("queue/*.part")):
        with suppress(FileNotFoundError):
            if time.time() - path.stat().st_mtime > _STALE_SECONDS:
                Disk(path.parent).discard(path.name)
