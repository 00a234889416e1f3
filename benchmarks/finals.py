"""A real server at 2,817,131 rows: from an accepted upload to its score, and a reveal of 100 finals.

The peer is the pandas merge script of the `submissions` benchmark, with its imports already done.
"""

import statistics
import subprocess
import time
from pathlib import Path
from typing import Any

import httpx
import polars as pl

from benchmarks import submissions
from benchmarks.bench import Bench
from harness.peak_memory import peak_bytes
from harness.processes import wait_for
from harness.servers import Server

_BOARD = "/api/v1/competitions/finals/leaderboard"


def run(bench: Bench) -> None:
    rows, teams = bench.size((submissions.PRIZE_ROWS, 100), (6_000, 8))
    data = submissions.contest(bench, rows)
    script = submissions.pandas_script
    shuffled = bench.measure("pandas, shuffled", script, data, "shuffled", warm_up=True, repeat=3)
    ordered = bench.measure("pandas, in order", script, data, "ordered", warm_up=True, repeat=3)
    with Server(bench.scratch).start() as server:
        source, share = submissions.source(bench, rows)
        flags = ("--protocol", "random", "--share", share, "--seed", submissions.SEED)
        server.manage("create_competition", "finals", source, *flags)
        clients = [server.client(name) for name in server.tokens(*(f"team{n}" for n in range(teams)))]
        # The first six send the shuffled file, the others the ordered one, which is pandas' best case.
        waits = [_seconds_to_score(server, client, data / "shuffled.csv") for client in clients[:6]]
        bench.note("Accepted to score visible, the worker's first", f"{waits[0]:.3f} s")
        bench.note(
            "Accepted to score visible, median of the next five", f"{statistics.median(waits[1:]):.3f} s"
        )
        bench.target(
            "Slowest of them, as a share of the script's time", max(waits) / shuffled.seconds, at_most=1
        )
        [worker] = server.processes("scores")
        bench.target("Peak memory of the worker", peak_bytes(worker.pid) / 2**20, at_most=500, unit=" MiB")
        for client in clients[6:]:
            _seconds_to_score(server, client, data / "ordered.csv")
        server.manage("close_competition", "finals")
        server.stop()  # so that the command does the reveal itself, and its whole time is counted
        if not bench.quick:
            bench.check("A reveal killed half-way publishes nothing", _killed_half_way(server))
        start = time.perf_counter()
        server.manage("reveal_competition", "finals")
        seconds = time.perf_counter() - start
        bench.note(f"Reveal of {teams} finals and 2 references, intervals included", f"{seconds:.1f} s")
        bench.target(
            "As a share of the script's time for them", seconds / (teams * ordered.seconds), at_most=1
        )
        board = server.start().client().get(_BOARD).json()["rows"]
        first = next(row for row in board if row["rank"] == 1)
        bench.check("The test score agrees with a plain join", _agrees(first, data))


def _seconds_to_score(server: Server, client: httpx.Client, path: Path) -> float:
    client.post("/api/v1/competitions/finals/join").raise_for_status()
    address = f"/api/v1/submissions/{server.submit(client, 'finals', path)}"
    accepted = time.perf_counter()
    wait_for(lambda: client.get(address).json()["quiz_score"], "a score", interval=0.02)
    return time.perf_counter() - accepted


def _killed_half_way(server: Server) -> bool:
    command = [*server.holdout, "manage", "reveal_competition", "finals"]
    with subprocess.Popen(command, env=server.env, stderr=subprocess.PIPE, text=True) as reveal:
        assert reveal.stderr
        under_way = any("Scoring the finals" in line for line in reveal.stderr)
        reveal.kill()
    # The lease would lapse by itself; waiting for that is not part of the reveal's time.
    published = server.call("inside.end_leases")
    return under_way and published == 0


def _agrees(row: dict[str, Any], data: Path) -> bool:
    both = pl.read_csv(data / "split/secret/test.csv").join(
        pl.read_csv(data / "ordered.csv"), on=["user", "item"]
    )
    rmse = both.select(((pl.col("rating") - pl.col("prediction")) ** 2).mean().sqrt()).item()
    return bool(row["score"] == round(rmse, 4) and row["low"] < rmse < row["high"])
