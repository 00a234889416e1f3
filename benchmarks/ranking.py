"""nDCG@10 and HR@10 for 100,000 users × 100 candidates, beside pytrec_eval and ranx.

Every library starts from its own input, built beforehand, and is timed after one call to warm it up.
"""

import importlib.util
import math
from typing import Any

import numpy as np
import polars as pl

from benchmarks.bench import Bench
from scoring.metrics import Scores, Truth
from scoring.metrics.context import Context
from scoring.tasks import TASKS

CANDIDATES = 100
Lists = tuple[np.ndarray, np.ndarray, np.ndarray]  # items and scores, a row for each user; the positives


def run(bench: Bench) -> None:
    users = bench.size(100_000, 2_000)
    ours = bench.measure("Holdout", _holdout, users, setup=_columns, warm_up=True, repeat=5)
    tied = bench.measure(
        "Holdout, scores rounded into ties", _holdout, users, True, setup=_columns, warm_up=True, repeat=5
    )
    peer = bench.measure("pytrec_eval", _pytrec, users, setup=_pytrec_input, warm_up=True, repeat=2)
    bench.check("pytrec_eval gives the same values", _same(ours.result, peer.result))
    bench.speedup("Speed against pytrec_eval", ours, peer, at_least=20)
    bench.speedup("The same, when only Holdout has ties to handle", tied, peer, at_least=20)
    if importlib.util.find_spec("ranx") is None:
        bench.note("ranx", "not installed: pip install -r benchmarks/requirements.txt")
        if not bench.quick:
            bench.missed.append("Speed against ranx")
        return
    peer = bench.measure("ranx", _ranx, users, setup=_ranx_input, warm_up=True, repeat=5)
    bench.check("ranx gives the same values", _same(ours.result, peer.result))
    bench.speedup("Speed against ranx", ours, peer, at_least=1)


def _lists(users: int) -> Lists:
    """Make lists with no tie, even in single precision, because the peers break ties their own way."""
    rng = np.random.default_rng(0)
    items = rng.integers(1, 200, (users, CANDIDATES), dtype=np.int32).cumsum(axis=1, dtype=np.int32)
    positive = np.arange(users), rng.integers(CANDIDATES, size=users)
    merit = rng.standard_normal((users, CANDIDATES))
    merit[positive] += 1.5
    return items, merit.argsort(axis=1).argsort(axis=1) / CANDIDATES, items[positive]


def _columns(users: int, ties: bool = False) -> tuple[Scores, np.ndarray, Context]:
    items, scores, positives = _lists(users)
    user = np.repeat(np.arange(users, dtype=np.int32), CANDIDATES)
    user_ids, item_ids = (pl.int_range(n, eager=True).cast(pl.String) for n in (users, int(items.max()) + 1))
    context = Context(scale=(1, 1), user_ids=user_ids, item_ids=item_ids)
    if ties:
        scores = scores.round(1)
    return Scores(user, items.ravel(), scores.ravel()), positives, context


def _holdout(given: tuple[Scores, np.ndarray, Context]) -> tuple[float, float]:
    scores, positives, context = given
    # A new Truth each time, so that no call gains from what an earlier one worked out.
    evaluation = TASKS["sampled"].evaluation(Truth(np.arange(len(positives)), positives), scores, context)
    return evaluation.value("ndcg@10"), evaluation.value("hr@10")


def _dictionaries(users: int) -> tuple[dict[str, dict[str, int]], dict[str, dict[str, float]]]:
    items, scores, positives = _lists(users)
    names = np.array([str(item) for item in range(items.max() + 1)], dtype=object)
    answers = {str(user): {names[item]: 1} for user, item in enumerate(positives)}
    lists = {str(u): dict(zip(names[items[u]], scores[u].tolist(), strict=True)) for u in range(users)}
    return answers, lists


def _pytrec_input(users: int) -> tuple[Any, Any]:
    import pytrec_eval

    answers, lists = _dictionaries(users)
    return pytrec_eval.RelevanceEvaluator(answers, {"ndcg_cut.10", "success.10"}), lists


def _pytrec(given: tuple[Any, Any]) -> tuple[float, ...]:
    evaluator, lists = given
    rows = evaluator.evaluate(lists).values()
    return tuple(sum(row[name] for row in rows) / len(rows) for name in ("ndcg_cut_10", "success_10"))


def _ranx_input(users: int) -> tuple[Any, Any]:
    import ranx

    answers, lists = _dictionaries(users)
    return ranx.Qrels(answers), ranx.Run(lists)


def _ranx(given: tuple[Any, Any]) -> tuple[float, float]:
    import ranx

    values = ranx.evaluate(*given, ["ndcg@10", "hit_rate@10"], save_results_in_run=False)
    return float(values["ndcg@10"]), float(values["hit_rate@10"])


def _same(ours: tuple[float, ...], theirs: tuple[float, ...]) -> bool:
    return all(math.isclose(a, b, abs_tol=1e-9) for a, b in zip(ours, theirs, strict=True))
