"""Files that are hashed as they are written, so that an answer key never has to be opened again."""

import hashlib
import io
import json
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import polars as pl

from scoring.data.checksums import file_sha256

SEED_FILE = "secret/seed.txt"


class FolderWriter:
    """Writes files such as "public/probe.csv" under a root, and keeps their SHA-256 by that name."""

    def __init__(self, root: Path, *, time_format: str) -> None:
        self.root = root
        self.checksums: dict[str, str] = {}
        self._time_format = time_format
        (root / "public").mkdir(parents=True)
        (root / "secret").mkdir(mode=0o700)

    def write(self, name: str, pieces: Iterable[bytes]) -> None:
        """Write a file piece by piece."""
        with self._opened(name) as append:
            for piece in pieces:
                append(piece)

    def copy(self, name: str, source: Path) -> None:
        """Write a file byte for byte."""
        with source.open("rb") as file:
            self.write(name, iter(lambda: file.read(1 << 22), b""))

    def write_csv(self, name: str, frames: Iterable[pl.DataFrame]) -> None:
        """Write one or more frames with the same columns as one file."""
        with self.csv(name) as append:
            for frame in frames:
                append(frame)

    def write_json(self, name: str, data: Any) -> None:
        """Write a small JSON file."""
        self.write(name, [json.dumps(data, indent=2, allow_nan=False).encode(), b"\n"])

    def write_seed(self, seed: str) -> None:
        self.write(SEED_FILE, [seed.encode(errors="backslashreplace"), b"\n"])

    def public_checksums(self) -> dict[str, str]:
        """Return the SHA-256 of each public file so far, by its name, as the manifest has them."""
        names = sorted(name for name in self.checksums if name.startswith("public/"))
        return {name.removeprefix("public/"): self.checksums[name] for name in names}

    def adopt(self, name: str) -> None:
        """Record a public file that a library has written."""
        self.checksums[name] = file_sha256(self.root / name)

    @contextmanager
    def csv(self, name: str) -> Iterator[Callable[[pl.DataFrame], None]]:
        """Give a function that appends a frame to a CSV file. The first frame gives the header."""
        first = True

        def append_frame(frame: pl.DataFrame) -> None:
            nonlocal first
            text = io.BytesIO()
            frame.write_csv(text, include_header=first, datetime_format=self._time_format)
            first = False
            append(text.getvalue())

        with self._opened(name) as append:
            yield append_frame

    @contextmanager
    def _opened(self, name: str) -> Iterator[Callable[[bytes], None]]:
        digest = hashlib.sha256()
        storing: list[Future[None]] = []

        def store(piece: bytes) -> None:
            digest.update(piece)
            file.write(piece)

        def append(piece: bytes) -> None:
            # One piece is hashed and stored while the next is made.
            if storing:
                storing.pop().result()
            storing.append(thread.submit(store, piece))

        with (self.root / name).open("xb") as file, ThreadPoolExecutor(1) as thread:
            yield append
            if storing:
                storing.pop().result()
        self.checksums[name] = digest.hexdigest()
