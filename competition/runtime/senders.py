"""How many requests one sender may have under way, since each that stalls holds a thread."""

import json
import socket
import threading
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager, suppress
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

MOST_AT_ONCE = 64  # in each web process, which has 500 threads
TOO_MANY = f"You have {MOST_AT_ONCE} uploads under way. Wait for them to end, and send this one again."

_under_way: Counter[Hashable] = Counter()
_lock = threading.Lock()


@contextmanager
def counted(sender: Hashable) -> Iterator[bool]:
    """Count a request for as long as the block runs, and say whether it is within the sender's limit."""
    with _lock:
        _under_way[sender] += 1
        is_within = _under_way[sender] <= MOST_AT_ONCE
    try:
        yield is_within
    finally:
        with _lock:
            _under_way[sender] -= 1
            if not _under_way[sender]:
                del _under_way[sender]


def stop_listening(environ: WSGIEnvironment) -> None:
    """Have nothing wait for the rest of a request's body. The answer can still be sent."""
    with suppress(KeyError, OSError):
        environ["gunicorn.socket"].shutdown(socket.SHUT_RD)


def limited(application: WSGIApplication) -> WSGIApplication:
    """Count requests with a body by their token or cookies, since a small body is read before its user is known."""

    def answer(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if environ.get("CONTENT_LENGTH") in (None, "", "0"):
            return application(environ, start_response)
        with counted(environ.get("HTTP_AUTHORIZATION") or environ.get("HTTP_COOKIE")) as is_within:
            if is_within:
                return application(environ, start_response)
        stop_listening(environ)
        body = json.dumps({"detail": TOO_MANY}).encode()
        headers = [("Content-Type", "application/json"), ("Content-Length", str(len(body)))]
        start_response("429 Too Many Requests", headers)
        return [body]

    return answer
