"""The files of a bundle that nobody has vouched for yet: a zip, or the folder that it was unpacked into."""

import hashlib
import lzma
import shutil
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from scoring.data.errors import InputError
from scoring.results.commitment import ANSWER_KEYS

FORMAT_VERSION = 2  # a bundle has the version of its commitment
HEAD, CHAIN = "bundle.json", "chain.json"
# Beside the files of version 1, so that a verifier which knows no milestones still checks the final board.
MILESTONES, MILESTONE_FINALS = "milestones.json", "milestone-finals"
ALWAYS_HELD = ("public/manifest.json", *ANSWER_KEYS)
JsonObject = dict[str, Any]

_MAX_JSON = 256 * 2**20
_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, RuntimeError, ValueError)


class Archive:
    """Reads members by name, and refuses a damaged one."""

    def __init__(self, sizes: dict[str, int], opener: Callable[[str], IO[bytes]]) -> None:
        self.sizes = sizes
        self._open = opener

    def require(self, name: str) -> int:
        """Return a member's size, and refuse a bundle that lacks it."""
        if name not in self.sizes:
            raise InputError(f"the bundle lacks {name}")
        return self.sizes[name]

    def read(self, name: str) -> bytes:
        if self.require(name) > _MAX_JSON:
            raise InputError(f"{name} is larger than the limit of {_MAX_JSON // 2**20} MiB")
        return b"".join(self._blocks(name))

    def sha256(self, name: str) -> str:
        digest = hashlib.sha256()
        for block in self._blocks(name):
            digest.update(block)
        return digest.hexdigest()

    def extract(self, name: str, to: Path) -> Path:
        if self.require(name) > shutil.disk_usage(to.parent).free:
            raise InputError(
                f"{name} unpacks to {self.sizes[name]:,} bytes, more than the temporary folder has free. "
                "Point TMPDIR at a larger disk."
            )
        with to.open("wb") as file:
            file.writelines(self._blocks(name))
        return to

    def _blocks(self, name: str) -> Iterator[bytes]:
        try:
            with self._open(name) as member:
                while block := member.read(2**20):
                    yield block
        except _DAMAGE as error:
            raise InputError(f"{name} cannot be unpacked ({error}). Download the bundle again.") from None


@contextmanager
def open_archive(path: Path) -> Iterator[Archive]:
    if path.is_dir():
        if not (path / HEAD).is_file():
            raise InputError(f"{path} is not a results bundle: it holds no {HEAD}")
        files = (file for file in path.rglob("*") if file.is_file())
        sizes = {file.relative_to(path).as_posix(): file.stat().st_size for file in files}
        yield Archive(sizes, lambda name: (path / name).open("rb"))
        return
    try:
        zipped = zipfile.ZipFile(path)
    except FileNotFoundError:
        raise InputError(f"there is no file {path}") from None
    except _DAMAGE as error:
        raise InputError(f"{path.name} is not a results bundle, or it was cut off ({error})") from None
    with zipped:
        names = Counter(name for name in zipped.namelist() if not name.endswith("/"))
        for name, copies in names.items():
            if copies > 1:
                raise InputError(f"the bundle holds {copies} files named {name}")
        if HEAD not in names:
            raise InputError(f"{path.name} is not a results bundle: it holds no {HEAD}")
        yield Archive({name: zipped.getinfo(name).file_size for name in names}, zipped.open)
