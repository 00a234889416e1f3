"""Imported contests of lists, as large as OTTO's and H&M's, in a warm worker beside a plain script with sets.

Both read every list, and score the quiz set. The script checks nothing.
"""

import math
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.bench import Bench, Measurement
from benchmarks.split import holdout
from benchmarks.worker import measure_worker

_QUERIES_A_BLOCK = 20_000


@dataclass(frozen=True)
class Size:
    queries: int
    length: int
    items: int
    id_length: int = 0  # of a query's id, if it is no plain number
    item_prefix: str = ""

    def __str__(self) -> str:
        ids = f", ids of {self.id_length}" * bool(self.id_length) + ", text items" * bool(self.item_prefix)
        return f"{self.queries:,} lists of {self.length}{ids}"


def run(bench: Bench) -> None:
    share = bench.size(1, 1000)
    for size in (
        Size(5_000_000 // share, 20, 1_800_000),
        Size(1_400_000 // share, 12, 105_000, id_length=64),
    ):
        whole = _compare(bench, size, {"ordered": 4, "shuffled": 2})
        _compare(bench, replace(size, item_prefix="B"), {"ordered": 2})
        tenth = _compare(
            bench, replace(size, queries=size.queries // 10, items=size.items // 10), {"ordered": 0}
        )
        bench.target("Time for ten times the data", whole.seconds / tenth.seconds, at_most=13, unit="×")


def _compare(bench: Bench, size: Size, least_speedups: dict[str, float]) -> Measurement:
    """Score a contest's files, and return the measurement of the first."""
    name = f"lists-{size.queries}-{size.length}-{size.items}{size.item_prefix}"
    metric, files, folder = (
        f"pooled_recall@{size.length}",
        bench.cached(name, partial(_write, size)),
        bench.scratch / name,
    )
    flags = ("--out", folder, "--task", "topn", "--metric", metric)
    bench.measure_command(f"Import, {size}", holdout("import", files / "answers.csv", *flags))
    measured = []
    for order, least in least_speedups.items():
        ours = measure_worker(bench, f"Holdout, {order}", folder, files / f"{order}.csv", metric)
        peer = bench.measure(
            "The script", _script, files / "answers.csv", files / f"{order}.csv", size.length
        )
        bench.check("They agree", math.isclose(ours.result, peer.result, abs_tol=1e-9))
        bench.speedup(f"Speed against the script, {size}, {order}", ours, peer, at_least=least or None)
        bench.target("Peak memory", ours.peak_gib, at_most=2, unit=" GiB")
        measured.append(ours)
    return measured[0]


def _write(size: Size, folder: Path) -> None:
    """Write up to five right items for each query, and a list that has some of them."""
    folder.mkdir()
    rng, frames = np.random.default_rng(0), []

    def cells(items: np.ndarray, lengths: np.ndarray | int) -> pl.Series:
        lists = pl.Series(items).arr.to_list().list.eval(size.item_prefix + pl.element().cast(pl.String))
        frame = pl.DataFrame({"items": lists, "length": lengths})
        return frame.select(pl.col("items").list.head("length").list.join(" ").replace("", None)).to_series()

    for start in range(0, size.queries, _QUERIES_A_BLOCK):
        count = min(_QUERIES_A_BLOCK, size.queries - start)
        ids = pl.int_range(start, start + count, eager=True)
        if size.id_length:
            ids = pl.Series([rng.bytes(size.id_length // 2).hex() for _ in range(count)])
        listed = rng.integers(size.items, size=(count, size.length))
        right = np.where(
            rng.random((count, 5)) < 0.3, listed[:, :5], rng.integers(size.items, size=(count, 5))
        )
        usage = np.where(rng.random(count) < 0.5, "Public", "Private")
        columns = {"right": cells(right, rng.integers(6, size=count)), "items": cells(listed, size.length)}
        frames.append(pl.DataFrame({"session": ids, **columns, "Usage": usage}))
    frame = pl.concat(frames).sort("session")
    frame.select("session", pl.col("right").alias("items"), "Usage").write_csv(folder / "answers.csv")
    frame.select("session", "items").write_csv(folder / "ordered.csv")
    frame.select("session", "items").sample(fraction=1, shuffle=True, seed=0).write_csv(
        folder / "shuffled.csv"
    )


def _script(answers: Path, sent: Path, k: int) -> float:
    right, hits, possible = {}, 0, 0
    with answers.open() as lines:
        for line in lines:
            query, items, usage = line.rstrip("\n").split(",")
            if usage == "Public":
                right[query] = set(items.split())
    with sent.open() as lines:
        for line in lines:
            query, items = line.rstrip("\n").split(",")
            listed = set(items.split()[:k])
            if query in right:
                hits += len(right[query] & listed)
                possible += min(k, len(right[query]))
    return hits / possible
