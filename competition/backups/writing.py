"""Backing up a running server.

Rows come from one snapshot. A file is stored before any row names it and never changes, so the files can be
copied afterwards. If one of them has been deleted in between, the backup begins again.
"""

import os
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import IO
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from django.apps import apps
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from competition import storage
from competition.backups import tables
from competition.backups.contents import FILES, Contents, table_member
from competition.models import Competition, Draft, FurtherFile, HandIn, Split, Submission
from competition.services.guards import audit
from competition.services.guards.errors import NotFound, Refusal, Unavailable
from competition.services.guards.locking import locked
from competition.storage.disk import flush
from scoring.data.progress import Progress, silent

_ATTEMPTS = 5


@dataclass(frozen=True)
class Written:
    contents: Contents
    # Files that rows name and storage has lost. They must not keep the rest from being saved.
    missing: set[str]


def back_up(path: Path, actor: audit.Actor, progress: Progress = silent) -> Written:
    """Write a backup that only its owner can read. It appears whole, and may replace an earlier one."""
    _check_target(path)
    logged: set[int] = set()
    for _ in range(_ATTEMPTS):
        # This makes the file with mode 0600.
        descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.", suffix=".part")
        try:
            with os.fdopen(descriptor, "wb") as out:
                written = _write(out, actor, logged, progress)
            if written.missing <= _named_files():
                flush(Path(draft))
                Path(draft).replace(path)
                with suppress(PermissionError):  # a drop folder can be written to, and not opened
                    flush(path.parent)
                return written
        finally:
            Path(draft).unlink(missing_ok=True)
    raise Unavailable("Files kept being deleted while they were copied. No backup was written; try again.")


def _check_target(path: Path) -> None:
    if not path.parent.is_dir():
        raise Refusal(f"There is no folder {path.parent}.")
    if not path.exists() or (path.is_file() and not path.stat().st_size):
        return
    if path.is_file():
        with suppress(BadZipFile, Refusal), ZipFile(path) as archive:
            Contents.read(archive)
            return
    raise Refusal(f"{path} exists and is not an earlier backup. Choose another name.")


def _log_export(actor: audit.Actor, logged: set[int]) -> None:
    """Log the backup, once, in each competition whose answers are still secret."""
    for pk in set(Competition.objects.filter(revealed_at=None).values_list("pk", flat=True)) - logged:
        with suppress(NotFound), locked(pk) as competition:
            detail = "The server was backed up, with its answer keys."
            audit.record(competition, actor, "export of secrets", detail)
        logged.add(pk)


def _named_files() -> set[str]:
    """Return the stored names that rows refer to."""
    names = {
        *chain(*Draft.objects.values_list(*Draft.FILES)),
        *FurtherFile.objects.values_list("file", flat=True),
        *HandIn.objects.values_list("file", flat=True),
        *Competition.objects.values_list("bundle", flat=True),
    }
    for row in Submission.objects.only("file", "parsed_in_claim").iterator():
        names.update((row.file, row.predictions_file))
    for split in Split.objects.only("folder", "checksums", "sizes"):
        names.update(f"{split.folder}/{name}" for name in split.checksums)
        names.update(f"{split.folder}/public/{name}" for name in split.sizes)
    return names - {""}


def _write(out: IO[bytes], actor: audit.Actor, logged: set[int], progress: Progress) -> Written:
    _log_export(actor, logged)  # first, so that the backup holds the line too
    with ZipFile(out, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        progress("Copying the database", 0)
        with tables.snapshot():
            made_at = timezone.now().isoformat()
            # At once, since the file of one that proves invalid is dropped.
            queued = Submission.objects.pending().values_list("file", "size")
            copied = _copy_files(archive, dict(queued), silent)
            migrations = sorted(MigrationRecorder(connection).applied_migrations())
            dumped = {}
            for label, model in tables.backed_up(apps).items():
                with archive.open(table_member(label), "w", force_zip64=True) as member:
                    dumped[label] = tables.dump(model, member)
            folders = [competition.folder for competition in Competition.objects.only("storage_key")]
            named = _named_files()
        _log_export(actor, logged)  # a competition made just before the snapshot
        sizes = {name: size for folder in folders for name, size in storage.sizes(folder).items()}
        copied |= _copy_files(archive, {name: sizes[name] for name in sizes.keys() - copied}, progress)
        contents = Contents(made_at, migrations, dumped, len(copied))
        contents.write(archive)
    return Written(contents, named - copied)


def _copy_files(archive: ZipFile, sizes: dict[str, int], progress: Progress) -> set[str]:
    copied, done, total = set(), 0, sum(sizes.values()) or 1
    for name, size in sorted(sizes.items()):
        progress("Copying files", done / total)
        done += size
        chunks = storage.read_range(name, 0, size)
        try:
            first = next(chunks, b"")
        except FileNotFoundError:
            continue
        with archive.open(FILES + name, "w", force_zip64=True) as member:
            member.write(first)
            member.writelines(chunks)
        copied.add(name)
    return copied
