"""Run the benchmarks: the modules of this package that define `run(bench)`."""

import argparse
import ast
import importlib
import os
import platform
import sys
import tempfile
import traceback
from pathlib import Path

import psutil

from benchmarks.bench import Bench


def main(arguments: list[str] | None = None) -> int:
    known = _find_benchmarks()
    parser = _parser(known)
    options = parser.parse_args(arguments)
    if unknown := [name for name in options.names if name not in known]:
        parser.error(f"unknown benchmark {unknown[0]!r}. Choose from: {', '.join(known)}")
    print(_hardware())
    options.cache.mkdir(parents=True, exist_ok=True)
    missed = []
    for name in options.names or known:
        print(f"\n{name}: {known[name]}", flush=True)
        missed += [f"{name}: {label}" for label in _run(name, options.cache.resolve(), options.quick)]
    if missed:
        print("\nMissed:", *missed, sep="\n  ")
    return 1 if missed else 0


def _find_benchmarks() -> dict[str, str]:
    """Return each benchmark's name and summary. They are read, not imported: some need peers or servers."""
    summaries = {}
    for path in sorted(Path(__file__).parent.glob("[!_]*.py")):
        module = ast.parse(path.read_text(encoding="utf-8"))
        if any(isinstance(node, ast.FunctionDef) and node.name == "run" for node in module.body):
            summaries[path.stem] = (ast.get_docstring(module) or "").partition("\n")[0]
    return summaries


def _parser(known: dict[str, str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks",
        description="Measure Holdout beside its peers. Exits with 1 if a target is missed.",
        epilog="benchmarks:\n" + "\n".join(f"  {name:<14}{summary}" for name, summary in known.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("names", nargs="*", metavar="NAME", help="the benchmarks to run; all by default")
    parser.add_argument("--quick", action="store_true", help="use small sizes, and judge no target")
    parser.add_argument(
        "--cache",
        type=Path,
        default=Path(tempfile.gettempdir()) / "holdout-benchmarks",
        metavar="DIR",
        help="where generated data is kept between runs (default: %(default)s)",
    )
    return parser


def _run(name: str, cache: Path, quick: bool) -> list[str]:
    with tempfile.TemporaryDirectory(prefix=f"scratch-{name}-", dir=cache) as scratch:
        bench = Bench(Path(scratch), cache, quick)
        try:
            importlib.import_module(f"benchmarks.{name}").run(bench)
        except Exception:  # one broken benchmark must not cost the figures of the rest
            traceback.print_exc()
            bench.missed.append("did not finish")
    return bench.missed


def _hardware() -> str:
    processor = platform.processor() or platform.machine()
    if (details := Path("/proc/cpuinfo")).exists():
        models = [line for line in details.read_text().splitlines() if line.startswith("model name")]
        processor = models[0].partition(":")[2].strip() if models else processor
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return (
        f"{processor}, {cores} cores, {psutil.virtual_memory().total / 2**30:.0f} GiB; {platform.system()}, "
        f"Python {platform.python_version()}; load average {os.getloadavg()[0]:.1f}"
    )


if __name__ == "__main__":
    sys.exit(main())
