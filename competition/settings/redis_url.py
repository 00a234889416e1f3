"""Translates REDIS_URL, as redis-py and hosting services write it, for Celery.

Celery reads few options from a URL, and meets any other with an error at each connection.
"""

import math
from collections.abc import Callable
from urllib.parse import parse_qsl, urlencode, urlsplit

from scoring.data.errors import InputError


def _seconds(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise ValueError
    return float(text)


def _flag(text: str) -> bool:
    return text.lower() not in ("0", "f", "false", "n", "no")


_TRANSPORT_OPTIONS: dict[str, Callable[[str], object]] = {
    "client_name": str,
    "health_check_interval": int,
    "retry_on_timeout": _flag,
    "socket_connect_timeout": _seconds,
    "socket_keepalive": _flag,
    "socket_timeout": _seconds,
}
# Celery reads these from the URL itself, and those that start with ssl_.
_URL_OPTIONS = ("connect_timeout", "credential_provider", "heartbeat")


def for_celery(url: str) -> tuple[str, dict[str, object]]:
    """Split a Redis URL into a broker URL and transport options. No refusal quotes a value."""
    if not url:
        return "", {}
    parts = urlsplit(url)
    kept: dict[str, str] = {}
    options: dict[str, object] = {}
    over_socket = parts.scheme == "redis+socket"
    database = "" if over_socket else parts.path.strip("/")
    for name, value in parse_qsl(parts.query):
        if name in _TRANSPORT_OPTIONS:
            try:
                options[name] = _TRANSPORT_OPTIONS[name](value)
            except ValueError:
                raise InputError(f"{name} in REDIS_URL must be a number of seconds, such as 5") from None
        elif name in ("db", "virtual_host"):
            database = value
        elif name in _URL_OPTIONS or name.startswith("ssl_"):
            kept[name] = value
        else:
            raise InputError(f"REDIS_URL has the option {name!r}, which Holdout does not know. Remove it")
    if database and not database.isdecimal():
        raise InputError("the database in REDIS_URL must be a number, as in redis://HOST:6379/0")
    if parts.scheme == "rediss":
        kept.setdefault("ssl_cert_reqs", "required")  # Celery would accept any certificate
    path = f"/{database or 0}"
    if over_socket:
        path, kept["virtual_host"] = parts.path, database or "0"
    # Celery takes a semicolon, even in a password, for the start of another URL.
    server = parts.netloc.replace(";", "%3B")
    return f"{parts.scheme}://{server}{path}?{urlencode(kept)}".removesuffix("?"), options
