"""Keeping child processes running, and stopping them together. Needs no Django."""

import logging
import os
import pickle
import signal
import sys
import sysconfig
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from subprocess import PIPE, Popen
from typing import Any, Self

_TICK = 0.05
# How long children get to finish what they hold. Whatever is cut short is taken up again by the sweep.
# A person is waiting after Ctrl-C; Docker waits ten seconds after SIGTERM.
_GRACE = {signal.SIGINT: 1.5, signal.SIGHUP: 1.5, signal.SIGTERM: 8.0}
_STEADY_SECONDS = 5.0
_LONGEST_PAUSE = 5.0

log = logging.getLogger(__name__)


class Stop(Exception):
    """The supervisor has been told to stop, or cannot start. The reason has been printed already."""

    def __init__(self, status: int) -> None:
        self.status = status


def _environment() -> dict[str, str]:
    """Return the variables with which a child imports this very copy of Holdout."""
    root = str(Path(__file__).parents[2])
    if root == sysconfig.get_path("purelib"):
        return dict(os.environ)
    return os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, [root, os.environ.get("PYTHONPATH")]))}


class _Child:
    def __init__(self, role: str, arguments: Sequence[object], descriptors: Sequence[int]) -> None:
        self.role = role
        self._command = [sys.executable, "-P", "-m", "competition.server", role, *map(str, arguments)]
        self._descriptors = descriptors
        self._pause = 0.0
        self._restart_at: float | None = None
        self._start()

    def _start(self) -> None:
        # In a session of its own, Ctrl-C reaches the child only through us, and its group can be ended whole.
        self.process = Popen(
            self._command,
            stdin=PIPE,
            pass_fds=self._descriptors,
            env=_environment(),
            start_new_session=True,
        )
        self._started_at = time.monotonic()
        self._restart_at = None

    @property
    def running(self) -> bool:
        return self.process.poll() is None

    def kill(self) -> None:
        """End the child and all that it started, such as gunicorn's workers."""
        if self.process.stdin and not self.process.stdin.closed:
            with suppress(ProcessLookupError, PermissionError):  # macOS says the latter of an ended group
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()
            self.process.stdin.close()

    def keep_running(self) -> None:
        if self.running:
            return
        now = time.monotonic()
        if self._restart_at is None:
            self.kill()
            steady = now - self._started_at > _STEADY_SECONDS
            self._pause = 0 if steady else min(2 * self._pause or 0.1, _LONGEST_PAUSE)
            self._restart_at = now + self._pause
            if status := self.process.returncode:
                how = f"signal {-status}" if status < 0 else f"status {status}"
                log.warning("the %s process ended with %s; starting it again", self.role, how)
        if now >= self._restart_at:
            try:
                self._start()
            except OSError as error:
                log.error("could not start the %s process: %s", self.role, error)
                self._restart_at = now + _LONGEST_PAUSE


class Supervisor:
    """A context in which children are kept running. Its waiting methods raise Stop on a signal."""

    def __init__(self) -> None:
        self._children: list[_Child] = []
        self._signals: list[signal.Signals] = []

    def __enter__(self) -> Self:
        for number in _GRACE:
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
                signal.signal(number, lambda number, _: self._signals.append(signal.Signals(number)))
        return self

    def __exit__(self, *_: object) -> None:
        for child in self._children:
            child.process.terminate()
        end = time.monotonic() + _GRACE[next(iter(self._signals), signal.SIGINT)]
        # A second Ctrl-C does not wait.
        while time.monotonic() < end and len(self._signals) < 2 and any(c.running for c in self._children):
            time.sleep(_TICK)
        for child in self._children:
            child.kill()

    def start(self, role: str, *arguments: object, descriptors: Sequence[int] = ()) -> None:
        self._children.append(_Child(role, arguments, descriptors))

    def watch(self, *, until: Callable[[], bool] | None = None) -> None:
        """Restart children that end. With `until`, the server is still starting, so a child's error stops it."""
        while not self._signals:
            if until and until():
                return
            for child in self._children:
                if until and (child.process.poll() or 0) > 0:
                    log.error("the %s process could not start", child.role)
                    raise Stop(1)
                child.keep_running()
            time.sleep(_TICK)
        raise Stop(0)

    def ask(self, role: str, *arguments: object) -> dict[str, Any]:
        """Run a child once, and return the short answer that it writes to a pipe. An error is raised here."""
        reading, writing = os.pipe()
        with os.fdopen(reading, "rb") as pipe:
            with os.fdopen(writing, "wb"):
                child = _Child(role, [writing, *arguments], [writing])
            try:
                self.watch(until=lambda: not child.running)
            finally:
                child.kill()
            if child.process.returncode < 0:
                log.error("the %s step was killed; the machine may be out of memory", role)
            if child.process.returncode:
                raise Stop(1)
            answer = pickle.load(pipe)
        if isinstance(answer, Exception):
            raise answer
        return answer
