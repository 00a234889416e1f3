"""Which server the client talks to, and with which token."""

import io
import os
import sys
from pathlib import Path

import pytest

from holdout_client import credentials
from tests.competition.cli.running import holdout


@pytest.fixture
def token(ann, monkeypatch):
    """Ann's token, taken out of the environment."""
    token = os.environ["HOLDOUT_TOKEN"]
    monkeypatch.delenv("HOLDOUT_TOKEN")
    return token


def test_a_saved_token_is_private_and_goes_only_to_its_own_server(site, serve, wire, token, monkeypatch):
    holdout("login", f"{site.url}/", "--token", token)
    assert credentials.saved_path().stat().st_mode & 0o777 == 0o600
    other = serve()
    for url in ("", other.url):
        monkeypatch.setenv("HOLDOUT_URL", url)
        holdout("list")
    sent = [
        (request.url.port, request.headers.get("Authorization")) for request in wire.asked("competitions")
    ]
    assert sent == [(site.server_port, f"Bearer {token}"), (other.server_port, None)]


def test_login_takes_the_token_from_the_environment(site, ann):
    assert holdout("login", site.url, "--json").json == {"url": site.url, "username": "ann"}


def test_a_wrong_token_is_not_saved(site):
    assert "does not know this token" in holdout("login", site.url, "--token", "wrong", status=1).err
    assert not Path("home").exists()


def test_a_visitor_is_told_how_to_log_in(site):
    refusal = holdout("join", "rating", status=1).err
    assert "needs a token" in refusal and f"holdout login {site.url}" in refusal


@pytest.mark.parametrize(
    ("text", "encoding", "status", "message"),
    [
        ("{}\r\n", "utf-8-sig", 0, "as ann"),
        ("{}\r\n", "utf-16", 1, "Save it as UTF-8"),
        ("“{}”\n", "utf-8", 1, "Copy it again"),
    ],
)
def test_a_piped_token_is_read_or_explained(site, token, monkeypatch, text, encoding, status, message):
    piped = io.BytesIO(text.format(token).encode(encoding))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(piped, "utf-8"))
    ran = holdout("login", site.url, status=status)
    assert message in ran.out + ran.err


def test_only_logging_in_needs_a_home_folder(site, ann, monkeypatch):
    def homeless():
        raise RuntimeError("Could not determine home directory.")

    monkeypatch.delenv("XDG_CONFIG_HOME")
    monkeypatch.setattr(Path, "home", homeless)
    holdout("list")
    assert "XDG_CONFIG_HOME" in holdout("login", site.url, status=1).err


def test_a_doubled_dot_is_no_address(site):
    assert "not a server's address" in holdout("login", "http://holdout..test", "--token", "t", status=1).err


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("HOLDOUT_URL", "", "holdout login URL"),
        ("HOLDOUT_URL", "localhost:8000", "not a server's address"),
        ("HOLDOUT_URL", "http://holdout.test:port", "not a server's address"),
        ("HOLDOUT_TOKEN", "“token”", "Copy it again"),
    ],
)
def test_a_bad_environment_is_explained(site, monkeypatch, name, value, message):
    monkeypatch.setenv(name, value)
    assert message in holdout("list", status=1).err
