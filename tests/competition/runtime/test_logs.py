import json
import logging
import sys

import pytest
from django.urls import resolve

from competition.runtime.logs import Formatter

SECRET = "s3cr3t" * 8


def line(message, *, exc_info=None, **extra):
    record = logging.makeLogRecord(
        {"name": "site", "levelname": "ERROR", "msg": message, "exc_info": exc_info}
    )
    record.__dict__.update(extra)
    return Formatter(as_json=True).format(record)


def test_a_record_is_one_line_of_json_whatever_it_quotes():
    text = line('team "a"\n{"level": "forged"}')
    assert "\n" not in text
    assert json.loads(text).keys() == {"time", "level", "logger", "pid", "message"}
    assert json.loads(text)["message"] == 'team "a"\n{"level": "forged"}'


@pytest.mark.parametrize(
    "form",
    [
        "GET /setup/{}/",
        "GET /join/{}/",
        "GET /accounts/password/reset/key/1-{}/",
        "GET /accounts/confirm-email/{}/",
        "GET /c/cup/?code={}",
        "GET /accounts/login/?next=%2Fjoin%2F{}%2F",
        "Bearer holdout_{}",
        "Cannot connect to redis://:{}@broker:6379/0",
        "postgres://ann:{}@db/holdout",
    ],
)
def test_secrets_reach_neither_the_message_nor_the_traceback(form):
    try:
        raise ValueError(form.format(SECRET))
    except ValueError:
        logged = json.loads(line(form.format(SECRET), exc_info=sys.exc_info()))
    assert "***" in logged["message"]
    assert "ValueError" in logged["traceback"]
    assert "s3cr3t" not in str(logged)


def test_a_request_is_named_by_its_route(rf):
    request = rf.get(f"/join/{SECRET}/")
    request.resolver_match = resolve(request.path)
    logged = json.loads(line(f"Internal Server Error: {request.path}", request=request))
    assert logged["message"] == f"Internal Server Error: /{request.resolver_match.route}"


def test_a_mistyped_secret_link_is_not_logged(rf):
    assert "s3cr3t" not in line(f"Bad Request: /jion/{SECRET}/", request=rf.get(f"/jion/{SECRET}/"))
