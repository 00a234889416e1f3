"""Notes on the input, as Python warnings."""

import inspect
import warnings


def warn(message: str) -> None:
    """Warn at the caller's own line, since Python shows a warning only once for each place."""
    level, frame = 1, inspect.currentframe()
    while frame and frame.f_globals.get("__name__", "").startswith("scoring."):
        level, frame = level + 1, frame.f_back
    warnings.warn(message, stacklevel=level)
