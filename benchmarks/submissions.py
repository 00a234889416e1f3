"""Validating and scoring 2,817,131 predictions, beside pandas' read_csv and merge with scikit-learn.

Both sides score every row: Holdout scores quiz and test, where a worker scores quiz alone. Both are timed
after one call to warm them up, with their imports done.
"""

import math
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from benchmarks.bench import Bench
from benchmarks.worker import measure_worker

PRIZE_ROWS = 2_817_131
SEED = "benchmark" * 4


def run(bench: Bench) -> None:
    rows = bench.size(PRIZE_ROWS, 6_000)
    data = contest(bench, rows)
    bench.note("Predictions", f"{_folder(data).manifest.counts['qualifying']:,}")
    for name, factor in (("ordered", 4), ("shuffled", 8)):
        ours = bench.measure(f"Holdout, {name}", _holdout, data, name, setup=_warm, warm_up=True, repeat=7)
        peer = bench.measure(f"pandas, {name}", pandas_script, data, name, warm_up=True, repeat=3)
        bench.check("The same RMSE", math.isclose(ours.result, peer.result, abs_tol=1e-9))
        bench.speedup(f"Speed against pandas, {name}", ours, peer, at_least=factor)
        worker = bench.measure("A worker's part: quiz and digest", _worker, data, name, setup=_warm, repeat=7)
        # A real worker also holds Django and Celery.
        bench.target(f"Its peak memory, {name}", worker.peak_bytes / 2**20, at_most=500 - 90, unit=" MiB")
    bench.measure("Holdout, a new folder and its first quiz score", _cold, data, setup=_imported)
    text = bench.cached(f"text-ids-{rows}", partial(_with_text_ids, bench, rows))
    for name in ("ordered", "shuffled"):
        file = text / f"{name}.csv"
        ours = measure_worker(
            bench, f"A worker's part, text ids, {name}", text / "split", file, "rmse", repeat=5
        )
        parse = bench.measure("Polars parsing that file", _parse, file, repeat=5)
        bench.check("The RMSE is pandas'", math.isclose(ours.result, _quiz_rmse(text, file), abs_tol=1e-9))
        bench.target(f"Against parsing, text ids, {name}", ours.seconds / parse.seconds, at_most=2, unit="×")


def _with_text_ids(bench: Bench, rows: int, out: Path) -> None:
    """Make the same contest with ids like Amazon's."""
    ratings, share = source(bench, rows)
    frame = pl.read_csv(ratings, infer_schema=False)
    user, item = (pl.col(name) for name in frame.columns[:2])
    frame = frame.with_columns(
        user.str.zfill(13).str.pad_start(14, "A"), item.str.zfill(9).str.pad_start(10, "B")
    )
    frame.write_csv(renamed := bench.scratch / "text-ids.csv")
    _write_contest(renamed, share, out, keep_ids=True)


def _parse(file: Path) -> None:
    pl.read_csv(file)


def _quiz_rmse(data: Path, file: Path) -> float:
    import pandas as pd

    both = pd.read_csv(data / "split/secret/quiz.csv").merge(pd.read_csv(file), on=["user", "item"])
    return math.sqrt(((both["rating"] - both["prediction"]) ** 2).mean())


def source(bench: Bench, rows: int) -> tuple[Path, float]:
    """Return ratings, and the share of them that `random` must hold out to give `rows` qualifying rows."""
    # The Prize's users and films, with no more training rows than are needed: scoring never reads them.
    total = 2 * rows
    ratings = bench.ratings(users=rows * 480_189 // PRIZE_ROWS, items=bench.size(17_770, 300), rows=total)
    return ratings, (rows + rows // 2) / total


def contest(bench: Bench, rows: int) -> Path:
    """Return a folder with a `split`, its answers in answers.csv, and ordered.csv and shuffled.csv to score."""
    return bench.cached(f"submissions-{rows}", lambda out: _write_contest(*source(bench, rows), out))


def _write_contest(ratings: Path, share: float, out: Path, *, keep_ids: bool = False) -> None:
    from scoring.data.settings import SplitSettings
    from scoring.folder.making import make_split

    out.mkdir()
    settings = SplitSettings(protocol="random", share=share, keep_ids=keep_ids)
    make_split(ratings, out / "split", seed=SEED, settings=settings)
    keys = [pl.read_csv(out / "split" / "secret" / name) for name in ("quiz.csv", "test.csv")]
    answers = pl.concat(keys).select("user", "item", "rating").sort("user", "item")
    answers.write_csv(out / "answers.csv")
    noise = np.random.default_rng(0).normal(0, 0.9, len(answers))
    predictions = answers.select("user", "item", prediction=pl.col("rating") + noise)
    predictions.write_csv(out / "ordered.csv", float_precision=6)
    predictions.sample(fraction=1, shuffle=True, seed=0).write_csv(out / "shuffled.csv", float_precision=6)


def pandas_script(data: Path, name: str) -> float:
    import pandas as pd
    from sklearn.metrics import root_mean_squared_error

    both = pd.read_csv(data / "answers.csv").merge(pd.read_csv(data / f"{name}.csv"), on=["user", "item"])
    return float(root_mean_squared_error(both["rating"], both["prediction"]))


def _folder(data: Path) -> Any:
    from scoring.folder.split_folder import SplitFolder

    return SplitFolder(data / "split")


def _warm(data: Path, name: str) -> tuple[Any, Path]:
    return _folder(data), data / f"{name}.csv"


def _holdout(given: tuple[Any, Path]) -> float:
    folder, path = given
    predictions = folder.read_submission(path)
    counts = folder.manifest.counts
    squares = sum(
        folder.score(predictions, on, ["rmse"])["rmse"] ** 2 * counts[on] for on in ("quiz", "test")
    )
    return math.sqrt(squares / counts["qualifying"])


def _worker(given: tuple[Any, Path]) -> tuple[str, dict[str, float]]:
    folder, path = given
    predictions = folder.read_submission(path)
    return predictions.digest, folder.score(predictions, "quiz", ["rmse"])


def _imported(data: Path) -> Path:
    _folder(data)
    return data


def _cold(data: Path) -> None:
    folder = _folder(data)
    folder.score(folder.read_submission(data / "ordered.csv"), "quiz", ["rmse"])
