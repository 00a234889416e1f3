"""The sampled task for 48,000 and for 480,000 users × 100 candidates: split, then score.

Each step is a whole `holdout` process. A user has 20 ratings on average, so the candidates are most of the work.
"""

import json
import math
from pathlib import Path

import polars as pl

from benchmarks.bench import Bench
from benchmarks.split import ITEMS, holdout, measure_split

RATINGS_A_USER = 20


def run(bench: Bench) -> None:
    users = bench.size(48_000, 300)
    small, _ = _split_and_score(bench, users)
    large, peak = _split_and_score(bench, 10 * users)
    bench.target("Time for ten times the users", large / small, at_most=12, unit="×")
    bench.target("Peak memory", peak, at_most=4, unit=" GiB")


def _split_and_score(bench: Bench, users: int) -> tuple[float, float]:
    """Return the seconds that both steps take, and the higher of their peaks in GiB."""
    source = bench.ratings(users=users, items=ITEMS, rows=RATINGS_A_USER * users)
    folder, submission = bench.scratch / str(users), bench.scratch / f"{users}.csv"
    split = measure_split(bench, f"Split, {users:,} users", source, folder, "--task", "sampled")
    _write_popularity(folder, submission)
    flags = ("--on", "quiz", "--metric", "hr@10", "--metric", "ndcg@10", "--json")
    score = bench.measure_command(f"Score, {users:,} users", holdout("score", folder, submission, *flags))
    ours, theirs = json.loads(score.result)["metrics"], _by_counting_ranks(folder, submission)
    bench.check(
        "Counting ranks in Polars gives the same values",
        all(math.isclose(ours[name], value, abs_tol=1e-9) for name, value in theirs.items()),
    )
    return split.seconds + score.seconds, max(split.peak_gib, score.peak_gib)


def _write_popularity(folder: Path, out: Path) -> None:
    """Write each candidate's rank by training count, so that no two of a user's are tied."""
    counts = pl.scan_csv(folder / "public" / "training.csv").group_by("item").len().sort("len", "item")
    ranks = counts.with_row_index("prediction").select("item", "prediction")
    candidates = pl.scan_csv(folder / "public" / "qualifying.csv")
    candidates.join(ranks, on="item", how="left", maintain_order="left").sink_csv(out)


def _by_counting_ranks(folder: Path, submission: Path) -> dict[str, float]:
    scores = pl.scan_csv(submission)
    answers = pl.scan_csv(folder / "secret" / "quiz.csv").select("user", "item")
    positives = scores.join(answers, on=["user", "item"]).select("user", positive="prediction")
    rank = (pl.col("prediction") >= pl.col("positive")).sum().alias("rank")
    ranks = scores.join(positives, on="user").group_by("user").agg(rank)
    hit = pl.col("rank") <= 10
    values = ranks.select(
        hit.mean().alias("hr@10"), (hit / (pl.col("rank") + 1).log(2)).mean().alias("ndcg@10")
    )
    return values.collect(engine="streaming").row(0, named=True)
