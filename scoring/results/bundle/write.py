"""Writing a bundle, one stream at a time, so that its size does not show in memory."""

import hashlib
import json
import zipfile
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from pathlib import Path

from scoring.data.errors import InputError
from scoring.data.progress import Progress, silent
from scoring.folder.split_folder import SplitFolder
from scoring.results.bundle.archive import (
    ALWAYS_HELD,
    CHAIN,
    HEAD,
    MILESTONE_FINALS,
    MILESTONES,
    JsonObject,
)
from scoring.results.commitment import Rules, committed_files, compute_commitment
from scoring.results.ranking import published_score

Locate = Callable[[str], Path]  # finds a file of the split, such as "secret/test.csv"
Uploads = Mapping[int, Callable[[], Path]]  # finds a submission's upload, by its number

_JSON = json.JSONEncoder(indent=1, ensure_ascii=False, allow_nan=False, default=datetime.isoformat)
_SMALL_FILE = 16 * 2**20
_SUFFIXES = {
    b"\x1f\x8b": ".gz",
    b"PK\x03\x04": ".zip",
    b"BZh": ".bz2",
    b"\xfd7zXZ": ".xz",
    b"PAR1": ".parquet",
}


def write_bundle(
    out: Path,
    *,
    locate: Locate,
    checksums: Mapping[str, str],
    salt: str,
    rules: Rules,
    competition: JsonObject,
    teams: list[JsonObject],
    receipts: list[JsonObject],
    finals: Uploads,
    board: list[JsonObject],
    events: list[JsonObject],
    milestones: Sequence[JsonObject] = (),
    chain: Sequence[JsonObject] = (),
    progress: Progress = silent,
) -> None:
    """Write the zip that docs/bundle.md describes. A failure leaves part of it, so write to scratch space."""
    committed = committed_files(checksums)
    documents: dict[str, object] = {
        HEAD: {
            "format_version": rules.version,
            "commitment": compute_commitment(salt, committed, rules),
            "salt": salt,
            "rules": rules.to_json(),
            "checksums": committed,
            "competition": competition,
        },
        "teams.json": teams,
        "receipts.json": [_rounded(receipt, "quiz_score", "test_score") for receipt in receipts],
        "board.json": [_rounded(row, "score") for row in board],
        "events.json": events,
    }
    if chain:
        documents[CHAIN] = chain
    if milestones:
        documents[MILESTONES] = milestones
    earlier = {
        final["submission"] for each in milestones for team in each["teams"] for final in team["finals"]
    }
    earlier -= {receipt["submission"] for receipt in receipts if receipt["final"]}
    progress("Choosing files", 0.0)
    names = _files_to_hold(locate, committed, rules.metric, finals)
    uploaded = {receipt["submission"]: receipt["sha256"] for receipt in receipts}
    steps = len(names) + len(finals)
    # Level 1 packs several times faster than the default, and columns of digits barely come out larger.
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, document in documents.items():
            archive.writestr(name, _JSON.encode(document) + "\n")
        for step, name in enumerate(names):
            progress("Packing the split", step / steps)
            _copy(archive, name, locate(name), committed[name])
        for step, submission in enumerate(sorted(finals), len(names)):
            progress("Packing final submissions", step / steps)
            path = finals[submission]()
            folder = MILESTONE_FINALS if submission in earlier else "finals"
            _copy(archive, f"{folder}/{submission}{_suffix(path)}", path, uploaded[submission])
    progress("Packing final submissions", 1.0)


def _files_to_hold(locate: Locate, committed: Mapping[str, str], metric: str, finals: Uploads) -> list[str]:
    """Name the answers, the small public files, and the large ones that scoring a final turns out to open."""
    held = {name for name in committed if name in ALWAYS_HELD or locate(name).stat().st_size <= _SMALL_FILE}

    def hold(name: str) -> Path:
        held.add(name)
        return locate(name)

    if finals and len(held) < len(committed):
        folder = SplitFolder(hold)
        folder.score(folder.read_submission(finals[min(finals)](), accepted=True), "quiz", [metric])
    return sorted(held)


def _copy(archive: zipfile.ZipFile, name: str, path: Path, sha256: str) -> None:
    digest = hashlib.sha256()
    large = path.stat().st_size > 2**30
    with path.open("rb") as source, archive.open(name, "w", force_zip64=large) as member:
        while block := source.read(2**20):
            digest.update(block)
            member.write(block)
    if digest.hexdigest() != sha256:
        raise InputError(
            f"the stored {name} no longer has its recorded SHA-256, so the bundle could not be verified. "
            "Restore the file from a backup."
        )


def _suffix(path: Path) -> str:
    with path.open("rb") as file:
        start = file.read(8)
    return next((suffix for magic, suffix in _SUFFIXES.items() if start.startswith(magic)), ".csv")


def _rounded(record: JsonObject, *scores: str) -> JsonObject:
    return record | {field: published_score(record.get(field)) for field in scores}
