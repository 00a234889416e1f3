"""The participant commands among proxies, certificates and other things that a machine may have set."""

import io
import os
import socket
import sys
import threading
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from holdout_client import api
from tests.competition.cli.running import holdout


class Site(BaseHTTPRequestHandler):
    """Has no competitions, and knows every token as Ann's. It also answers what an HTTP proxy is asked."""

    def log_message(self, *_):
        pass

    def do_GET(self):
        self.server.asked.append(self.path)
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b'{"username": "ann"}' if self.path.endswith("/me") else b"[]")


class SocksProxy(Site):
    """Accepts a SOCKS 5 connection to an IPv4 address, then answers as the site there would."""

    def handle(self):
        self.rfile.read(3)
        self.wfile.write(b"\x05\x00")
        target = self.rfile.read(10)
        self.wfile.write(b"\x05\x00" + target[2:])
        super().handle()


class NoProxy(Site):
    def handle(self):
        self.request.recv(100)
        self.wfile.write(b"SSH-2.0\r\n")
        self.request.shutdown(socket.SHUT_WR)


@pytest.fixture
def serve():
    def start(handler):
        server = running.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), handler))
        server.asked, server.address = [], f"127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        running.callback(server.shutdown)
        return server

    with ExitStack() as running:
        yield start


@pytest.fixture
def site(serve, monkeypatch, tmp_path):
    site = serve(Site)
    for name in list(os.environ):
        if name.lower().endswith("_proxy") or name == "HOLDOUT_TOKEN":
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOLDOUT_URL", f"http://{site.address}")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    monkeypatch.setattr(api, "_PAUSES", ())
    return site


@pytest.mark.parametrize(
    ("name", "scheme", "handler"),
    [
        ("ALL_PROXY", "socks5://", SocksProxy),
        ("ALL_PROXY", "socks5h://", SocksProxy),
        ("all_proxy", "socks://", SocksProxy),
        ("HTTP_PROXY", "", Site),
    ],
)
def test_the_proxy_is_used(site, serve, monkeypatch, name, scheme, handler):
    proxy = serve(handler)
    monkeypatch.setenv(name, scheme + proxy.address)
    assert "lists no competitions" in holdout("list").out
    assert (len(proxy.asked), site.asked) == (1, [])


@pytest.mark.parametrize(
    "env",
    [
        {"ALL_PROXY": "socks4://{proxy}", "NO_PROXY": "localhost, 127.0.0.1"},
        {"HTTPS_PROXY": "socks4://{proxy}"},
        {"NO_PROXY": "[::1],fd00::/8"},
        {"SSL_CERT_FILE": "absent.pem"},
    ],
)
def test_what_is_set_for_other_servers_does_not_matter(site, serve, monkeypatch, env):
    proxy = serve(NoProxy)
    for name, value in env.items():
        monkeypatch.setenv(name, value.format(proxy=proxy.address))
    holdout("list")
    assert site.asked == ["/api/v1/competitions"]


@pytest.mark.parametrize(
    ("address", "message"),
    [
        ("socks4://ann:hunter2@{proxy}", "ALL_PROXY must look like"),
        ("http://ann:hunter2@127.0.0.1:port", "ALL_PROXY must look like"),
        ("socks5://ann:hunter2@{proxy}", "through the proxy socks5://127.0.0.1"),
    ],
)
def test_a_proxy_that_cannot_be_used_is_named_without_its_password(
    site, serve, monkeypatch, address, message
):
    monkeypatch.setenv("ALL_PROXY", address.format(proxy=serve(NoProxy).address))
    refusal = holdout("list", status=1).err
    assert message in refusal
    assert "hunter2" not in refusal


def test_a_missing_certificate_file_is_named(site, monkeypatch):
    monkeypatch.setenv("HOLDOUT_URL", f"https://{site.address}")
    monkeypatch.setenv("SSL_CERT_FILE", "absent.pem")
    assert "SSL_CERT_FILE names absent.pem" in holdout("list", status=1).err


def test_a_doubled_dot_is_no_address(site):
    assert "not a server's address" in holdout("login", "http://holdout..test", "--token", "t", status=1).err


@pytest.mark.parametrize(
    ("content", "status", "message"),
    [
        ("token\r\n".encode("utf-8-sig"), 0, "Logged in"),
        ("token\r\n".encode("utf-16"), 1, "Save it as UTF-8"),
        ("“token”\n".encode(), 1, "Copy it again"),
    ],
)
def test_a_piped_token_is_read_or_explained(site, monkeypatch, content, status, message):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content), "utf-8"))
    ran = holdout("login", f"http://{site.address}", status=status)
    assert message in ran.out + ran.err


def test_only_logging_in_needs_a_home_folder(site, monkeypatch):
    def homeless():
        raise RuntimeError("Could not determine home directory.")

    monkeypatch.delenv("XDG_CONFIG_HOME")
    monkeypatch.setattr(Path, "home", homeless)
    holdout("list")
    assert "XDG_CONFIG_HOME" in holdout("login", f"http://{site.address}", "--token", "t", status=1).err
