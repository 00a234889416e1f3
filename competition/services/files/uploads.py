"""Making a received file durable before any row speaks of it."""

import hashlib
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from competition import storage
from competition.services.guards.errors import Refusal, Unavailable
from competition.services.queue.leases import LeaseLost

CANNOT_STORE = "The server cannot store files just now. Nothing was changed; please try again shortly."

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


def checksum(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def keep(name: str, path: Path, *, sha256: str = "") -> Stored:
    stored = Stored(name, path.stat().st_size, sha256 or checksum(path))
    try:
        storage.store(name, path)
    except OSError as error:
        log.error("storage failed: %s", error)
        storage.discard(name)
        raise Unavailable(CANNOT_STORE) from error
    return stored


@contextmanager
def discarded_if_refused(*names: str) -> Iterator[None]:
    """Remove stored files when the rows for them are refused.

    After any other error the files stay: a commit can succeed and still lose its answer.
    """
    try:
        yield
    except (Refusal, LeaseLost):
        for name in names:
            storage.discard(name)
        raise
