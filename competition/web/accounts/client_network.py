"""Which network a request comes from, for the rate limits."""

import ipaddress
from functools import wraps
from typing import Any

from allauth.account.adapter import get_adapter
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import render

from competition.http import View
from competition.services.accounts import rate_limits
from competition.services.guards.errors import OverLimit


def network_of(request: HttpRequest) -> str:
    """Return the client's IPv4 address, or its IPv6 /64, since one machine can use all of that."""
    address = ipaddress.ip_address(get_adapter().get_client_ip(request))
    if isinstance(address, ipaddress.IPv4Address):
        return str(address)
    return str(address.ipv4_mapped or ipaddress.IPv6Network((int(address), 64), strict=False))


def limited_by_network(limit: rate_limits.Limit, view: View) -> View:
    """Count each POST to the view against the limit."""

    @wraps(view)
    def counting(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
        if request.method == "POST":
            try:
                rate_limits.count_attempt({limit: network_of(request)})
            except OverLimit:
                return render(request, "429.html", status=429)
        return view(request, **arguments)

    return counting
