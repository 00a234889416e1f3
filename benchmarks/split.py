"""The last-nine split of 10 and 100 million ratings, CSV to CSV, beside a pandas script.

Both are timed as whole processes. The script has the easier job: it maps no ids, looks for no repeats, leaves
times as numbers and hashes nothing. The large file is in the order of its items, as the Netflix Prize's was.
"""

import sys
from pathlib import Path

import polars as pl

from benchmarks.bench import Bench, Measurement

ITEMS = 17_770
SEED = "a benchmark's seed, which keeps no secret"
SETS = ("public/training", "public/probe", "secret/quiz", "secret/test")

PANDAS_SCRIPT = """
import sys
import numpy as np
import pandas as pd

source, out = sys.argv[1:]
ratings = pd.read_csv(source).sort_values(["userId", "timestamp"])
users = ratings.groupby("userId")
held = users.cumcount(ascending=False) < np.minimum(9, users["movieId"].transform("size") // 2)
ratings[~held].to_csv(f"{out}/training.csv", index=False)
rest = ratings[held]
third = np.random.default_rng(0).permutation(len(rest)) % 3
for number, name in enumerate(["probe", "quiz", "test"]):
    rest[third == number].to_csv(f"{out}/{name}.csv", index=False)
rest[third > 0].drop(columns="rating").to_csv(f"{out}/qualifying.csv", index=False)
"""


def run(bench: Bench) -> None:
    rows, users = bench.size((10_000_000, 48_000), (50_000, 500))
    source = bench.ratings(users=users, items=ITEMS, rows=rows)
    theirs = bench.scratch / "pandas"
    theirs.mkdir()
    peer = bench.measure_command(
        f"pandas, {rows:,} rows", [sys.executable, "-c", PANDAS_SCRIPT, source, theirs]
    )
    ours = measure_split(bench, f"Holdout, {rows:,} rows", source, bench.scratch / "small")
    bench.check(
        "The sets hold the source's rows, no more and no fewer", _same_rows(source, bench.scratch / "small")
    )
    bench.check(
        "pandas holds out the same days of the same users", _same_hold_out(theirs, bench.scratch / "small")
    )
    bench.speedup("Speed against pandas", ours, peer, at_least=3)

    source = _by_item(bench, users=10 * users, rows=10 * rows)
    ours = measure_split(bench, f"Holdout, {10 * rows:,} rows", source, bench.scratch / "large")
    bench.check(
        "The sets hold the source's rows, no more and no fewer", _same_rows(source, bench.scratch / "large")
    )
    bench.target(
        "Time against pandas on a tenth of the rows", ours.seconds / peer.seconds, at_most=5, unit="×"
    )
    bench.target("Peak memory", ours.peak_gib, at_most=4, unit=" GiB")


def holdout(*arguments: str | Path) -> list[str | Path]:
    """Return the command line of `holdout`, in this environment."""
    return [sys.executable, "-c", "import sys, competition.cli as c; sys.exit(c.main())", *arguments]


def measure_split(bench: Bench, label: str, source: Path, out: Path, *flags: str) -> Measurement:
    """Time `holdout split`."""
    return bench.measure_command(label, holdout("split", source, "--out", out, "--seed", SEED, *flags))


def _scan(path: Path) -> pl.LazyFrame:
    """Scan a file in the generator's columns, with narrow types."""
    return pl.scan_csv(
        path, schema={"userId": pl.Int32, "movieId": pl.Int32, "rating": pl.Int8, "timestamp": pl.UInt32}
    )


def _by_item(bench: Bench, *, users: int, rows: int) -> Path:
    def build(path: Path) -> None:
        ratings = _scan(bench.ratings(users=users, items=ITEMS, rows=rows)).collect()
        with path.open("wb") as file:
            for first in range(0, ITEMS + 1, 1000):
                some = ratings.filter(pl.col("movieId").is_between(first, first + 999))
                some.sort("movieId", maintain_order=True).write_csv(file, include_header=first == 0)

    return bench.cached(f"ratings-by-item-{users}-{ITEMS}-{rows}.csv", build)


def _fingerprint(rows: pl.LazyFrame, *columns: str) -> tuple[int, int]:
    """Return a count and a hash that are the same for the same rows in any order."""
    digest = (pl.struct(pl.col(columns).cast(pl.Int64)).hash() // 2**32).sum()
    count, total = rows.select(pl.len(), digest).collect(engine="streaming").row(0)
    return count, total


def _source_rows(paths: list[Path]) -> pl.LazyFrame:
    return pl.concat(map(_scan, paths)).select(
        user="userId", item="movieId", rating="rating", day=pl.col("timestamp") // 86_400
    )


def _split_rows(folder: Path, sets: tuple[str, ...]) -> pl.LazyFrame:
    """Scan some sets of a split folder, under the source's ids."""
    rows = pl.scan_csv([folder / f"{name}.csv" for name in sets], schema_overrides={"time": pl.Date})
    for side in ("user", "item"):
        ids = pl.scan_csv(folder / "secret" / f"{side}_ids.csv")
        rows = rows.join(ids, on=side).drop(side).rename({"source": side})
    return rows.rename({"time": "day"})


def _same_rows(source: Path, folder: Path) -> bool:
    columns = ("user", "item", "rating", "day")
    return _fingerprint(_source_rows([source]), *columns) == _fingerprint(_split_rows(folder, SETS), *columns)


def _same_hold_out(theirs: Path, folder: Path) -> bool:
    """Compare users and days, not items: where times are equal at the cut, either row is a right answer."""
    held = _source_rows([theirs / f"{name}.csv" for name in ("probe", "quiz", "test")])
    return _fingerprint(held, "user", "day") == _fingerprint(_split_rows(folder, SETS[1:]), "user", "day")
