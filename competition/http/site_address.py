"""The address by which people reach the site."""

from django.conf import settings
from django.http import HttpRequest


def site_url(request: HttpRequest) -> str:
    return settings.PUBLIC_URL or request.build_absolute_uri("/").rstrip("/")


def is_local(url: str) -> bool:
    """Say whether an address works only on the computer where it is opened."""
    return url.split("/")[2].startswith(("localhost", "127.", "[::1]", "0.0.0.0"))


def url_for_others(request: HttpRequest) -> str:
    """Return the site's address for a link that is handed on, even by someone who sits at the server."""
    site = site_url(request)
    return settings.NETWORK_URL if settings.NETWORK_URL and is_local(site) else site
