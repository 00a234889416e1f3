"""Stored files. A name is written once and never changes, so a local copy of it is never stale."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings
from django.core.files.storage import default_storage

CHUNK = 1 << 20


@contextmanager
def scratch() -> Iterator[Path]:
    """A folder for work in progress, removed afterwards."""
    with tempfile.TemporaryDirectory(dir=settings.SCRATCH_DIR) as folder:
        yield Path(folder)


def store(name: str, source: Path) -> None:
    """Move a local file into storage, durably. Raises OSError if storage fails."""
    target = Path(default_storage.path(name))
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(source, target)
    for path in (target, target.parent):
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def local_path(name: str) -> Path:
    """A stored file on the local disk, for reading. Raises OSError if it cannot be had."""
    path = Path(default_storage.path(name))
    path.open("rb").close()
    return path


def read_range(name: str, start: int, length: int) -> Iterator[bytes]:
    """Stream part of a stored file."""
    with local_path(name).open("rb") as stream:
        stream.seek(start)
        while length > 0 and (chunk := stream.read(min(CHUNK, length))):
            length -= len(chunk)
            yield chunk


def discard(name: str) -> None:
    """Remove a file, or everything under a folder's name. Never fails: a leftover only costs space."""
    path = Path(default_storage.path(name))
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    elif path.exists():
        path.unlink()
