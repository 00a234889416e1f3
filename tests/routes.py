"""Every route of the site, read from the URL configuration so that none can be forgotten."""

import itertools
from contextlib import contextmanager
from dataclasses import dataclass

from django.db import transaction
from django.urls import URLResolver, get_resolver, reverse


@dataclass(frozen=True)
class Route:
    name: str
    parameters: tuple[str, ...]
    pattern: str

    def addresses(self, values):
        """Yield an address for each combination of values. A parameter without values is a KeyError."""
        for combination in itertools.product(*(values[name] for name in self.parameters)):
            yield reverse(self.name, kwargs=dict(zip(self.parameters, combination, strict=True)))


def routes(patterns=None, namespace="", inherited=(), prefix=""):
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        parameters = (*inherited, *pattern.pattern.regex.groupindex)
        if isinstance(pattern, URLResolver):
            inner = f"{namespace}{pattern.namespace}:" if pattern.namespace else namespace
            yield from routes(pattern.url_patterns, inner, parameters, prefix + str(pattern.pattern))
        else:
            assert pattern.name, f"the route {pattern.pattern} needs a name"
            yield Route(namespace + pattern.name, parameters, prefix + str(pattern.pattern))


@contextmanager
def undone():
    """Try something, and leave the database as it was."""
    with transaction.atomic():
        yield
        transaction.set_rollback(True)
