"""The site's socket. The supervisor holds it, so that connections wait while the web server restarts."""

import errno
import http.client
import ipaddress
import resource
import socket
import struct
from contextlib import closing, suppress

from scoring.data.errors import InputError

_IDLE_SECONDS = 60
_OPEN_FILES = 10_000


def listen(host: str, port: int) -> socket.socket:
    """Open the socket, or say why the address cannot be used."""
    try:
        families = {found[0] for found in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)}
        family = socket.AF_INET if socket.AF_INET in families else socket.AF_INET6
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except (OSError, UnicodeError) as error:
        causes = {
            errno.EADDRINUSE: f"port {port} is in use. Stop what is using it, or choose another with --port.",
            errno.EACCES: f"port {port} needs more privileges. Choose one above 1023 with --port.",
        }
        unknown = (
            f"cannot listen on {host}: it must be an address of this machine, or 0.0.0.0 for all of them."
        )
        raise InputError(causes.get(getattr(error, "errno", 0), unknown)) from None
    # Accepted sockets inherit these. gunicorn sets none, so a vanished client would keep its thread for ever.
    for option in (socket.SO_RCVTIMEO, socket.SO_SNDTIMEO):
        listener.setsockopt(socket.SOL_SOCKET, option, struct.pack("ll", _IDLE_SECONDS, 0))
    # macOS allows 256 open files unless asked, and an upload takes two.
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = hard if 0 <= hard < _OPEN_FILES else _OPEN_FILES
    if 0 <= soft < wanted:
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
    return listener


def _address(listener: socket.socket) -> ipaddress.IPv4Address | ipaddress.IPv6Address:
    return ipaddress.ip_address(listener.getsockname()[0])


def is_loopback(listener: socket.socket) -> bool:
    return _address(listener).is_loopback


def local_host(listener: socket.socket) -> str:
    """Return the address by which this machine reaches the site, as a URL writes it."""
    address = _address(listener)
    if address.version == 4:
        return "127.0.0.1" if address.is_unspecified else str(address)
    return "[::1]" if address.is_unspecified else f"[{address}]"


def network_url(listener: socket.socket) -> str:
    """Return the likeliest way for other machines to reach the site: by this one's address, or else its name."""
    return f"http://{_network_host(listener)}:{listener.getsockname()[1]}"


def _network_host(listener: socket.socket) -> str:
    if not _address(listener).is_unspecified:
        return local_host(listener)
    name = socket.gethostname()
    with suppress(OSError, UnicodeError):
        for address in socket.gethostbyname_ex(name)[2]:
            if not ipaddress.ip_address(address).is_loopback:
                return address
    return name


def is_answering(listener: socket.socket) -> bool:
    site = http.client.HTTPConnection(f"{local_host(listener)}:{listener.getsockname()[1]}", timeout=0.5)
    with closing(site), suppress(OSError, http.client.HTTPException):
        site.request("GET", "/healthz", headers={"Host": "localhost"})
        site.getresponse().read()
        return True
    return False
