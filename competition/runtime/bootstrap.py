"""Starting Django, and bringing the database up to date before it is used."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import django
from django.conf import settings
from django.core.management import call_command
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from competition.runtime.logs import redact
from scoring.data.errors import InputError

_MIGRATION_LOCK = int.from_bytes(b"holdout")


def start_django() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "competition.settings")
    django.setup()


@contextmanager
def plain_database_errors() -> Iterator[None]:
    """Turn a database that is down into a message, not a traceback."""
    try:
        yield
    except OperationalError as error:
        cause = redact(str(error)).partition("\n")[0]
        advice = (
            " Check DATABASE_URL, and that PostgreSQL is running."
            if connection.vendor == "postgresql"
            else ""
        )
        raise InputError(f"cannot use the database: {cause}.{advice}") from None


@contextmanager
def schema_lock() -> Iterator[None]:
    """Keep others from changing the tables. On PostgreSQL the lock is in the database: machines may share no disk."""
    if connection.vendor != "postgresql":
        with FileLock(settings.DATA_DIR / "migrate.lock"):
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [_MIGRATION_LOCK])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [_MIGRATION_LOCK])


def migrate() -> None:
    """Apply any missing migrations. Safe to call from several processes at once."""
    with plain_database_errors(), schema_lock():
        executor = MigrationExecutor(connection)
        loader = executor.loader
        unknown = set(loader.applied_migrations) - set(loader.disk_migrations)
        if newer := sorted(name for app, name in unknown if app == "competition"):
            raise InputError(
                f"a newer Holdout wrote this database (migration {newer[-1]}). Upgrade to open it."
            )
        if executor.migration_plan(loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, interactive=False)
