"""Full reports at 100 million ratings: the first, which works out what depends on training, and further teams'."""

import math
import time
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl

from benchmarks.bench import Bench
from benchmarks.split import measure_split

_TEAMS = 3


def run(bench: Bench) -> None:
    users, items, rows = bench.size((480_189, 17_770, 100_000_000), (5000, 300, 200_000))
    firsts = []
    for share in (10, 1):
        source = bench.ratings(users=users // share, items=items, rows=rows // share)
        split = bench.cached(f"split-{source.stem}", partial(measure_split, bench, "The split", source))
        times = bench.measure(
            f"{_TEAMS} teams on {rows // share:,} ratings", _reports, split, bench.scratch
        ).result
        quiz, reports = min(quiz for quiz, _ in times), [report for _, report in times]
        bench.note(
            "A quiz score; each report", f"{quiz:.2f} s; " + ", ".join(f"{each:.2f} s" for each in reports)
        )
        bench.target("A further report against a quiz score", max(reports[1:]) / quiz, at_most=10, unit="×")
        firsts.append(reports[0])
    bench.note("The first report, for ten times the data", f"{firsts[1] / firsts[0]:.1f}×")
    seconds = []
    for users in (bench.size(600, 60), bench.size(6000, 600)):
        source = bench.ratings(users=users, items=3706, rows=165 * users)
        ours = bench.measure(f"diversity@100, {users:,} lists", _diversity, source, setup=_lists)
        peer = bench.measure("scikit-learn's cosines, and a loop", _plain_diversity, source, setup=_lists)
        bench.check("They agree", math.isclose(ours.result, peer.result, abs_tol=1e-9))
        bench.target("Peak memory", ours.peak_gib, at_most=1, unit=" GiB")
        seconds.append(ours.seconds)
    bench.target("Time for ten times the data", seconds[1] / seconds[0], at_most=13, unit="×")


def _reports(split: Path, scratch: Path) -> list[tuple[float, float]]:
    """Return each team's seconds for its quiz score, and for its report."""
    from scoring.folder.split_folder import SplitFolder

    folder, asked, times = SplitFolder(split), pl.read_csv(split / "public/qualifying.csv"), []
    for team in range(_TEAMS):
        guesses = np.random.default_rng(team).uniform(1, 5, len(asked))
        asked.select("user", "item", prediction=guesses).write_csv(scratch / "sent.csv", float_precision=6)
        start = time.perf_counter()
        predictions = folder.read_submission(scratch / "sent.csv")
        assert predictions.digest and folder.score(predictions, "quiz")
        scored = time.perf_counter()
        report = folder.evaluation(predictions, "test").report()["metrics"]
        assert any(name.startswith("diversity") and value for name, value in report.items())
        times.append((scored - start, time.perf_counter() - scored))
    return times


def _lists(source: Path) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return ratings, and 100 items for each of some users who have none."""
    import sklearn.metrics  # noqa: F401 (imports are not timed)

    ratings = pd.read_csv(source, header=0, usecols=[0, 1], names=["user", "item"])
    items, users = np.unique(ratings["item"]), -np.arange(1, ratings["user"].nunique() + 1)
    rng = np.random.default_rng(0)
    listed = np.concatenate([rng.choice(items, 100, replace=False) for _ in users])
    return ratings, pd.DataFrame({"user": users.repeat(100), "item": listed, "rank": np.arange(len(listed))})


def _diversity(given: tuple[pd.DataFrame, pd.DataFrame]) -> float:
    import scoring

    ratings, lists = given
    truth = lists[["user", "item"]][::100]
    with warnings.catch_warnings(action="ignore"):  # that these users have no ratings
        scores = scoring.evaluate(truth, lists, task="topn", training=ratings, metrics="diversity@100")
    return float(scores["diversity@100"])


def _plain_diversity(given: tuple[pd.DataFrame, pd.DataFrame]) -> float:
    from scipy.sparse import csr_array
    from sklearn.metrics.pairwise import cosine_similarity

    ratings, lists = given
    cosines = cosine_similarity(csr_array((np.ones(len(ratings)), (ratings["item"], ratings["user"]))))
    pairs = np.triu_indices(100, 1)
    return 1 - float(
        np.mean(
            [cosines[np.ix_(top, top)][pairs].mean() for top in lists["item"].to_numpy().reshape(-1, 100)]
        )
    )
