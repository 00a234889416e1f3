"""Changes to a process that Holdout itself has no hook for. Each is switched on by a variable.

Python imports this at start-up when its folder is on PYTHONPATH.
"""

import atexit
import gc
import hashlib
import json
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any


def _spring_trap(event: str, arguments: tuple[Any, ...]) -> None:
    """Signal this process when it opens an upload that `harness.drill.traps` has made fatal."""
    if event != "open" or isinstance(arguments[0], bytes) or "/submissions/" not in str(arguments[0]):
        return
    with suppress(OSError):
        with open(os.fsencode(arguments[0]), "rb") as file:  # noqa: PTH123 (a name in bytes passes this hook)
            trap = Path(os.environ["HARNESS_TRAPS"], hashlib.file_digest(file, "sha256").hexdigest())
        how, always = json.loads(trap.read_text())
        if not always:
            trap.unlink()
        os.kill(os.getpid(), how)


if "HARNESS_TRAPS" in os.environ and sys.orig_argv[-1] in ("scores", "jobs"):
    sys.addaudithook(_spring_trap)

# A short-lived process spends a third of its time in the collector, while it imports and when it ends.
if "HARNESS_COLLECT_RARELY" in os.environ:
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
