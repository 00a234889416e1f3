"""How often the 95% intervals hold the true score, and how long a large board's intervals take.

A simulated contest draws users with unequal activity. Each has an offset that the model has missed and a
noise level of their own, so that the errors of one user go together.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from benchmarks.bench import Bench
from scoring.metrics import Evaluation, Scores, Truth, UserTotals
from scoring.metrics.context import Context
from scoring.results.intervals import bootstrap, compare
from scoring.tasks import TASKS

USERS = 500
_ITEMS = 1000
_OFFSET = 0.5  # the standard deviation of the users' offsets
_NOISE = (0.4, 1.2)  # users' noise levels are uniform between these
_RIVAL_OFFSET = 0.2  # a rival model adds an error of its own to each user
TRUE_RMSE = math.sqrt(_OFFSET**2 + (_NOISE[0] ** 2 + _NOISE[0] * _NOISE[1] + _NOISE[1] ** 2) / 3)
_TRUE_GAP = math.hypot(TRUE_RMSE, _RIVAL_OFFSET) - TRUE_RMSE
_CONTEXT = Context(
    scale=(1, 5),
    user_ids=pl.int_range(USERS, eager=True).cast(pl.String),
    item_ids=pl.int_range(_ITEMS, eager=True).cast(pl.String),
)


@dataclass(frozen=True)
class _Contest:
    model: Evaluation
    rival: Evaluation


def run(bench: Bench) -> None:
    contests = bench.size(2000, 50)
    for label, share in (
        ("RMSE, resampling users", rmse_coverage(contests)),
        ("The difference between two RMSEs", difference_coverage(contests)),
        ("Item RMSE", coverage_of("item_rmse", contests)),
        ("Global Spearman", coverage_of("global_spearman", contests)),
        ("nDCG@10", coverage_of("ndcg@10", contests)),
    ):
        bench.target(label, 100 * share, at_least=93, at_most=97, unit="%")
    bench.target("RMSE, resampling rows", 100 * row_coverage(contests), at_most=93, unit="%")
    for entries, users in bench.size([(100, 480_000), (5000, 4096)], [(10, 10_000)]):
        label = f"Intervals of {entries:,} entries × {users:,} users"
        bench.measure(label, _intervals, entries, users, setup=_board)


def rmse_coverage(contests: int, *, rounds: int = 1000) -> float:
    """Return the share of contests whose interval holds the population's RMSE."""
    return _covered([_contest(n).model.by_user("rmse") for n in range(contests)], TRUE_RMSE, rounds)


def row_coverage(contests: int, *, rounds: int = 1000) -> float:
    """Return the same share, when every row is taken for an independent user."""
    squares = (_contest(n).model.losses("rmse") for n in range(contests))
    return _covered([UserTotals(rows, np.ones(len(rows)), root=True) for rows in squares], TRUE_RMSE, rounds)


def difference_coverage(contests: int) -> float:
    """Return the share of contests whose paired interval holds the population's difference in RMSE."""
    held = 0
    for number in range(contests):
        contest = _contest(number)
        gap = compare(contest.rival.by_user("rmse"), contest.model.by_user("rmse"), False, seed=str(number))
        held += gap.low <= _TRUE_GAP <= gap.high
    return held / contests


def coverage_of(metric: str, contests: int, *, rounds: int = 1000) -> float:
    """Return the share for a metric with no closed form, taking its mean over the contests for the truth."""
    totals, values = [], []
    for number in range(contests):
        model = _contest(number).model
        totals.append(model.by_user(metric))
        values.append(model.value(metric))
    return _covered(totals, float(np.mean(values)), rounds)


def _covered(totals: Sequence[UserTotals], true: float, rounds: int) -> float:
    intervals = (bootstrap([entry], False, seed=str(n), rounds=rounds)[0] for n, entry in enumerate(totals))
    return sum(interval.low <= true <= interval.high for interval in intervals) / len(totals)


def _contest(number: int) -> _Contest:
    rng = np.random.default_rng(number)
    user = np.repeat(np.arange(USERS), np.ceil(rng.lognormal(1.4, 0.8, USERS)).astype(int))
    item = (_ITEMS * rng.random(len(user)) ** 3).astype(int)  # a long tail
    user, item = np.divmod(np.unique(user * _ITEMS + item), _ITEMS)
    truth = Truth(user, item, rng.integers(1, 6, len(user)))
    errors = rng.normal(rng.normal(0, _OFFSET, USERS)[user], rng.uniform(*_NOISE, USERS)[user])
    predictions = truth.values + errors
    rival = predictions + rng.normal(0, _RIVAL_OFFSET, USERS)[user]
    both = (Scores(truth.user, truth.item, values) for values in (predictions, rival))
    return _Contest(*(TASKS["rating"].evaluation(truth, scores, _CONTEXT) for scores in both))


def _board(entries: int, users: int) -> list[UserTotals]:
    rng = np.random.default_rng(0)
    rows = rng.integers(1, 7, users).astype(np.float64)
    return [UserTotals(rows * rng.random(users), rows, root=True) for _ in range(entries)]


def _intervals(board: list[UserTotals]) -> None:
    bootstrap(board, False, seed="benchmark")
