"""Reading environment variables. An empty one means the default, and a bad one is refused by name."""

import math
import os
from urllib.parse import urlsplit

from scoring.data.errors import InputError


def text(name: str) -> str:
    # Not django-environ's reader, which takes a secret that begins with $ for another variable's name.
    return os.environ.get(name, "").strip()


def choice(name: str, choices: tuple[str, ...], default: str) -> str:
    value = text(name).lower() or default
    if value not in choices:
        raise InputError(f"{name} must be one of {', '.join(choices)}, not {value!r}")
    return value


def switch(name: str) -> bool:
    is_on = text(name).lower() in ("true", "on", "ok", "y", "yes", "1")
    if not is_on and text(name).lower() not in ("", "false", "off", "n", "no", "0"):
        raise InputError(f"{name} must be true or false, not {text(name)!r}")
    return is_on


def positive(name: str, default: float) -> float:
    try:
        value = float(text(name) or default)
    except ValueError:
        value = 0
    if not 0 < value < math.inf:
        raise InputError(f"{name} must be a number above 0, not {text(name)!r}")
    return value


def url(name: str, schemes: tuple[str, ...], example: str) -> str:
    """Read a URL. The refusal never quotes the value, which may hold a password."""
    try:
        parts = urlsplit(text(name))
        valid = parts.scheme in schemes and parts.port != 0
    except ValueError:
        valid = False
    if text(name) and not valid:
        raise InputError(f"{name} must look like {example}, with special characters percent-encoded")
    return text(name)
