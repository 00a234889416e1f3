"""Makes chosen files fatal to a worker. Python imports this at start-up when its folder is on PYTHONPATH.

See harness.drill.traps. Holdout itself has no such hook.
"""

import hashlib
import json
import os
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
        how, always = json.loads(trap.read_text())
        if not always:
            trap.unlink()
        os.kill(os.getpid(), how)


if sys.orig_argv[-1] in ("scores", "jobs"):
    sys.addaudithook(_on_open)
