"""Keywords: one that takes a name or several, and refusing a misspelt one with the list of those that would work."""

import inspect
from collections.abc import Callable, Sequence
from functools import wraps
from typing import ParamSpec, TypeVar

from scoring.data.errors import require_choice

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")


def known_keywords(function: Callable[_Parameters, _Result]) -> Callable[_Parameters, _Result]:
    """Make an unknown keyword an InputError, as any other bad setting is."""
    known = inspect.signature(function).parameters
    settings = [name for name, parameter in known.items() if parameter.kind is parameter.KEYWORD_ONLY]

    @wraps(function)
    def checked(*arguments: _Parameters.args, **keywords: _Parameters.kwargs) -> _Result:
        for name in keywords.keys() - known.keys():
            require_choice("setting", name, settings)
        return function(*arguments, **keywords)

    return checked


def listed(metrics: str | Sequence[str]) -> list[str]:
    return [metrics] if isinstance(metrics, str) else list(metrics)
