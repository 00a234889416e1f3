"""Files that kill or freeze the worker that opens them, which is always in the middle of its work."""

import hashlib
import json
import signal
from pathlib import Path

from harness import HOOKED_PATH


class Traps:
    """A folder with a file for each trap, which `harness/hook/sitecustomize.py` reads in the workers."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True)
        self._folder = folder

    @property
    def env(self) -> dict[str, str]:
        """Return what a server needs in its environment for the traps to work."""
        return {"HARNESS_TRAPS": str(self._folder), "PYTHONPATH": HOOKED_PATH}

    def set(self, content: bytes, how: signal.Signals = signal.SIGKILL, *, always: bool = False) -> None:
        """Signal the next worker that opens an upload with this content, or every one."""
        self._path(content).write_text(json.dumps([how, always]))

    def is_set(self, content: bytes) -> bool:
        return self._path(content).exists()

    def _path(self, content: bytes) -> Path:
        return self._folder / hashlib.sha256(content).hexdigest()
