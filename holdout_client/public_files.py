"""A competition's public files on this machine: fetched compressed, resumed, and checked against the manifest."""

import gzip
import hashlib
import json
import re
import shutil
import zlib
from collections.abc import Iterable
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from holdout_client.api_client import Client, Report
from holdout_client.errors import ClientError, NotFoundError
from holdout_client.output import remark
from holdout_client.progress_bars import Progress

MANIFEST = "manifest.json"
ADDED = "added"
NEWEST_MANIFEST_VERSION = 2


def checksum(path: Path) -> str | None:
    """Return a file's SHA-256, or None if there is no such file."""
    if not path.is_file():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def manifest_checksums(folder: Path) -> dict[str, str]:
    """Return what a folder's manifest gives as each file's SHA-256."""
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        if manifest["format_version"] > NEWEST_MANIFEST_VERSION:
            raise ClientError(f"{MANIFEST} has format version {manifest['format_version']}. Upgrade Holdout")
        return dict(manifest["checksums"])
    except (ValueError, LookupError, TypeError, RecursionError):
        raise ClientError(f"the server's {MANIFEST} is damaged. Tell the organiser") from None


def checked_copy(folder: Path, names: Iterable[str]) -> Path | None:
    """Return the first of some files that a folder holds unchanged, by its own manifest."""
    if not (folder / MANIFEST).is_file():
        return None
    known = manifest_checksums(folder)
    kept = (
        name
        for name in names
        if name == MANIFEST or (name in known and checksum(folder / name) == known[name])
    )
    return next((folder / name for name in kept), None)


def list_files(client: Client, slug: str) -> dict[str, dict[str, Any]]:
    """Return what the server says of each public file, by name."""
    return {file["name"]: file for file in client.ask("GET", "competitions", slug, "files")}


def download_files(
    client: Client, slug: str, folder: Path, wanted: list[str], progress: Progress
) -> dict[str, bool]:
    """Bring the wanted files, or else all, up to date, and return whether each had to be fetched."""
    return fetch_listed(client, slug, list_files(client, slug), folder, wanted, progress)


def fetch_listed(
    client: Client,
    slug: str,
    listed: dict[str, dict[str, Any]],
    folder: Path,
    wanted: list[str],
    progress: Progress,
) -> dict[str, bool]:
    """Do what `download_files` does, for a caller that has asked for the list already."""
    for name in wanted:
        if name not in listed:
            raise ClientError(f"unknown file {name!r}. Choose from: {', '.join(listed)}")
    folder.mkdir(parents=True, exist_ok=True)
    fetched = {MANIFEST: _fetch(client, slug, listed[MANIFEST], folder, partial(progress, MANIFEST))}
    checksums = manifest_checksums(folder)
    names = [name for name in wanted or checksums if name != MANIFEST]
    for name in names:
        if name not in listed or name not in checksums or not _is_plain(name):
            raise ClientError(f"the server's list of files and its {MANIFEST} disagree on {name!r}")
    done, total = 0, sum(listed[name]["size"] for name in names) or 1

    def report(name: str, share: float) -> None:
        progress(name, (done + share * listed[name]["size"]) / total)

    for name in names:
        file = listed[name] | {"sha256": checksums[name]}
        fetched[name] = _fetch(client, slug, file, folder, partial(report, name))
        done += listed[name]["size"]
    return fetched


def list_added_files(client: Client, slug: str) -> list[dict[str, Any]]:
    try:
        return client.ask("GET", "competitions", slug, "added-files")
    except NotFoundError:  # from a server older than that route
        return []


def download_added_files(
    client: Client, slug: str, folder: Path, progress: Progress, only: str = ""
) -> dict[str, bool]:
    """Bring the files that were added after the opening into `added/`, and return whether each had to be fetched."""
    fetched = {}
    for file in list_added_files(client, slug):
        if only not in ("", file["name"]):
            continue
        if not _is_plain(name := file["name"]):
            raise ClientError(f"the server lists a file under the name {name!r}, which cannot be saved")
        (folder / ADDED).mkdir(exist_ok=True)
        report = partial(progress, name)
        fetched[f"{ADDED}/{name}"] = _fetch(client, slug, file, folder / ADDED, report, route="added-files")
    return fetched


def _is_plain(name: str) -> bool:
    return bool(re.fullmatch(r"\w[\w.-]*", name))


def download_bundle(client: Client, slug: str, target: Path, progress: Progress) -> None:
    """Fetch the results bundle. It has no checksum here: `holdout verify` checks all that it holds."""
    target.parent.mkdir(parents=True, exist_ok=True)
    part = target.with_name(f".{target.name}.part")
    part.unlink(missing_ok=True)
    client.download(("competitions", slug, "bundle"), part, partial(progress, target.name))
    _put_in_place(part, target)


def _fetch(
    client: Client, slug: str, file: dict[str, Any], folder: Path, report: Report, route: str = "files"
) -> bool:
    target = folder / file["name"]
    if checksum(target) == file["sha256"]:
        return False
    plain = folder / f".{target.name}.part"
    name, size, part = target.name, file["size"], plain
    if file["compressed_name"]:
        name, size, part = file["compressed_name"], file["compressed_size"], plain.with_suffix(".gz.part")
    # The second round starts afresh, in case what an earlier run left was the fault.
    for _ in range(2):
        if not part.exists() or part.stat().st_size < size:
            client.download(("competitions", slug, route, name), part, report)
        if part != plain:
            _unpack(part, plain)
        if checksum(plain) == file["sha256"]:
            _put_in_place(plain, target)
            return True
        plain.unlink(missing_ok=True)
    raise ClientError(
        f"{target.name} arrived twice with the wrong checksum, so it was not kept. Tell the organiser"
    )


def _unpack(packed: Path, plain: Path) -> None:
    try:
        with gzip.open(packed) as source, plain.open("wb") as file:
            shutil.copyfileobj(source, file, 2**20)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        plain.unlink(missing_ok=True)
    packed.unlink()


def _put_in_place(fresh: Path, target: Path) -> None:
    """Rename `fresh` to `target`, keeping a different file of that name: it may be a sample that was filled in."""
    if target.exists() and checksum(target) != checksum(fresh):
        spare = (target.with_name(f"{target.name}.old{number or ''}") for number in count())
        kept = target.rename(next(name for name in spare if not name.exists()))
        remark("note", [f"{target} differed from the server's, and is kept as {kept.name}"])
    fresh.replace(target)
