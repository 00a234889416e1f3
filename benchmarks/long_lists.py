"""The largest legal Top-N file, 200,000 users by 250 items, in each kind of form, beside 0.1.0."""

import json
import lzma
import math
import sys
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.bench import Bench
from benchmarks.split import holdout
from benchmarks.worker import measure_worker

_METRIC, _LENGTH = "ndcg@100", 250
_FORMS = ("ranks.csv", "shuffled scores.csv", "ranks.parquet", "lists.csv.xz", "lists.parquet", "lists.jsonl")


def run(bench: Bench) -> None:
    users = bench.size(200_000, 1000)
    data = _contest(bench, users)
    old = ["env", f"PYTHONPATH={bench.first_release()}", sys.executable, "-P", "-m", "competition", "score"]
    flags = (data / "split", data / _FORMS[0], "--on", "quiz", "--metric", _METRIC, "--json")
    expected = json.loads(bench.measure_command(f"0.1.0, {_FORMS[0]}", [*old, *flags]).result)["metrics"][
        _METRIC
    ]
    bench.measure_command("The same command today", holdout("score", *flags))
    seconds = []
    for form in _FORMS:
        ours = measure_worker(bench, f"A worker, {form}", data / "split", data / form, _METRIC)
        bench.check("It agrees with 0.1.0", math.isclose(ours.result, expected, abs_tol=1e-9))
        # A real worker also holds Django and Celery.
        bench.target(f"Its peak memory, {form}", ours.peak_bytes / 2**20, at_most=1024 - 90, unit=" MiB")
        seconds.append(ours.seconds)
    small = _contest(bench, users // 10)
    tenth = measure_worker(bench, "A tenth of the users", small / "split", small / _FORMS[0], _METRIC)
    bench.target("Time for ten times the data", seconds[0] / tenth.seconds, at_most=13, unit="×")


def _contest(bench: Bench, users: int) -> Path:
    return bench.cached(
        f"long-lists-{users}", partial(_write, bench.ratings(users=users, items=17_770, rows=25 * users))
    )


def _write(ratings: Path, out: Path) -> None:
    """Split, and give everyone the most rated items."""
    from scoring.data.settings import SplitSettings
    from scoring.folder.making import make_split

    out.mkdir()
    make_split(ratings, out / "split", seed="benchmark" * 4, settings=SplitSettings(task="topn"))
    user = pl.read_csv(out / "split/public/qualifying.csv")["user"].to_numpy().astype(np.int32)
    counts = pl.read_csv(out / "split/public/training.csv")["item"].value_counts(sort=True)
    best, rank = (
        counts["item"].to_numpy()[:_LENGTH].astype(np.int32),
        np.arange(1, _LENGTH + 1, dtype=np.int16),
    )
    rows = pl.DataFrame(
        {"user": user.repeat(_LENGTH), "item": np.tile(best, len(user)), "rank": np.tile(rank, len(user))}
    )
    rows.write_csv(out / "ranks.csv")
    rows.write_parquet(out / "ranks.parquet")
    scores = rows.sample(fraction=1, shuffle=True, seed=0).select("user", "item", score=1 / pl.col("rank"))
    scores.write_csv(out / "shuffled scores.csv", float_precision=6)
    lists = rows.group_by("user", maintain_order=True).agg(items="item")
    lists.write_parquet(out / "lists.parquet")
    lists.write_ndjson(out / "lists.jsonl")
    text = lists.with_columns(pl.col("items").cast(pl.List(pl.String)).list.join(" ")).write_csv()
    (out / "lists.csv.xz").write_bytes(lzma.compress(text.encode(), preset=1))
