"""Waiting for other processes, and signalling them."""

import signal
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

import psutil

_T = TypeVar("_T")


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
