"""Making a received file durable before any row speaks of it."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from competition import storage
from competition.services.guards.errors import Refusal, Unavailable
from competition.services.queue.leases import LeaseLost
from scoring.data.checksums import file_sha256
from scoring.data.errors import StoredFileError

CANNOT_STORE = "The server cannot store files just now. Nothing was changed; please try again shortly."
DISK_FULL = (
    "The server's disk is full, so it cannot store this. Nothing was changed. Please tell the organisers."
)

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Upload:
    """A whole file on the local disk, and the name its sender gave it. Storing it moves it away."""

    path: Path
    name: str


@dataclass(frozen=True)
class Stored:
    name: str
    size: int
    sha256: str


class AlteredFile(StoredFileError):
    """A stored file no longer has its checksum. That is the server's fault."""


def store(name: str, path: Path) -> None:
    """Move a local file into storage, or refuse for now."""
    try:
        storage.store(name, path)
    except OSError as error:
        log.error("storage failed: %s", error)
        storage.discard(name)
        raise Unavailable(CANNOT_STORE) from error


def store_with_checksum(name: str, path: Path, *, sha256: str = "") -> Stored:
    """Store a file, and return what a row needs to know of it."""
    stored = Stored(name, path.stat().st_size, sha256 or file_sha256(path))
    store(name, path)
    return stored


def verified_path(name: str, sha256: str, complaint: str) -> Path:
    """Return a stored file's local path, or raise AlteredFile with the complaint."""
    path = storage.local_path(name)
    if file_sha256(path) != sha256:
        raise AlteredFile(f"{complaint}. Restore it from a backup")
    return path


@contextmanager
def discarded_if_refused(name: str) -> Iterator[None]:
    """Remove a stored file or folder when the rows for it are refused.

    After any other error it stays: a commit can succeed and still lose its answer.
    """
    try:
        yield
    except (Refusal, LeaseLost):
        storage.discard(name)
        raise
