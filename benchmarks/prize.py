"""100 million ratings on SQLite and the file queue: create, download, fit, submit, reveal and verify."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from benchmarks.bench import Bench
from harness.processes import wait_for
from harness.servers import Server, bearer

_TOKEN = "benchmark"
_API = "/api/v1/competitions/prize"


def run(bench: Bench) -> None:
    users, items, rows = bench.size((480_189, 17_770, 100_000_000), (500, 300, 20_000))
    source = bench.ratings(users=users, items=items, rows=rows)

    @contextmanager
    def timed(label: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        bench.note(label, f"{time.perf_counter() - start:.1f} s")

    with Server(bench.scratch, env={"HOLDOUT_METRICS_TOKEN": _TOKEN}).start() as server:
        ours = ("HOLDOUT_", "PYTHONPATH", "DATABASE_URL", "REDIS_URL")
        settings = [f"{name}={value}" for name, value in server.env.items() if name.startswith(ours)]
        create = ["env", *settings, *server.holdout, "manage", "create_competition", "prize", source]
        created = bench.measure_command(f"From {rows:,} ratings to an open competition", create)
        bench.target("Its peak memory", created.peak_gib, at_most=4, unit=" GiB")
        client = server.client("team")
        client.post(f"{_API}/join").raise_for_status()
        login = {"HOLDOUT_URL": server.url, "HOLDOUT_TOKEN": server.token("team")}
        with timed("holdout download, checksums verified"):
            server.run("download", "prize", "-p", "public", env=login, timeout=900)
        with timed("holdout baseline --model bias"):
            server.run("baseline", "public", "--model", "bias", "--out", "bias.csv", timeout=900)
        with timed("Upload and quiz score"):
            scored = server.scored(client, server.submit(client, "prize", bench.scratch / "bias.csv"))
        server.manage("close_competition", "prize")
        with timed("Reveal and bundle"):
            server.manage("reveal_competition", "prize", "--publish-bundle", timeout=900)
        with timed("Then, in the background, three full reports"):
            monitor = server.client(headers=bearer(_TOKEN))
            idle = [f'holdout_queue_{name}{{queue="jobs"}} 0.0' for name in ("depth", "active", "failed")]
            wait_for(
                lambda: {*idle} <= {*monitor.get("/metrics").text.splitlines()}, timeout=1800, interval=1
            )
        with timed("Download the bundle and verify it"):
            (bench.scratch / "bundle.zip").write_bytes(
                client.get(f"{_API}/bundle").raise_for_status().content
            )
            server.run("verify", "bundle.zip", "--commitment", client.get(_API).json()["commitment"])
        quiz, test = (
            {
                row["team"]: row["score"]
                for row in client.get(f"{_API}/leaderboard?board={board}").json()["rows"]
            }
            for board in ("quiz", "test")
        )
        bench.note("RMSE of the bias reference on quiz and test", f"{quiz['bias']:.4f}, {test['bias']:.4f}")
        agrees = scored["quiz_score"] == quiz["bias"] and test["team"] == test["bias"] < test["mean"]
        bench.check("The participant's own bias model scores the same", agrees)
