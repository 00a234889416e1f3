"""Reading one row by SQL, for what nearly every request asks: the ORM is slower to write it than to run it."""

from functools import cache
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Model

Row = TypeVar("Row", bound=Model)


@cache
def _plan(model: type[Model]) -> tuple[str, list[str], Any, Any]:
    """Have the ORM work out, once, how to select a model's columns and turn them into its fields."""
    compiler = model._base_manager.order_by().query.get_compiler(DEFAULT_DB_ALIAS)
    select, _ = compiler.as_sql()
    columns = [column for column, *_ in compiler.select]
    return select, [column.target.attname for column in columns], compiler, compiler.get_converters(columns)


def _first(sql: str, values: tuple[Any, ...]) -> tuple[Any, ...] | None:
    with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
        cursor.execute(sql, values)
        return cursor.fetchone()


def one(model: type[Row], condition: str, *values: object) -> Row | None:
    """Return the first row that meets a condition, in which each %s stands for a value."""
    select, names, compiler, converters = _plan(model)
    if not (row := _first(f"{select} WHERE {condition}", values)):
        return None
    return model.from_db(DEFAULT_DB_ALIAS, names, next(compiler.apply_converters([row], converters)))


def exists(model: type[Model], condition: str, *values: object) -> bool:
    """Say whether any row meets a condition."""
    return bool(_first(f"SELECT 1 FROM {model._meta.db_table} WHERE {condition} LIMIT 1", values))
