"""The server at the Netflix Prize's size of 5,000 teams and 50,000 submissions.

Files are small (3,600 predictions), so that the figures are the server's own; `finals` has large ones. The
database is the embedded one, unless DATABASE_URL names a server: `python -m harness.backing python -m
benchmarks load` runs this on PostgreSQL and Redis.
"""

import time
from contextlib import ExitStack

from benchmarks.bench import Bench
from harness import ledger
from harness.answers import Answers
from harness.load.sites import SLUG, FullSite
from harness.processes import wait_for
from harness.servers import Server, bearer

_LARGE_SPLIT = {"users": 48_000, "items": 17_770, "rows": 10_000_000}
_SMALL_SPLIT = {"users": 10_000, "items": 5_000, "rows": 2_000_000}


def run(bench: Bench) -> None:
    teams = bench.size(5000, 1000)
    with ExitStack() as stack:
        ratings = bench.ratings(users=600, items=2000, rows=100_000)
        small, large = (
            stack.enter_context(FullSite(bench.scratch / str(count), ratings, count))
            for count in (teams // 10, teams)
        )
        large.manage("export_split", SLUG, "--out", bench.scratch / "split")
        answers = Answers((bench.scratch / "split").joinpath)
        bench.note("database", "PostgreSQL" if large.env.get("DATABASE_URL") else "SQLite")
        bench.note("teams, of ten submissions each", f"{teams // 10:,}, then {teams:,}")
        _compare(bench, "quiz board: ", "board_costs", small, large, judged=True)
        _compare(bench, "", "other_costs", small, large, judged=False)
        _throughput(bench, large, teams)
        _fairness(bench, large, answers)
        for server in (small, large):
            server.manage("close_competition", SLUG)
        seconds = [_time_reveal(server) for server in (small, large)]
        bench.note("reveal of two finals a team", "{:.1f} s, then {:.1f} s".format(*seconds))
        _compare(bench, "final board: ", "board_costs", small, large, judged=True)


def _compare(bench: Bench, title: str, probe: str, small: Server, large: Server, *, judged: bool) -> None:
    before, after = (server.call(f"load.probes.{probe}", SLUG) for server in (small, large))
    for name, (seconds, queries) in after.items():
        few_seconds, few_queries = before[name]
        times = f"{1000 * few_seconds:.1f} ms, then {1000 * seconds:.1f} ms"
        bench.note(title + name, f"{times}; {few_queries} queries, then {queries}")
        if judged or name in ("search of the board", "organiser's dashboard"):
            bench.target(f"{title}{name}, slower by", seconds / few_seconds, at_most=2, unit="×")
            bench.check(f"{title}{name}, no more queries", queries <= few_queries)


def _throughput(bench: Bench, server: Server, teams: int) -> None:
    """Count scores a second through the real queue, with a backlog that never runs out, once the workers are warm."""
    seconds = bench.size(10, 2)
    server.call("load.population.queue_up", SLUG, teams, 2 * teams)
    for workers in (1, 2):
        server.start("worker", "--workers", workers)
        _wait_for_scores(server, 20)
        time.sleep(seconds / 2)
        start, waiting = time.perf_counter(), ledger.pending(server)
        time.sleep(seconds)
        rate = (waiting - ledger.pending(server)) / (time.perf_counter() - start)
        server.stop()
        bench.note(f"scores a second, {workers} worker(s), {waiting:,} waiting", rate)
    server.call("load.population.drop_backlog")


def _wait_for_scores(server: Server, count: int) -> None:
    left = ledger.pending(server) - count
    wait_for(lambda: ledger.pending(server) <= left, "the workers to begin", interval=0.2)


def _fairness(bench: Bench, server: Server, answers: Answers) -> None:
    """Time another team's uploads, from sending to seeing the score, while the one worker is kept busy."""
    tokens = list(server.tokens(*(f"team{number}" for number in range(30, 40))).values())

    def slowest_of_five() -> float:
        times = []
        for _ in range(5):
            client = server.client(headers=bearer(tokens.pop()))
            content, start = answers.attempt(1000 + len(tokens)).content, time.perf_counter()
            server.scored(client, server.submit(client, SLUG, content))
            times.append(time.perf_counter() - start)
        return max(times)

    ratings = bench.ratings(**bench.size(_LARGE_SPLIT, _SMALL_SPLIT))
    server.call("load.population.queue_up", SLUG, 1, 2000)
    server.start()
    _wait_for_scores(server, 20)
    bench.target("slowest of 5 scores behind one team's 2,000", slowest_of_five(), at_most=2, unit=" s")
    bench.check("the flood was still waiting", ledger.pending(server) > 0)
    server.call("load.population.drop_backlog")
    server.call("load.population.request_split", ratings)
    wait_for(lambda: _is_splitting(server), "the split to begin", interval=0.2)
    bench.target("slowest of 5 scores during a long split", slowest_of_five(), at_most=2, unit=" s")
    bench.check("the split was still running", _is_splitting(server))
    server.stop()


def _is_splitting(server: Server) -> bool:
    return bool(
        ledger.query(server, "SELECT id FROM competition_job WHERE kind = 'split' AND status = 'running'")
    )


def _time_reveal(server: Server) -> float:
    start = time.perf_counter()
    server.manage("reveal_competition", SLUG, timeout=900)
    return time.perf_counter() - start
