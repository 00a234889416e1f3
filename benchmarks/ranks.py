"""How often every team's true rank lies in its interval, in simulated contests of equal or spread-out teams.

Users have unequal activity, and errors that all teams share. Teams come in five families, whose errors go together.
"""

import time

import numpy as np

from benchmarks.bench import Bench
from scoring.metrics import UserTotals
from scoring.results.intervals import Uncertainty, bootstrap

USERS = 500
_FAMILIES = 5


def run(bench: Bench) -> None:
    contests = bench.size(1000, 3)
    for teams in (5, 50, 500):
        for name, widest in (("equal", 0.0), ("spread out", 0.5)):
            share = coverage(np.linspace(0, widest, teams), contests)
            bench.target(f"{teams} teams, {name}", 100 * share, at_least=93, unit="%")
    alone = [final_board(np.array([0.0, *[0.5] * 49]), number)[1][0] for number in range(contests // 10 + 1)]
    bench.check("A team that is clearly best stands alone", all(row.rank_high == 1 for row in alone))
    for teams in (500, bench.size(5000, 600)):
        totals, start = _entries(np.linspace(0, 0.5, teams), 0), time.perf_counter()
        bootstrap(totals, False, seed="benchmark")
        bench.note(f"Seconds for all intervals of {teams:,} teams", time.perf_counter() - start)


def coverage(handicaps: np.ndarray, contests: int) -> float:
    """Return the share of contests in which each interval holds every rank that its team could truly claim."""
    best, worst = (
        1 + (handicaps[:, None] > handicaps).sum(axis=1),
        (handicaps[:, None] >= handicaps).sum(axis=1),
    )
    held = 0
    for number in range(contests):
        order, rows = final_board(handicaps, number)
        low, high = np.array([(row.rank_low, row.rank_high) for row in rows]).T
        held += bool(((low <= best[order]) & (worst[order] <= high)).all())
    return held / contests


def final_board(handicaps: np.ndarray, number: int) -> tuple[np.ndarray, list[Uncertainty]]:
    """Play one contest. Return the teams in the board's order, and their rows."""
    totals = _entries(handicaps, number)
    order = np.argsort([entry.score() for entry in totals])
    return order, bootstrap([totals[team] for team in order], False, seed=str(number))


def _entries(handicaps: np.ndarray, number: int) -> list[UserTotals]:
    """Return squared errors by user. A team's handicap is what it adds to the expected square."""
    rng = np.random.default_rng([len(handicaps), number])
    rows = np.ceil(rng.lognormal(1.2, 0.6, USERS))
    family = rng.normal(0, 0.2, (_FAMILIES, USERS))[np.arange(len(handicaps)) % _FAMILIES]
    own = rng.normal(size=family.shape) * np.sqrt(0.04 + handicaps[:, None])
    squares = rows * ((rng.normal(0, 0.5, USERS) + family + own) ** 2 + rng.uniform(0.2, 1, USERS))
    return [UserTotals(total, rows, root=True) for total in squares]
