"""A server's database, read without Holdout, and a trigger in it that counts every score written."""

import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import Any

import psutil

from harness.processes import paused, wait_for
from harness.servers import Server

_WRITE = "BEGIN INSERT INTO drill_scorings VALUES (NEW.id);"
_WHEN = (
    "CREATE TRIGGER count_scorings AFTER UPDATE OF status ON competition_submission "
    "FOR EACH ROW WHEN (NEW.status = 'scored')"
)


def _connect(server: Server) -> Any:
    if url := server.env.get("DATABASE_URL"):
        import psycopg

        return psycopg.connect(url, autocommit=True)
    return sqlite3.connect(server.data_dir / "holdout.sqlite3", timeout=60, isolation_level=None)


def query(server: Server, sql: str) -> list[Any]:
    with closing(_connect(server)) as connection:
        cursor = connection.execute(sql)
        return cursor.fetchall() if cursor.description else []


@contextmanager
def frozen(server: Server, role: str) -> Iterator[None]:
    """Keep a role's processes stopped for the length of the block, and never with SQLite's write lock in hand."""
    processes = wait_for(lambda: server.processes(role), f"a {role} process")
    with ExitStack() as thaw:
        with closing(_connect(server)) as connection:
            if isinstance(connection, sqlite3.Connection):
                connection.execute("BEGIN IMMEDIATE")
            thaw.enter_context(paused(processes))
            wait_for(
                lambda: all(each.status() == psutil.STATUS_STOPPED for each in processes), "them to stop"
            )
        yield


def count_scorings(server: Server) -> None:
    """Count scores from now on. Unlike a log line, the count commits with the score, whatever is killed when."""
    query(server, "CREATE TABLE drill_scorings (submission bigint)")
    if server.env.get("DATABASE_URL"):
        body = f"$$ {_WRITE} RETURN NULL; END $$"
        query(server, f"CREATE FUNCTION count_scoring() RETURNS trigger LANGUAGE plpgsql AS {body}")
        query(server, f"{_WHEN} EXECUTE FUNCTION count_scoring()")
    else:
        query(server, f"{_WHEN} {_WRITE} END")


def scorings(server: Server) -> Counter[int]:
    """Return how often each submission has been scored."""
    return Counter(submission for (submission,) in query(server, "SELECT submission FROM drill_scorings"))


def pending(server: Server) -> int:
    sql = "SELECT count(*) FROM competition_submission WHERE status IN ('queued', 'scoring')"
    return query(server, sql)[0][0]


def status(server: Server, submission_id: int) -> str:
    return query(server, f"SELECT status FROM competition_submission WHERE id = {submission_id:d}")[0][0]
