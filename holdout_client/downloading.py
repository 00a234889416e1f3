"""Fetching public files: compressed, resumable, and checked against the manifest."""

import gzip
import hashlib
import re
import shutil
import zlib
from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import Any

from holdout_client.api import Client
from holdout_client.output import remark
from scoring.data.errors import InputError, require_choice
from scoring.data.progress import Progress, part
from scoring.folder.manifest import Manifest

MANIFEST = "manifest.json"


def checksum(path: Path) -> str | None:
    if not path.is_file():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def download_files(
    client: Client, slug: str, folder: Path, wanted: list[str], progress: Progress
) -> dict[str, bool]:
    """Bring the folder up to date. Says of each file whether it had to be fetched."""
    route = ("competitions", slug, "files")
    listed = {file["name"]: file for file in client.ask("GET", *route)}
    for name in wanted:
        require_choice("file", name, listed)
    folder.mkdir(parents=True, exist_ok=True)
    fetched = {
        MANIFEST: _fetch(client, route, listed[MANIFEST], listed[MANIFEST]["sha256"], folder, progress)
    }
    checksums = Manifest.load(folder / MANIFEST).checksums
    names = [name for name in wanted or checksums if name != MANIFEST]
    for name in names:
        if name not in listed or name not in checksums or not re.fullmatch(r"\w[\w.-]*", name):
            raise InputError(f"the server's list of files and its {MANIFEST} disagree on {name!r}")
    total, done = sum(listed[name]["size"] for name in names) or 1, 0
    for name in names:
        stretch = part(progress, done / total, (done := done + listed[name]["size"]) / total)
        fetched[name] = _fetch(client, route, listed[name], checksums[name], folder, stretch)
    return fetched


def download_bundle(client: Client, slug: str, target: Path, progress: Progress) -> None:
    """The bundle has no checksum here: `holdout verify` checks all that it holds."""
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".{target.name}.part")
    partial.unlink(missing_ok=True)
    route = ("competitions", slug, "bundle")
    client.retrying(lambda: _resume(client, route, partial, lambda share: progress(target.name, share)))
    _put_in_place(partial, target)


def _fetch(
    client: Client,
    route: tuple[str, ...],
    file: dict[str, Any],
    expected: str,
    folder: Path,
    progress: Progress,
) -> bool:
    target = folder / file["name"]
    if checksum(target) == expected:
        return False
    packed = file["compressed_name"]
    size = file["compressed_size"] if packed else file["size"]
    plain = folder / f".{target.name}.part"
    partial = folder / f".{target.name}.gz.part" if packed else plain
    source = (*route, packed or target.name)
    # The second round starts afresh, in case what an earlier run left was the fault.
    for _ in range(2):
        if not partial.exists() or partial.stat().st_size < size:
            client.retrying(
                lambda: _resume(client, source, partial, lambda share: progress(target.name, share))
            )
        if packed:
            _unpack(partial, plain)
        if checksum(plain) == expected:
            _put_in_place(plain, target)
            return True
        plain.unlink(missing_ok=True)
    raise InputError(
        f"{target.name} arrived twice with the wrong checksum, so it was not kept. Tell the organiser"
    )


def _resume(client: Client, route: tuple[str, ...], partial: Path, report: Callable[[float], None]) -> None:
    have = partial.stat().st_size if partial.exists() else 0
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={have}-"} if have else {})
    with client.stream("GET", *route, headers=headers) as response:
        have = have if response.status_code == 206 else 0
        size = have + int(response.headers.get("Content-Length", 0))
        with partial.open("ab" if have else "wb") as file:
            for chunk in response.iter_bytes():
                file.write(chunk)
                report(file.tell() / max(size, file.tell(), 1))


def _unpack(packed: Path, plain: Path) -> None:
    try:
        with gzip.open(packed) as source, plain.open("wb") as file:
            shutil.copyfileobj(source, file, 2**20)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        plain.unlink(missing_ok=True)
    packed.unlink()


def _put_in_place(fresh: Path, target: Path) -> None:
    """A file of that name may hold somebody's work, such as a sample submission that they filled in."""
    if target.exists() and checksum(target) != checksum(fresh):
        spare = (target.with_name(f"{target.name}.old{number or ''}") for number in count())
        kept = target.rename(next(name for name in spare if not name.exists()))
        remark("note", [f"{target} differed from the server's, and is kept as {kept.name}"])
    fresh.replace(target)
