import io
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connections

from competition.runtime.connections import PooledApplication, release_connection
from harness.processes import wait_for

LARGE = 100_000


def post(stream, length=LARGE):
    return {"CONTENT_LENGTH": str(length), "wsgi.input": stream}


def echo(environ, _):
    body = environ["wsgi.input"]
    return b"".join(iter(lambda: body.read(30_000), b""))


class Stalled(io.BytesIO):
    def __init__(self, content):
        super().__init__(content)
        self.asked, self.go_on = threading.Event(), threading.Event()

    def read(self, size):
        self.asked.set()
        assert self.go_on.wait(30)
        return super().read(size)


def test_many_requests_share_a_few_connections_and_never_the_same_one_at_once():
    in_use, together = set(), threading.Barrier(3, timeout=30)

    def application(*_):
        mine = connections["default"]
        assert mine not in in_use
        in_use.add(mine)
        together.wait()
        in_use.remove(mine)
        return mine

    site = PooledApplication(application, size=3)
    with ThreadPoolExecutor(30) as pool:
        assert len(set(pool.map(lambda _: site({}, None), range(30)))) == 3


def test_a_newcomer_does_not_pass_those_who_wait():
    served = []

    def application(environ, _):
        served.append(environ["name"])
        for place, name in enumerate(environ.get("others", ()), 1):
            pool.submit(site, {"name": name}, None)
            wait_for(lambda place=place: len(site._pool._waiting) == place)

    site = PooledApplication(application, size=1)
    with ThreadPoolExecutor(3) as pool:
        site({"name": "a", "others": "bcd"}, None)
        site({"name": "e"}, None)
    assert served == list("abcde")


@pytest.mark.parametrize("length", [10, LARGE])
def test_a_request_that_waits_for_its_body_holds_no_connection(length):
    site, slow = PooledApplication(echo, size=1), Stalled(b"s" * length)
    with ThreadPoolExecutor(2) as pool:
        waiting = pool.submit(site, post(slow, length), None)
        assert slow.asked.wait(30)
        assert pool.submit(site, post(io.BytesIO(b"quick"), 5), None).result(30) == b"quick"
        slow.go_on.set()
        assert waiting.result() == b"s" * length


def test_a_request_that_waits_for_storage_holds_no_connection():
    both = threading.Barrier(2, timeout=30)

    def application(*_):
        with release_connection():
            both.wait()
        return connections["default"]

    site = PooledApplication(application, size=1)
    with ThreadPoolExecutor(2) as pool:
        assert len(set(pool.map(lambda _: site({}, None), range(2)))) == 1


def test_a_large_body_is_not_read_unless_the_view_asks():
    body = io.BytesIO(b"x" * LARGE)
    with ThreadPoolExecutor(1) as pool:
        pool.submit(PooledApplication(lambda *_: []), post(body), None).result()
    assert body.tell() == 0


def test_a_connection_comes_back_after_a_crash_and_after_a_cut_off_body():
    site = PooledApplication(lambda environ, _: 1 / len(echo(environ, None)), size=1)
    with ThreadPoolExecutor(1) as pool:
        with pytest.raises(ZeroDivisionError):
            pool.submit(site, post(io.BytesIO()), None).result(30)
        assert pool.submit(site, post(io.BytesIO(b"half")), None).result(30) == 0.25
