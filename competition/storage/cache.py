"""Local copies of a bucket's files, shared by the processes of one machine and bounded in size."""

import os
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from django.utils._os import safe_join

from competition.storage.disk import Disk, flush

# A caller gets a path, and may open it again while it works. So a copy that was asked for this recently
# stays, even if the cache is then too large for a while.
_IN_USE_SECONDS = 15 * 60


class Cache:
    def __init__(self, root: Path, scratch: Path, limit: int) -> None:
        root.mkdir(mode=0o700, exist_ok=True)
        self._root, self._scratch, self._limit = root, scratch, limit
        self._added = limit  # since the last trim; the first new copy causes one

    def get(self, name: str, fetch: Callable[[Path], None]) -> Path:
        """Return the local copy of a file, which `fetch` writes if there is none."""
        path = Path(safe_join(self._root, name))
        with suppress(FileNotFoundError):
            os.utime(path, ns=(time.time_ns(), path.stat().st_mtime_ns))
            return path
        with tempfile.TemporaryDirectory(dir=self._scratch) as folder:
            copy = Path(folder) / "copy"
            fetch(copy)
            flush(copy)  # or a power cut could leave a short answer key under the right name
            self._added += copy.stat().st_size
            path.parent.mkdir(parents=True, exist_ok=True)
            copy.replace(path)
        if self._added > self._limit / 20:
            self.trim()
        return path

    def discard(self, name: str) -> None:
        Disk(self._root).discard(name)

    def trim(self) -> None:
        """Remove the least recently used copies until the rest fit."""
        self._added = 0
        sizes = Disk(self._root).sizes("")
        excess = sum(sizes.values()) - self._limit
        if excess <= 0:
            return
        used = {}
        for name in sizes:
            with suppress(FileNotFoundError):
                used[name] = (self._root / name).stat().st_atime
        for name in sorted(used, key=used.__getitem__):
            if excess <= 0 or time.time() - used[name] < _IN_USE_SECONDS:
                return
            self.discard(name)
            excess -= sizes[name]
