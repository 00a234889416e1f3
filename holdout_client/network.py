"""The proxy and the certificates that the environment gives the participant commands."""

import os
import ssl
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import httpx

from holdout_client.errors import ClientError


def proxy_for(url: str) -> httpx.Proxy | None:
    """Find the proxy for one server, if it has one.

    httpx would read every proxy variable, and raise for one that it dislikes even if this server does not use it.
    """
    server, proxies = urlsplit(url), getproxies()
    kind = server.scheme if server.scheme in proxies else "all"
    if kind not in proxies or proxy_bypass(server.netloc) or proxy_bypass(server.hostname or ""):
        return None
    address = proxies[kind].strip()
    if "://" not in address:
        address = f"http://{address}"
    try:
        return httpx.Proxy(address.replace("socks://", "socks5://", 1))  # GNOME's spelling
    except (ValueError, httpx.InvalidURL):
        # The value is not quoted, since it may hold a password.
        raise ClientError(
            f"{kind.upper()}_PROXY must look like http://HOST:PORT or socks5://HOST:PORT. "
            f"Correct it, or set NO_PROXY={server.hostname}"
        ) from None


def certificates(url: str) -> ssl.SSLContext:
    """Load the certificates to trust: those that SSL_CERT_FILE or SSL_CERT_DIR names, or else the usual ones."""
    if url.lower().startswith("http:"):
        return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # trusts nothing, and takes no time to load
    try:
        return httpx.create_ssl_context()
    except OSError as error:
        named = os.environ.get("SSL_CERT_FILE")
        if not named:
            raise
        raise ClientError(
            f"SSL_CERT_FILE names {named}, which cannot be read as certificates: {error.strerror}"
        ) from None
