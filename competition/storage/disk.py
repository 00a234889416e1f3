"""Files in a folder."""

import os
import shutil
import stat
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from django.utils._os import safe_join

CHUNK = 1 << 20


def flush(path: Path) -> None:
    """Have a file's bytes, or a folder's entries, survive a power cut."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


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
        path.open("rb").close()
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
