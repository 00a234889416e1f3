"""The participant's commands among the proxies and certificates that a machine may have set."""

import socket
from urllib.parse import urlsplit
from wsgiref.simple_server import WSGIRequestHandler

import pytest

from tests.competition.cli.running import holdout


class HttpProxy(WSGIRequestHandler):
    """Takes a request for a whole URL, then answers as the site there would."""

    def get_environ(self):
        return super().get_environ() | {"PATH_INFO": urlsplit(self.path).path}


class SocksProxy(WSGIRequestHandler):
    """Accepts a SOCKS 5 connection to an IPv4 address, then answers as the site there would."""

    def handle(self):
        self.rfile.read(3)
        self.wfile.write(b"\x05\x00")
        target = self.rfile.read(10)
        self.wfile.write(b"\x05\x00" + target[2:])
        super().handle()


class NoProxy(WSGIRequestHandler):
    def handle(self):
        self.request.recv(100)
        self.wfile.write(b"SSH-2.0\r\n")
        self.request.shutdown(socket.SHUT_WR)


@pytest.mark.parametrize(
    ("name", "scheme", "handler"),
    [
        ("ALL_PROXY", "socks5://", SocksProxy),
        ("ALL_PROXY", "socks5h://", SocksProxy),
        ("all_proxy", "socks://", SocksProxy),
        ("HTTP_PROXY", "", HttpProxy),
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
    assert site.asked == ["competitions"]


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
