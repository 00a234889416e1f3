"""Files in a folder."""

import errno
import fcntl
import os
import shutil
import stat
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from django.utils._os import safe_join

CHUNK = 1 << 20
_UNSUPPORTED = (errno.ENOTSUP, errno.EOPNOTSUPP, errno.EINVAL, errno.ENOTTY)


def flush(path: Path) -> None:
    """Have a file's bytes, or a folder's entries, survive a power cut."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        _sync(descriptor)
    finally:
        os.close(descriptor)


def _sync(descriptor: int) -> None:
    """Write through to the disk itself. On macOS, fsync stops at the drive's cache."""
    if hasattr(fcntl, "F_FULLFSYNC"):
        try:
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
        except OSError as error:
            if error.errno not in _UNSUPPORTED:  # as it is on some network file systems
                raise
    os.fsync(descriptor)


class Disk:
    def __init__(self, root: Path) -> None:
        self._root = root

    def _path(self, name: str) -> Path:
        return Path(safe_join(self._root, name))

    def store(self, name: str, source: Path) -> None:
        target = self._path(name)
        new_folders = [folder for folder in target.parents if not folder.exists()]
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(source, target)
        for path in (target, target.parent, *(folder.parent for folder in new_folders)):
            flush(path)

    def local_path(self, name: str) -> Path:
        path = self._path(name)
        path.open("rb").close()  # so that a missing file fails here, as in a bucket
        return path

    def read_range(self, name: str, start: int, length: int) -> Iterator[bytes]:
        with self._path(name).open("rb") as stream:
            stream.seek(start)
            while length > 0 and (chunk := stream.read(min(CHUNK, length))):
                length -= len(chunk)
                yield chunk

    def sizes(self, folder: str) -> dict[str, int]:
        found = {}
        for path in self._path(folder).rglob("*"):
            with suppress(FileNotFoundError):
                status = path.stat()
                if stat.S_ISREG(status.st_mode):
                    found[path.relative_to(self._root).as_posix()] = status.st_size
        return found

    def discard(self, name: str) -> None:
        path = self._path(name)
        if path.is_dir():
            shutil.rmtree(path, ignore_errors=True)
        else:
            path.unlink(missing_ok=True)

    def prepare(self) -> None:
        self._root.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.check()

    def check(self) -> None:
        tempfile.TemporaryFile(dir=self._root).close()
