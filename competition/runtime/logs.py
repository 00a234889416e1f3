"""The log: one record a line on standard error, with no secret in it. Needs no Django."""

import json
import logging
import logging.config
import re
import sys
from datetime import UTC, datetime
from typing import Any

from competition.runtime import env

_LEVELS = ("debug", "info", "warning", "error")
# Below a warning, these log every message or request, some with its signature.
_NOISY = ("boto3", "botocore", "celery", "django", "filelock", "gunicorn", "kombu", "s3transfer", "urllib3")
_SECRETS = [
    (re.compile(r"(?<=://)[^/\s]*@"), "***@"),  # credentials in a URL
    (re.compile(r"\bholdout_[\w-]{40,}"), "holdout_***"),  # an API token
    (
        re.compile(r"(/(?:join|enrol|stop-news|set-?up|reset/key|reset|confirm-email)/)(?!<|key/<)[^\s'\"]+"),
        r"\1***",
    ),
    (re.compile(r"(?<=[\w/>*])\?[\w.-]+=[^\s'\"]*"), "?***"),  # a query, such as ?next=/join/…
]


def redact(text: str) -> str:
    """Replace the secrets in a text with asterisks."""
    for pattern, replacement in _SECRETS:
        text = pattern.sub(replacement, text)
    return text


def _message(record: logging.LogRecord) -> str:
    """Return a record's text with the request named by its route, since its path may be a secret link."""
    message = record.getMessage()
    request = getattr(record, "request", None)
    path = getattr(request, "path", "/")
    if path == "/":
        return message
    match = getattr(request, "resolver_match", None)
    route = f"/{match.route}" if match else "(no route)"
    return message.replace(path.encode("unicode_escape").decode(), route).replace(path, route)


class Formatter(logging.Formatter):
    def __init__(self, *, as_json: bool) -> None:
        super().__init__()
        self.as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        at = datetime.fromtimestamp(record.created, UTC)
        level, message = record.levelname.lower(), redact(_message(record))
        traceback = redact(self.formatException(record.exc_info)) if record.exc_info else ""
        if not self.as_json:
            return f"{at.astimezone():%H:%M:%S} {level}: {message}\n{traceback}".rstrip()
        line = {
            "time": at.isoformat(timespec="milliseconds"),
            "level": level,
            "logger": record.name,
            "pid": record.process,
            "message": message,
        }
        if traceback:
            line["traceback"] = traceback
        return json.dumps(line)


def configuration() -> dict[str, Any]:
    """Return the settings for `dictConfig`: text for a person at a terminal, JSON for anything else."""
    usual_form = "text" if sys.stderr.isatty() else "json"
    form = env.choice("HOLDOUT_LOG_FORMAT", ("json", "text"), usual_form)
    loggers: dict[str, Any] = {name: {"level": "WARNING", "handlers": []} for name in _NOISY}
    # A refusal is the answer to the client, and no news to the operator.
    loggers["django.request"] = {"level": "ERROR"}
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "formatters": {"line": {"()": Formatter, "as_json": form == "json"}},
        "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "line"}},
        "root": {
            "level": env.choice("HOLDOUT_LOG_LEVEL", _LEVELS, "warning").upper(),
            "handlers": ["stderr"],
        },
        "loggers": loggers,
    }


def configure() -> None:
    """Set the log up in a process that does not load Django's settings."""
    logging.config.dictConfig(configuration())
