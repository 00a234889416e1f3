"""Imported contests of long lists, as large as three public ones: import, then score on quiz and test.

Each step is a whole `holdout` process. The peer is a Polars script that checks nothing.
"""

import json
import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.bench import Bench
from benchmarks.split import holdout

_QUERIES_A_BLOCK = 20_000


@dataclass(frozen=True)
class Size:
    queries: int
    length: int
    items: int
    id_length: int = 0  # of a query's id, if it is no plain number

    def __str__(self) -> str:
        return f"{self.queries:,} lists of {self.length}" + f", ids of {self.id_length}" * bool(
            self.id_length
        )


def run(bench: Bench) -> None:
    share = bench.size(1, 1000)
    for size in (
        Size(5_000_000 // share, 20, 1_800_000),
        Size(1_400_000 // share, 12, 105_000, id_length=64),
        Size(110_000 // share, 500, 386_000),
    ):
        name, metric = f"lists-{size.queries}-{size.length}", f"pooled_recall@{size.length}"
        files, folder = bench.cached(name, lambda path, size=size: _write(path, size)), bench.scratch / name  # type: ignore[misc]
        flags = ("--out", folder, "--task", "topn", "--metric", metric)
        bench.measure_command(f"Import, {size}", holdout("import", files / "answers.csv", *flags))
        ours = bench.measure_command(
            "Score", holdout("score", folder, files / "sent.csv", "--on", "all", "--json")
        )
        peer = bench.measure("Polars script", _pooled_recall, files, size.length)
        bench.check(
            "They agree", math.isclose(json.loads(ours.result)["metrics"][metric], peer.result, abs_tol=1e-9)
        )


def _write(folder: Path, size: Size) -> None:
    """Write up to five right items for each query, and a list that has some of them."""
    folder.mkdir()
    rng = np.random.default_rng(0)
    with (folder / "answers.csv").open("wb") as answers, (folder / "sent.csv").open("wb") as sent:
        for start in range(0, size.queries, _QUERIES_A_BLOCK):
            count = min(_QUERIES_A_BLOCK, size.queries - start)
            ids = pl.int_range(start, start + count, eager=True).cast(pl.String)
            if size.id_length:
                ids = pl.Series([rng.bytes(size.id_length // 2).hex() for _ in range(count)])
            listed = rng.integers(size.items, size=(count, size.length))
            right = np.where(
                rng.random((count, 5)) < 0.3, listed[:, :5], rng.integers(size.items, size=(count, 5))
            )
            for file, items, lengths in (
                (answers, right, rng.integers(6, size=count)),
                (sent, listed, size.length),
            ):
                cells = pl.Series(items).arr.to_list().cast(pl.List(pl.String))
                if size.id_length:
                    cells = cells.list.eval(pl.element().str.zfill(10))
                frame = pl.DataFrame({"session": ids, "items": cells, "length": lengths})
                frame = frame.select(
                    "session", pl.col("items").list.head("length").list.join(" ").replace("", None)
                )
                frame.write_csv(file, include_header=not start)


def _pooled_recall(files: Path, k: int) -> float:
    answers, sent = (
        pl.scan_csv(files / name, infer_schema=False).with_columns(pl.col("items").str.split(" "))
        for name in ("answers.csv", "sent.csv")
    )
    hits = pl.col("items").list.set_intersection(pl.col("items_right").list.head(k)).list.len().sum()
    possible = pl.col("items").list.n_unique().clip(upper_bound=k).sum()
    both = answers.drop_nulls().join(sent, on="session")
    return float(both.select(hits / possible).collect(engine="streaming").item())
