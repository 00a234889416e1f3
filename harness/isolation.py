"""Space of its own for each server, on the PostgreSQL, Redis and S3 that the environment names.

The drivers are imported only when they are needed, since most runs name none of the three.
"""

import os
import secrets
import tempfile
from collections.abc import Container, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

import filelock

# With these, a server uses SQLite, the file queue and its own disk, whatever the environment names.
EMBEDDED = {"DATABASE_URL": "", "REDIS_URL": "", "HOLDOUT_S3_URL": ""}


def _with_path(url: str, path: str) -> str:
    return urlsplit(url)._replace(path=path).geturl()


def run_on_postgres(url: str, *statements: str) -> None:
    import psycopg

    with psycopg.connect(url, autocommit=True) as connection:
        for statement in statements:
            connection.execute(statement)


@contextmanager
def _fresh_database(url: str) -> Iterator[str]:
    name = f"holdout_{secrets.token_hex(6)}"
    run_on_postgres(url, f"CREATE DATABASE {name}")
    try:
        yield _with_path(url, f"/{name}")
    finally:
        run_on_postgres(url, f"DROP DATABASE {name} WITH (FORCE)")


@contextmanager
def _fresh_redis(url: str) -> Iterator[str]:
    """Reserve one of the numbered databases from 1 up. It takes a lock file, since a test may flush Redis."""
    import redis

    for number in range(1, 16):
        path = Path(tempfile.gettempdir()) / f"holdout-redis-{urlsplit(url).port}-{number}.lock"
        with suppress(filelock.Timeout), filelock.FileLock(path, blocking=False):
            own = _with_path(url, f"/{number}")
            with redis.Redis.from_url(own) as connection:
                connection.delete("scores", "jobs", "mail")
            yield own
            return
    raise RuntimeError("all of Redis's databases are in use by other tests")


@contextmanager
def _fresh_prefix(url: str) -> Iterator[str]:
    yield _with_path(url, f"{urlsplit(url).path.rstrip('/')}/{secrets.token_hex(6)}")


@contextmanager
def fresh_environment(skip: Container[str] = ()) -> Iterator[dict[str, str]]:
    """Yield the variables that give a server its own space on each service that the environment names."""
    makers = {"DATABASE_URL": _fresh_database, "REDIS_URL": _fresh_redis, "HOLDOUT_S3_URL": _fresh_prefix}
    with ExitStack() as stack:
        yield {
            name: stack.enter_context(make(os.environ[name]))
            for name, make in makers.items()
            if os.environ.get(name) and name not in skip
        }
