"""Tables as JSON lines, one array a row. Django's dumpdata would cut times to milliseconds."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import IO, Any

from django.apps.registry import Apps
from django.db import connection
from django.db.models import AutoField, Model

from competition.backups.contents import Table

# Migrating makes the first two afresh. A session is of no use without the secret key, which stays behind.
# Unsent mail holds reset links, and would be stale after a restore, as would the rate limits' counts.
_LEFT_OUT = {
    "contenttypes.contenttype",
    "auth.permission",
    "sessions.session",
    "competition.outgoingmail",
    "competition.attempt",
    "competition.sentform",
}
_BATCH = 2000


def backed_up(apps: Apps) -> dict[str, type[Model]]:
    """Return the models that a backup holds, by label."""

    def touched(model: type[Model]) -> set[str]:
        related = (field.related_model for field in model._meta.local_fields)
        return {each._meta.label_lower for each in (model, *related) if isinstance(each, type)}

    return {
        model._meta.label_lower: model
        for model in apps.get_models(include_auto_created=True)
        if model._meta.managed and not model._meta.proxy and not touched(model) & _LEFT_OUT
    }


@contextmanager
def snapshot() -> Iterator[None]:
    """Read all tables as of one moment, with no writer held up. On SQLite `atomic` would take the write lock."""
    mode = "ISOLATION LEVEL REPEATABLE READ READ ONLY" if connection.vendor == "postgresql" else "DEFERRED"
    with connection.cursor() as cursor:
        cursor.execute(f"BEGIN {mode}")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def dump(model: type[Model], out: IO[bytes]) -> Table:
    fields = [field.attname for field in model._meta.local_fields]
    rows = 0
    for row in model._base_manager.order_by("pk").values_list(*fields).iterator(_BATCH):
        out.write(json.dumps(row, default=str).encode() + b"\n")
        rows += 1
    return Table(fields, rows, _last_id(model))


def load(model: type[Model], table: Table, lines: IO[bytes]) -> None:
    """Load rows by plain INSERTs, so that no default or clock alters a value. The commit checks foreign keys."""
    known: dict[str, Any] = {field.attname: field for field in model._meta.local_fields}
    fields = [known[name] for name in table.fields]
    quote = connection.ops.quote_name
    columns, places = ", ".join(quote(field.column) for field in fields), ", ".join(["%s"] * len(fields))
    insert = f"INSERT INTO {quote(model._meta.db_table)} ({columns}) VALUES ({places})"

    def prepared(line: bytes) -> list[Any]:
        pairs = zip(fields, json.loads(line), strict=True)
        return [field.get_db_prep_save(field.to_python(value), connection) for field, value in pairs]

    with connection.cursor() as cursor:
        while batch := [prepared(line) for line in islice(lines, _BATCH)]:
            cursor.executemany(insert, batch)
    if model._base_manager.count() != table.rows:
        raise ValueError(f"{model._meta.label_lower} should have {table.rows} rows")
    if table.last_id:
        _set_last_id(model, table.last_id)


def _sequence(model: type[Model]) -> list[str]:
    """Return the arguments of pg_get_serial_sequence."""
    return [connection.ops.quote_name(model._meta.db_table), str(model._meta.pk.column)]


def _last_id(model: type[Model]) -> int | None:
    if not isinstance(model._meta.pk, AutoField):
        return None
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute("SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, %s))", _sequence(model))
        else:
            cursor.execute("SELECT max(seq) FROM sqlite_sequence WHERE name = %s", [model._meta.db_table])
        return cursor.fetchone()[0]


def _set_last_id(model: type[Model], last: int) -> None:
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute("SELECT setval(pg_get_serial_sequence(%s, %s), %s)", [*_sequence(model), last])
        else:
            cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [model._meta.db_table])
            cursor.execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", [model._meta.db_table, last])
