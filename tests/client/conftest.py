"""The real API, served by a thread that works in the test's own database transaction."""

import os
import threading
import time
from contextlib import ExitStack, contextmanager
from wsgiref.simple_server import WSGIRequestHandler, make_server

import httpx
import pytest
from django.core import signals
from django.core.handlers.wsgi import WSGIHandler
from django.db import close_old_connections, connections, transaction

from competition.services.accounts import tokens
from scoring.tasks import TASKS
from tests import cast


@contextmanager
def serving(handler=WSGIRequestHandler):
    """Serve the site on a free port. What is queued is scored before anybody can ask about it."""
    site, connection = WSGIHandler(), connections["default"]

    def application(environ, start_response):
        connections["default"] = connection
        server.asked.append(environ["PATH_INFO"].removeprefix("/api/v1/"))
        if server.asked[-1].startswith("submissions/"):
            cast.work()
        return site(environ, start_response)

    quiet = type("Quiet", (handler,), {"log_message": lambda *_: None})
    with make_server("127.0.0.1", 0, application, handler_class=quiet) as server:
        server.asked, server.address = [], f"127.0.0.1:{server.server_port}"
        server.url = f"http://{server.address}"
        connection.inc_thread_sharing()
        threading.Thread(target=server.serve_forever, args=[0.002]).start()
        try:
            yield server
        finally:
            server.shutdown()
            connection.dec_thread_sharing()


@pytest.fixture
def serve(db):
    """A function that starts a server. As under Django's test client, a request leaves the connection open."""
    with ExitStack() as running:
        for signal in (signals.request_started, signals.request_finished):
            signal.disconnect(close_old_connections)
            running.callback(signal.connect, close_old_connections)
        yield lambda *handler: running.enter_context(serving(*handler))


@pytest.fixture
def site(serve, tmp_path, monkeypatch):
    """The server that HOLDOUT_URL names, for a visitor in an empty folder who never has to wait."""
    site = serve()
    for name in list(os.environ):
        if name.lower().endswith("_proxy") or name == "HOLDOUT_TOKEN":
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOLDOUT_URL", site.url)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(time, "sleep", lambda seconds: None)
    monkeypatch.chdir(tmp_path)
    return site


@pytest.fixture(scope="module")
def contests(django_db_setup, django_db_blocker):
    """A competition for each task, named after it. Each test's changes to them are rolled back."""
    with django_db_blocker.unblock(), transaction.atomic():
        yield {task: cast.competition(task, task=task, daily_limit=5) for task in TASKS}
        transaction.set_rollback(True)


@pytest.fixture
def ann(site, monkeypatch):
    """The user whose token is in HOLDOUT_TOKEN."""
    ann = cast.user("ann")
    monkeypatch.setenv("HOLDOUT_TOKEN", tokens.issue(ann, "tests"))
    return ann


@pytest.fixture
def contest(contests, ann):
    """The competition `rating`, which Ann has joined."""
    cast.join(contests["rating"], ann)
    return cast.fresh(contests["rating"])


class Wire:
    """What lies between the client and the server."""

    def __init__(self, send):
        self.send, self.requests, self.faults = send, [], {}

    def spoil(self, name, *faults):
        """Give the next answers of the route that ends in `name` a fault each.

        A fault is an error to raise, an answer to give instead, or a function of the server's real answer.
        """
        self.faults[name] = list(faults)

    def carry(self, transport, request):
        self.requests.append(request)
        faults = self.faults.get(request.url.path.rpartition("/")[2])
        if not faults:
            return self.send(transport, request)
        fault = faults.pop(0)
        if isinstance(fault, Exception):
            raise fault
        if isinstance(fault, httpx.Response):
            return fault
        answer = self.send(transport, request)
        answer.read()
        return fault(answer)

    def asked(self, name):
        return [request for request in self.requests if request.url.path.endswith(f"/{name}")]


@pytest.fixture
def wire(site, monkeypatch):
    wire = Wire(httpx.HTTPTransport.handle_request)
    monkeypatch.setattr(httpx.HTTPTransport, "handle_request", lambda *both: wire.carry(*both))
    return wire
