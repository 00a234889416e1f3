"""The web server: gunicorn with threads, on a socket that the supervisor holds."""

import gc
import logging
import socket
import sys
from collections.abc import Iterable
from contextlib import suppress
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from gunicorn import glogging, util
from gunicorn.app.base import BaseApplication
from gunicorn.workers.gthread import ThreadWorker

from competition.runtime import logs, senders
from competition.server import lifeline

log = logging.getLogger(__name__)


class Log(glogging.Logger):
    """Sends gunicorn's messages to the one log. There is no access log: some paths are secrets."""

    def setup(self, cfg: object) -> None:
        self.loglevel = logging.WARNING
        self.error_log.propagate = True

    def exception(self, msg: str, *args: object, **kwargs: object) -> None:
        if isinstance(sys.exception(), BlockingIOError):
            log.info("dropped a client or proxy that had stopped sending or reading")
        else:
            super().exception(msg, *args, **kwargs)


class Worker(ThreadWorker):
    def handle(self, conn: Any) -> object:
        """Close a finished connection here. gunicorn would wait up to two seconds in the thread that accepts."""
        keep_alive = super().handle(conn)
        if not keep_alive:
            with suppress(OSError):
                util.close_graceful(conn.sock.dup())
                conn.sock.shutdown(socket.SHUT_RD)
        return keep_alive


def _without_head_bodies(application: WSGIApplication) -> WSGIApplication:
    """Leave the body of an answer to HEAD unread. gunicorn would read a whole download, drop it, and warn."""

    def answer(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        body = application(environ, start_response)
        if environ["REQUEST_METHOD"] != "HEAD":
            return body
        if hasattr(body, "close"):
            body.close()
        return []

    return answer


class _Server(BaseApplication):
    def __init__(self, **options: object) -> None:
        self.options = options
        super().__init__()

    def load_config(self) -> None:
        for name, value in self.options.items():
            self.cfg.set(name, value)

    def load(self) -> WSGIApplication:
        # After the fork: Polars' threads and database connections do not survive one.
        from django.urls import get_resolver

        from competition.wsgi import application

        get_resolver().url_patterns  # noqa: B018 (imports the views, which the first visitor would wait for)
        gc.freeze()  # so that no collection walks what has been imported
        return _without_head_bodies(senders.limited(application))


def run(descriptor: int, processes: int) -> None:
    """Serve the site on an inherited socket."""
    logs.configure()
    _Server(
        bind=f"fd://{descriptor}",
        workers=processes,
        worker_class=Worker,
        # Started only when needed, and mostly waiting for clients; see competition.runtime.connections.
        threads=500,
        worker_connections=2000,
        # Longer than a proxy keeps an idle connection, so that the two never race to close it.
        keepalive=75,
        timeout=120,
        logger_class=Log,
        control_socket_disable=True,
        # In the workers, so that the process that forks them has no threads.
        post_fork=lambda arbiter, worker: lifeline.end_with_supervisor(),
    ).run()
