"""Waiting for other processes, signalling them and measuring them."""

import resource
import signal
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

import psutil

_T = TypeVar("_T")
RUSAGE_UNIT = 1 if sys.platform == "darwin" else 1024  # the bytes in one unit of ru_maxrss


def wait_for(
    condition: Callable[[], _T | None],
    what: str = "the condition",
    *,
    timeout: float = 60,
    interval: float = 0.05,
) -> _T:
    """Poll until the condition gives something true, and return that."""
    end = time.monotonic() + timeout
    while not (result := condition()):
        if time.monotonic() > end:
            raise TimeoutError(f"waited {timeout} s for {what}")
        time.sleep(interval)
    return result


def is_running(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def send_signal(processes: Iterable[psutil.Process], how: signal.Signals) -> None:
    """Signal those of the processes that still exist."""
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.send_signal(how)


@contextmanager
def paused(processes: list[psutil.Process]) -> Iterator[None]:
    """Keep processes stopped for the length of the block."""
    send_signal(processes, signal.SIGSTOP)
    try:
        yield
    finally:
        send_signal(processes, signal.SIGCONT)


def peak_bytes(process: psutil.Process) -> int:
    """Return the most resident memory that a process has held.

    On Linux ru_maxrss survives exec, so it would report the parent's size if that was larger. Elsewhere only
    the present size of another process is known.
    """
    if sys.platform == "linux":
        return int(Path(f"/proc/{process.pid}/status").read_text().partition("VmHWM:")[2].split()[0]) * 1024
    if process == psutil.Process():
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * RUSAGE_UNIT
    return process.memory_info().rss
