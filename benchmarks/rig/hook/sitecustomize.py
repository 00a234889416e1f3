"""Python imports this at start-up when its folder is on PYTHONPATH. It makes chosen files fatal to a worker.

See benchmarks.rig.traps. Holdout itself has no such hook.
"""

import hashlib
import os
import signal
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any


def _on_open(event: str, arguments: tuple[Any, ...]) -> None:
    if event != "open" or isinstance(arguments[0], bytes) or "/submissions/" not in str(arguments[0]):
        return
    with suppress(OSError):
        with open(os.fsencode(arguments[0]), "rb") as file:  # noqa: PTH123 (a name in bytes passes this hook)
            trap = Path(os.environ["DRILL_TRAPS"], hashlib.file_digest(file, "sha256").hexdigest())
        name, times = trap.read_text().split()
        if times == "once":
            trap.unlink()
        os.kill(os.getpid(), signal.Signals[name])


if sys.orig_argv[-1] in ("scores", "jobs"):
    sys.addaudithook(_on_open)
