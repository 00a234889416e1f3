"""Notes on the input, as Python warnings."""

import inspect
import warnings


def warn(*messages: str) -> None:
    """Warn at the caller's own line, since Python shows a warning only once for each place."""
    level, frame = 1, inspect.currentframe()
    while frame and frame.f_globals.get("__name__", "").startswith("scoring."):
        level, frame = level + 1, frame.f_back
    for message in messages:
        warnings.warn(str(message), stacklevel=level)
