"""Many connections, few requests at work.

A slow client ties up a thread, so a web process has hundreds. If they all ran at once they would use up
PostgreSQL's connections, and the holder of SQLite's write lock would wait behind all the others for the
interpreter. So a request needs a turn, which is one of a few lasting database connections, and it gives
the turn up while it waits for its client.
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

TURNS = 6
# A body up to this size is read before the first turn. A larger one is read only if its view asks for it.
_SMALL_BODY = 64 * 1024

_request = threading.local()


class _Free:
    """First come, first served. A plain queue lets newcomers pass those who wait, some of them for minutes."""

    def __init__(self, turns: Iterable[BaseDatabaseWrapper]) -> None:
        self._idle = list(turns)
        self._waiting: deque[queue.SimpleQueue[BaseDatabaseWrapper]] = deque()
        self._lock = threading.Lock()

    def get(self) -> BaseDatabaseWrapper:
        with self._lock:
            if self._idle:
                return self._idle.pop()
            self._waiting.append(mine := queue.SimpleQueue[BaseDatabaseWrapper]())
        return mine.get()

    def put(self, turn: BaseDatabaseWrapper) -> None:
        with self._lock:
            if self._waiting:
                self._waiting.popleft().put(turn)
            else:
                self._idle.append(turn)


class _Turn:
    def __init__(self, free: _Free) -> None:
        self._free = free
        self._held: BaseDatabaseWrapper | None = None

    def take(self) -> None:
        if self._held is None:
            self._held = connections[DEFAULT_DB_ALIAS] = self._free.get()
            # Also asks for a health check before the next query, which notices a restart of the database.
            self._held.close_if_unusable_or_obsolete()

    def give_up(self) -> None:
        if self._held is not None and not self._held.in_atomic_block:
            del connections[DEFAULT_DB_ALIAS]
            self._free.put(self._held)
            self._held = None


@contextmanager
def standing_aside() -> Iterator[None]:
    """Give up the turn while waiting for another server. Outside a request this does nothing."""
    turn: _Turn | None = getattr(_request, "turn", None)
    if turn:
        turn.give_up()
    try:
        yield
    finally:
        if turn:
            turn.take()


class _Body(io.RawIOBase):
    """Holds no turn from the first read to the last."""

    def __init__(self, stream: InputStream, length: int, turn: _Turn) -> None:
        self._stream, self._left, self._turn = stream, length, turn

    def read(self, size: int = -1) -> bytes:
        self._turn.give_up()
        data = b""
        try:
            data = self._stream.read(self._left if size < 0 else size)
        finally:
            self._left -= len(data)
            if not data or self._left <= 0:
                self._turn.take()
        return data


def _lasting_connection() -> BaseDatabaseWrapper:
    connection: Any = connections.create_connection(DEFAULT_DB_ALIAS)
    connection.settings_dict = connection.settings_dict | {"CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}
    connection.inc_thread_sharing()
    return connection


class TakingTurns:
    """WSGI middleware. The server sends the response after this returns, so a download holds no turn."""

    def __init__(self, application: WSGIApplication, *, turns: int = TURNS) -> None:
        self._application = application
        self._free = _Free(_lasting_connection() for _ in range(turns))

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        turn = _Turn(self._free)
        announced = environ.get("CONTENT_LENGTH") or ""
        length = int(announced) if announced.isdecimal() else 0
        if length > _SMALL_BODY:
            environ["wsgi.input"] = _Body(environ["wsgi.input"], length, turn)
        elif length:
            environ["wsgi.input"] = io.BytesIO(environ["wsgi.input"].read(length))
        try:
            _request.turn = turn
            turn.take()
            return self._application(environ, start_response)
        finally:
            _request.turn = None
            turn.give_up()
