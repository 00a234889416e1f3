"""Restoring into an empty server.

The empty tables are first taken back to the migrations that the backup had. The rows are loaded there, and
later migrations then run on them as they would have on the old server.
"""

import shutil
import zlib
from datetime import datetime
from pathlib import Path, PurePosixPath
from zipfile import BadZipFile, ZipFile

from django.apps import apps
from django.apps.registry import Apps
from django.core.exceptions import ValidationError
from django.db import DataError, IntegrityError, connection, transaction
from django.db.migrations.executor import MigrationExecutor

from competition import storage
from competition.backups import tables
from competition.backups.contents import FILES, Contents, table_member
from competition.runtime import bootstrap
from competition.services.guards.errors import Refusal, WrongState
from competition.services.results import statements
from competition.storage.disk import CHUNK
from scoring.data.progress import Progress, silent

_DAMAGE = (BadZipFile, zlib.error, EOFError, KeyError, ValueError, ValidationError, DataError, IntegrityError)


def restore(path: Path, progress: Progress = silent) -> Contents:
    """Restore the files, and then all rows in one transaction, so that a restore that fails can be run again."""
    try:
        with ZipFile(path) as archive, bootstrap.schema_lock():
            contents = Contents.read(archive)
            wanted = _known_migrations(contents)
            if any(model._base_manager.exists() for model in tables.backed_up(apps).values()):
                raise WrongState(
                    "This server already has accounts or competitions. Restore into a new HOLDOUT_DATA_DIR, "
                    "or a new database."
                )
            _store_files(archive, contents, progress)
            progress("Loading the database", 0)
            models = tables.backed_up(_go_back_to(wanted))
            with transaction.atomic():
                for label, table in contents.tables.items():
                    with archive.open(table_member(label)) as lines:
                        tables.load(models[label], table, lines)
    except _DAMAGE as error:
        raise Refusal(
            f"{path} is damaged or is not a Holdout backup ({error}). Nothing was restored."
        ) from None
    finally:
        bootstrap.migrate()
    statements.sign_restore(datetime.fromisoformat(contents.created_at))
    return contents


def _known_migrations(contents: Contents) -> set[tuple[str, str]]:
    wanted = set(contents.migrations)
    if unknown := wanted - set(MigrationExecutor(connection).loader.disk_migrations):
        raise Refusal(
            f"A newer Holdout made this backup (migration {'.'.join(max(unknown))}). Upgrade Holdout."
        )
    return wanted


def _go_back_to(wanted: set[tuple[str, str]]) -> Apps:
    """Unapply every other migration, and return the models as they then are."""
    executor = MigrationExecutor(connection)
    graph = executor.loader.graph
    order = [migration for migration, _ in executor.migration_plan(graph.leaf_nodes(), clean_start=True)]
    if later := [(each, True) for each in reversed(order) if (each.app_label, each.name) not in wanted]:
        executor.migrate(None, plan=later)
    return executor.loader.project_state([node for node in sorted(wanted) if node in graph.nodes]).apps


def _store_files(archive: ZipFile, contents: Contents, progress: Progress) -> None:
    names = [name.removeprefix(FILES) for name in archive.namelist() if name.startswith(FILES)]
    if len(names) != contents.files:
        raise ValueError(f"it should hold {contents.files} files")
    if any(name.startswith("/") or ".." in PurePosixPath(name).parts for name in names):
        raise ValueError("a file's name leads outside the storage")
    storage.prepare()
    with storage.scratch() as scratch:
        for done, name in enumerate(names):
            progress("Restoring files", done / len(names))
            # The zip's checksum is compared as the member's end is read.
            with archive.open(FILES + name) as member, (scratch / "file").open("wb") as copy:
                shutil.copyfileobj(member, copy, CHUNK)
            storage.store(name, scratch / "file")
