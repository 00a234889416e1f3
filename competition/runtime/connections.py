"""A small pool of database connections, which also limits how many requests work at once.

A slow client ties up a thread, so a web process has hundreds. If they all ran at once they would use up
PostgreSQL's connections, and the holder of SQLite's write lock would wait behind all the others for the
interpreter. So a request borrows one of a few database connections, and gives it back while it waits for
its client.
"""

import io
import queue
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any
from wsgiref.types import InputStream, StartResponse, WSGIApplication, WSGIEnvironment

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.backends.base.base import BaseDatabaseWrapper

from competition.runtime.senders import stop_listening

POOL_SIZE = 6
# SQLite has no network to wait for, and each further thread keeps the interpreter from the one that holds its lock.
_POOL_SIZE_OF_SQLITE = 3
# A body up to this size is read before a connection is borrowed. A larger one waits for its view to ask.
_SMALL_BODY = 64 * 1024

_request = threading.local()


class ConnectionPool:
    """Lends connections in order of arrival. A plain queue lets newcomers pass those who wait, for minutes."""

    def __init__(self, size: int) -> None:
        self._idle = [_persistent_connection() for _ in range(size)]
        self._waiting: deque[queue.SimpleQueue[BaseDatabaseWrapper]] = deque()
        self._lock = threading.Lock()

    def get(self) -> BaseDatabaseWrapper:
        with self._lock:
            if self._idle:
                return self._idle.pop()
            self._waiting.append(waiter := queue.SimpleQueue[BaseDatabaseWrapper]())
        return waiter.get()

    def put(self, connection: BaseDatabaseWrapper) -> None:
        with self._lock:
            if self._waiting:
                self._waiting.popleft().put(connection)
            else:
                self._idle.append(connection)


class _Loan:
    """One request's connection, which it may give back and borrow again."""

    def __init__(self, pool: ConnectionPool) -> None:
        self._pool = pool
        self._held: BaseDatabaseWrapper | None = None

    def acquire(self) -> None:
        if self._held is None:
            self._held = connections[DEFAULT_DB_ALIAS] = self._pool.get()
            # Also asks for a health check before the next query, which notices a restart of the database.
            self._held.close_if_unusable_or_obsolete()

    def release(self) -> None:
        if self._held is not None and not self._held.in_atomic_block:
            del connections[DEFAULT_DB_ALIAS]
            self._pool.put(self._held)
            self._held = None


@contextmanager
def release_connection() -> Iterator[None]:
    """Give the request's connection back while waiting for another server. Outside a request this does nothing."""
    loan: _Loan | None = getattr(_request, "loan", None)
    if loan:
        loan.release()
    try:
        yield
    finally:
        if loan:
            loan.acquire()


class _Body(io.RawIOBase):
    """A large body. The request holds no connection from the first read to the last."""

    def __init__(self, environ: WSGIEnvironment, length: int, loan: _Loan) -> None:
        self._stream: InputStream = environ["wsgi.input"]
        self._environ, self._left, self._loan = environ, length, loan

    def read(self, size: int = -1) -> bytes:
        self._loan.release()
        data = b""
        size = self._left if size < 0 else size
        try:
            data = self._stream.read(size)
        except OSError:
            stop_listening(self._environ)  # or each later read would wait as long again
            raise
        finally:
            self._left -= len(data)
            if not data or self._left <= 0:
                self._loan.acquire()
        return data


def _persistent_connection() -> BaseDatabaseWrapper:
    connection: Any = connections.create_connection(DEFAULT_DB_ALIAS)
    connection.settings_dict = connection.settings_dict | {"CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}
    connection.inc_thread_sharing()
    return connection


class PooledApplication:
    """WSGI middleware that lends each request a connection. A download, which is sent later, holds none."""

    def __init__(self, application: WSGIApplication, *, size: int | None = None) -> None:
        self._application = application
        is_embedded = connections[DEFAULT_DB_ALIAS].vendor == "sqlite"
        self._pool = ConnectionPool(size or (_POOL_SIZE_OF_SQLITE if is_embedded else POOL_SIZE))

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        loan = _Loan(self._pool)
        announced = environ.get("CONTENT_LENGTH") or ""
        length = int(announced) if announced.isdecimal() else 0
        if length > _SMALL_BODY:
            environ["wsgi.input"] = _Body(environ, length, loan)
        elif length:
            environ["wsgi.input"] = io.BytesIO(environ["wsgi.input"].read(length))
        try:
            _request.loan = loan
            loan.acquire()
            return self._application(environ, start_response)
        finally:
            _request.loan = None
            loan.release()
