"""A warm worker's part in scoring an upload: reading it, its digest and its quiz score."""

from pathlib import Path
from typing import Any

from benchmarks.bench import Bench, Measurement


def measure_worker(
    bench: Bench, label: str, split: Path, file: Path, metric: str, repeat: int = 1
) -> Measurement:
    """Time a process that has scored the sample before. The result is the quiz score."""
    return bench.measure(label, _score, split, file, metric, setup=_warm, repeat=repeat)


def _warm(split: Path, file: Path, metric: str) -> tuple[Any, Path, str]:
    from scoring.folder.split_folder import SplitFolder

    folder = SplitFolder(split)
    _score((folder, split / "public" / "sample_submission.csv", metric))
    return folder, file, metric


def _score(given: tuple[Any, Path, str]) -> float:
    folder, file, metric = given
    predictions = folder.read_submission(file, metrics=[metric])
    assert predictions.digest
    return float(folder.score(predictions, "quiz", [metric])[metric])
