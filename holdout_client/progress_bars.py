"""Progress on standard error."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

Progress = Callable[[str, float], None]  # takes the stage's name, and the share of the whole that is done
_SECONDS_BEFORE_A_BAR = 0.5
_SECONDS_BETWEEN_LINES = 5
_BAR = "{desc} {bar} {percentage:3.0f}% {elapsed}"


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Yield a callback that draws a bar in a terminal or a notebook, and elsewhere writes a line now and then."""
    in_notebook = "ipykernel" in sys.modules
    if not sys.stderr.isatty() and not in_notebook:
        yield _line_printer()
        return

    from tqdm import tqdm

    with tqdm(total=1, bar_format=_BAR, delay=_SECONDS_BEFORE_A_BAR, miniters=0, leave=in_notebook) as bar:

        def report(stage: str, share: float) -> None:
            bar.set_description_str(stage, refresh=False)
            bar.n = min(share, 1)
            bar.update(0)

        yield report
        bar.n = 1


def _line_printer() -> Progress:
    last = time.monotonic()

    def report(stage: str, share: float) -> None:
        nonlocal last
        if time.monotonic() - last >= _SECONDS_BETWEEN_LINES:
            last = time.monotonic()
            print(f"{share:4.0%} {stage}", file=sys.stderr, flush=True)

    return report
