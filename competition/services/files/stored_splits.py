"""A competition's stored split folder: for workers, for download and for export."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from competition import storage
from competition.models import Competition, Split
from competition.services.guards import audit
from competition.services.guards.errors import NotFound, Refusal, WrongState
from scoring.folder.split_folder import SplitFolder


@dataclass(frozen=True)
class Download:
    """A stored file that may be sent to someone."""

    name: str
    stored_as: str
    size: int
    sha256: str = ""
    compressed: "Download | None" = None
    is_untrusted: bool = False  # an entrant chose its name, which must not decide what a browser does with it


def split_of(competition: Competition) -> Split:
    try:
        return competition.split
    except Split.DoesNotExist:
        raise WrongState("This competition has not been split yet.") from None


def locator(folder: str) -> Callable[[str], Path]:
    """Return a function from a name such as "secret/quiz.csv" to a local path."""
    return lambda name: storage.local_path(f"{folder}/{name}")


@lru_cache(maxsize=3)
def open_folder(folder: str) -> SplitFolder:
    """Open a stored split, and keep the last few parsed. Stored folders never change, so none goes stale."""
    return SplitFolder(locator(folder))


def public_files(competition: Competition) -> list[Download]:
    split = split_of(competition)

    def download(name: str) -> Download:
        path = f"public/{name}"
        compressed = download(f"{name}.gz") if f"{name}.gz" in split.sizes else None
        checksum = split.checksums.get(path, "")
        return Download(name, f"{split.folder}/{path}", split.sizes[name], checksum, compressed)

    return [download(name) for name in sorted(split.sizes) if f"public/{name}" in split.checksums]


def public_file(competition: Competition, name: str) -> Download:
    """Find a public file. Its name is only ever looked up in a list, so no URL reaches a secret file."""
    files = public_files(competition)
    for file in (*files, *(file.compressed for file in files)):
        if file and file.name == name:
            return file
    raise NotFound(f"There is no such file. The files are: {', '.join(file.name for file in files)}")


def added_files(competition: Competition) -> list[Download]:
    """Return the files that were added after the opening, which no manifest lists."""
    rows = [] if competition.is_draft else competition.further_files.order_by("name")
    return [Download(row.name, row.file, row.size, row.sha256) for row in rows]


def added_file(competition: Competition, name: str) -> Download:
    for file in added_files(competition):
        if file.name == name:
            return file
    raise NotFound("No such file was added after the opening.")


def export_split(competition: Competition, actor: audit.Actor, out: Path) -> None:
    """Copy the whole split folder, answers included. The log says so before a byte is read."""
    split = split_of(competition)
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise Refusal(f"{out} already exists and is not an empty folder. Choose another --out.")
    out.mkdir(parents=True, exist_ok=True)
    audit.record(competition, actor, "export of secrets", "The split was exported with its answer keys.")
    (out / "public").mkdir()
    (out / "secret").mkdir(mode=0o700)
    for name in split.checksums:
        shutil.copyfile(locator(split.folder)(name), out / name)
