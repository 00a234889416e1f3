"""How long work reports on itself."""

from collections.abc import Callable

Progress = Callable[[str, float], None]
"""Called with the name of the current stage and the share of the whole work that is done, from 0 to 1."""


def silent(stage: str, share: float) -> None:
    """Report to nobody."""


def part(progress: Progress, start: float, end: float) -> Progress:
    """Give a step its own 0-to-1 scale within a stretch of the whole."""
    return lambda stage, share: progress(stage, start + (end - start) * share)
