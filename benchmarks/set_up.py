"""Setting a Top-N contest up on a wide catalogue, beside splitting it.

The set-up is a draft's: the split, the trial of two models on probe, the reference models and compression.
"""

import numpy as np
import polars as pl

from benchmarks.bench import Bench
from benchmarks.split import measure_split
from harness.servers import Server


def run(bench: Bench) -> None:
    rows, seconds = bench.size(410_000, 4_000), []
    for size in (rows, 10 * rows):
        source, rng = bench.scratch / f"{size}.csv", np.random.default_rng(0)
        item = (rng.random(size) ** 3 * size * 0.55).astype(int)
        columns = {"user": rng.integers(size // 15, size=size), "item": item, "rating": 1 + item % 5}
        pl.DataFrame(columns).with_row_index("time", 1_500_000_000).write_csv(source)
        bench.note("Ratings and items", f"{size:,} and {len(np.unique(item)):,}")
        split = measure_split(bench, "holdout split", source, bench.scratch / str(size), "--task", "topn")
        with Server(bench.scratch / f"site-{size}") as server:
            server.manage("migrate")
            seconds.append(server.call("inside.time_draft", source, "topn"))
        bench.note("The draft's set-up, in seconds", seconds[-1])
        bench.target("Against the split", seconds[-1] / split.seconds, at_most=10, unit="×")
    bench.target("Time for ten times the data", seconds[1] / seconds[0], at_most=12, unit="×")
