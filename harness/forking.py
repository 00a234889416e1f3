"""Starting Holdout's processes by forking one that has imported their libraries, which is most of a start.

Each is still a process of its own, with its environment, settings, signals and exit status. Tests use this
on Linux, unless they are about how the processes start. Benchmarks never do.
"""

import importlib
import multiprocessing
import os
import runpy
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from itertools import pairwise
from multiprocessing.process import BaseProcess
from pathlib import Path

from harness import HOOK

_FORK_SERVER = multiprocessing.get_context("forkserver")
_FORK_SERVER.set_forkserver_preload(["harness.preloading"])


class Forked:
    """A process, with as much of `Popen` as a `Server` and a supervisor use."""

    def __init__(self, process: BaseProcess) -> None:
        process.start()
        self._process, self.pid = process, process.pid or 0
        self.terminate, self.kill = process.terminate, process.kill

    def poll(self) -> int | None:
        return self._process.exitcode

    returncode = property(poll)

    def wait(self, timeout: float | None = None) -> int:
        self._process.join(timeout)
        if self._process.exitcode is None:
            raise subprocess.TimeoutExpired(f"process {self.pid}", timeout or 0)
        return self._process.exitcode

    def send_signal(self, how: int) -> None:
        if self.poll() is None:
            os.kill(self.pid, how)


def fork(command: Sequence[str], env: Mapping[str, str], cwd: Path, output: Path, errors: Path) -> Forked:
    """Run `python -m MODULE ...` in a child of the fork server, which appends to two files what it prints."""
    return Forked(_FORK_SERVER.Process(target=_run_command, args=(command, dict(env), cwd, output, errors)))


class _SupervisedChild(Forked):
    """Stands in for a supervisor's `Popen`, so that its children inherit the libraries too."""

    def __init__(self, command: Sequence[str], env: Mapping[str, str], pass_fds: Sequence[int], **_: object):
        reading, writing = os.pipe()
        self.stdin = os.fdopen(writing, "wb")
        arguments = (command, env, reading, pass_fds)
        super().__init__(multiprocessing.get_context("fork").Process(target=_run_child, args=arguments))
        os.close(reading)


def _run_command(command: Sequence[str], env: Mapping[str, str], cwd: Path, *printed: Path) -> None:
    importlib.import_module("competition.server.supervisor").__dict__["Popen"] = _SupervisedChild
    os.chdir(cwd)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    for descriptor, path in enumerate(printed, 1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND), descriptor)
    _run_module(command, env)


def _run_child(
    command: Sequence[str], env: Mapping[str, str], stdin: int, descriptors: Sequence[int]
) -> None:
    os.setsid()
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    signal.signal(signal.SIGHUP, signal.SIG_DFL)
    os.dup2(stdin, 0)
    for kept, next_kept in pairwise([2, *sorted(descriptors), os.sysconf("SC_OPEN_MAX")]):
        os.closerange(kept + 1, next_kept)
    Path("/proc/self/comm").write_text(command[4])  # the role, as the command line is still the fork server's
    _run_module(command, env)


def _run_module(command: Sequence[str], env: Mapping[str, str]) -> None:
    """Do what a new interpreter would do with this command line."""
    os.environ.clear()
    os.environ.update(env)
    sys.orig_argv, sys.argv = list(command), list(command[command.index("-m") + 1 :])
    runpy.run_path(str(HOOK))
    runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
