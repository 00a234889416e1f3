"""The most resident memory that a process has held. This imports little, so as not to add to it."""

import os
import resource
import sys
from pathlib import Path

RUSAGE_UNIT = 1 if sys.platform == "darwin" else 1024  # the bytes in one unit of ru_maxrss


def peak_bytes(pid: int) -> int:
    """Return a process's peak. Off Linux, only the present size of another process is known."""
    if sys.platform == "linux":  # ru_maxrss survives exec here, and would give a larger parent's size
        return int(Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2].split()[0]) * 1024
    if pid == os.getpid():
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * RUSAGE_UNIT
    import psutil

    return psutil.Process(pid).memory_info().rss
