"""What a benchmark is given: data, measurements in fresh processes, and a report of targets."""

import io
import math
import multiprocessing
import os
import resource
import shutil
import subprocess
import time
import zipfile
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeVar

from harness import ROOT
from harness.peak_memory import RUSAGE_UNIT, peak_bytes

_FIRST_RELEASE = "408476971e86ffc18bbfa72dbd50870964cb051d"
_T = TypeVar("_T")


@dataclass(frozen=True)
class Measurement:
    """The fastest of the timed calls, and the peak resident memory of the whole process."""

    seconds: float
    cpu_seconds: float
    peak_bytes: int
    result: Any = None

    @property
    def peak_gib(self) -> float:
        return self.peak_bytes / 2**30


@dataclass
class Bench:
    """The argument of a benchmark module's `run(bench)`."""

    scratch: Path  # empty at the start, and removed at the end
    cache: Path  # kept from run to run
    quick: bool = False
    missed: list[str] = field(default_factory=list)

    def size(self, full: _T, quick: _T) -> _T:
        """Return the real size, or the small one under `--quick`."""
        return quick if self.quick else full

    def cached(self, name: str, build: Callable[[Path], object]) -> Path:
        """Return a file or folder that `build(path)` makes once. The name must say all that it depends on."""
        path = self.cache / name
        if not path.exists():
            # Built aside, so that an interrupted run leaves nothing that looks finished.
            staging = self.cache / f"unfinished-{os.getpid()}-{name}"
            staging.mkdir(parents=True)
            try:
                build(staging / name)
                (staging / name).replace(path)
            finally:
                shutil.rmtree(staging)
        return path

    def ratings(self, *, users: int, items: int, rows: int, seed: int = 0) -> Path:
        """Return a CSV file of generated ratings."""
        from scoring.synthetic import write_ratings

        return self.cached(
            f"ratings-{users}-{items}-{rows}-{seed}.csv",
            lambda path: write_ratings(path, users=users, items=items, rows=rows, seed=seed),
        )

    def first_release(self) -> Path:
        """Return the source of 0.1.0, which runs in this environment."""

        def unpack(folder: Path) -> None:
            archive = subprocess.check_output(["git", "-C", ROOT, "archive", "--format=zip", _FIRST_RELEASE])
            zipfile.ZipFile(io.BytesIO(archive)).extractall(folder)

        return self.cached("holdout-0.1.0", unpack)

    def measure(
        self,
        label: str,
        function: Callable[..., Any],
        *args: Any,
        setup: Callable[..., Any] | None = None,
        warm_up: bool = False,
        repeat: int = 1,
    ) -> Measurement:
        """Time `function(*args)` in a fresh process, or `function(setup(*args))` without timing the set-up.

        The functions must be defined at the top level of a module. Arguments and the result are pickled.
        """
        return self._show(label, _in_fresh_process(_time_calls, function, args, setup, warm_up, repeat))

    def measure_command(self, label: str, command: Sequence[object], *, repeat: int = 1) -> Measurement:
        """Time a command from its start to its exit. The result is its standard output."""
        return self._show(label, _in_fresh_process(_time_command, [str(part) for part in command], repeat))

    def note(self, label: str, value: object) -> None:
        """Report a figure that has no target."""
        if isinstance(value, float):
            value = _figure(value)
        print(f"  {label:<58} {value}", flush=True)

    def target(
        self,
        label: str,
        value: float,
        *,
        at_least: float = -math.inf,
        at_most: float = math.inf,
        unit: str = "",
    ) -> None:
        """Report a figure against its bounds. Targets are set for the full size, so `--quick` misses none."""
        bounds = [("at least", at_least), ("at most", at_most)]
        wanted = ", ".join(f"{word} {bound:g}{unit}" for word, bound in bounds if math.isfinite(bound))
        verdict = "met" if at_least <= value <= at_most else "MISSED"
        if self.quick:
            verdict = "not judged at this size"
        elif verdict == "MISSED":
            self.missed.append(label)
        self.note(label, f"{_figure(value)}{unit}  ({wanted}: {verdict})")

    def speedup(
        self, label: str, ours: Measurement, peer: Measurement, *, at_least: float | None = None
    ) -> None:
        """Report how many times faster we are than a peer."""
        ratio = peer.seconds / ours.seconds
        if at_least is None:
            self.note(label, f"{_figure(ratio)}×")
        else:
            self.target(label, ratio, at_least=at_least, unit="×")

    def check(self, label: str, holds: bool) -> None:
        """Report something that must hold at any size, such as agreement with a peer's result."""
        if not holds:
            self.missed.append(label)
        self.note(label, "yes" if holds else "NO")

    def _show(self, label: str, measured: Measurement) -> Measurement:
        times = f"{measured.seconds:.3f} s, {measured.cpu_seconds:.3f} s of CPU"
        self.note(label, f"{times}, peak {measured.peak_bytes / 2**20:,.0f} MiB")
        return measured


def _figure(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"


def _in_fresh_process(function: Callable[..., Measurement], *args: Any) -> Measurement:
    with ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *args).result()


def _time_calls(
    function: Callable[..., Any],
    args: tuple[Any, ...],
    setup: Callable[..., Any] | None,
    warm_up: bool,
    repeat: int,
) -> Measurement:
    if setup is not None:
        args = (setup(*args),)
    if warm_up:
        function(*args)
    calls = []
    for _ in range(repeat):
        start, cpu = time.perf_counter(), time.process_time()
        result = function(*args)
        calls.append(Measurement(time.perf_counter() - start, time.process_time() - cpu, 0, result))
    return replace(min(calls, key=lambda call: call.seconds), peak_bytes=peak_bytes(os.getpid()))


def _time_command(command: list[str], repeat: int) -> Measurement:
    calls = []
    for _ in range(repeat):
        start, cpu = time.perf_counter(), _children_cpu()
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode:
            raise RuntimeError(f"{' '.join(command)} exited with {done.returncode}:\n{done.stderr}")
        calls.append(Measurement(time.perf_counter() - start, _children_cpu() - cpu, 0, done.stdout))
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * RUSAGE_UNIT
    return replace(min(calls, key=lambda call: call.seconds), peak_bytes=peak)


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
