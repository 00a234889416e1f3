"""Moving files over HTTP, for pages and the API alike."""

from collections.abc import Callable

from django.http import HttpResponseBase

View = Callable[..., HttpResponseBase]
