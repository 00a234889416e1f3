"""Deadline night beside 0.1.0: readers of a board, a crowd of uploads, and then a rush five times as large.

The clients share the machine with the server. `python -m harness.backing python -m benchmarks deadline` runs it on
PostgreSQL and Redis.
"""

import http.client
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from benchmarks.bench import Bench
from harness.answers import Answers
from harness.load.crowd import Crowd
from harness.load.sites import SLUG, FullSite

_CLIENTS = 16
_SCORE = "from sending to seeing the score"


def run(bench: Bench) -> None:
    ratings, share = bench.ratings(users=600, items=2000, rows=100_000), bench.size(1, 10)
    rates, waits = {}, {}
    for name, release in (("0.1.0", bench.first_release()), ("today", None)):
        with FullSite(bench.scratch / f"small-{name}", ratings, 500 // share, release) as site:
            rates[name] = _board_rates(bench, name, site)
        with FullSite(bench.scratch / f"large-{name}", ratings, 5000 // share, release) as site:
            bench.note(f"{name}, database", "PostgreSQL" if site.env.get("DATABASE_URL") else "SQLite")
            site.manage("export_split", SLUG, "--out", site.folder / "split")
            site.start("serve", "--web-processes", 2)
            _crowd(bench, f"{name}, warming up", site, first=0, senders=8, readers=8, window=2, poll=0.5)
            idle = _crowd(bench, f"{name}, idle", site, first=20, senders=10, readers=4, window=10, poll=1)
            busy = _crowd(
                bench, name, site, first=50, senders=200 // share, readers=200 // share, window=10, poll=5
            )
            waits[name] = busy[_SCORE]
            if not release:
                for kind in ("upload", "leaderboard", "status"):
                    bench.target(
                        f"{kind} in the crowd, against idle", busy[kind] / idle[kind], at_most=10, unit="×"
                    )
                # The page of a large board asks every 15 seconds.
                rush = {"senders": 1000 // share, "readers": 2000 // share, "window": 60 // share, "poll": 15}
                _crowd(bench, "the rush", site, first=500 // share + 50, **rush)
    for kind, rate in rates["today"].items():
        bench.target(f"{kind} a second, against 0.1.0", rate / rates["0.1.0"][kind], at_least=4, unit="×")
    bench.target(
        "A score in the crowd comes sooner by", waits["0.1.0"] / waits["today"], at_least=4, unit="×"
    )


def _board_rates(bench: Bench, name: str, site: FullSite) -> dict[str, float]:
    """Count the whole answers a second that signed-in entrants get, each asking again at once."""
    logins, seconds, rates = site.populate("credentials", 0, _CLIENTS), bench.size(8, 1), {}
    site.start("serve", "--web-processes", 2)

    def read(path: str, until: float, login: tuple[str, str]) -> int:
        headers = {"Authorization": f"Bearer {login[0]}", "Cookie": login[1], "Accept-Encoding": "gzip"}
        line, count = http.client.HTTPConnection("127.0.0.1", site.port), 0
        while time.monotonic() < until:
            line.request("GET", path, headers=headers)
            if not (answer := line.getresponse()).read() or answer.status != 200:
                raise RuntimeError(f"{path} answered {answer.status}")
            count += 1
        line.close()
        return count

    for kind, path in (
        ("Pages", f"/c/{SLUG}/leaderboard/"),
        ("API answers", f"/api/v1/competitions/{SLUG}/leaderboard"),
    ):
        for length in (2, seconds):  # the first warms up
            with ThreadPoolExecutor(_CLIENTS) as pool:
                rates[kind] = sum(pool.map(partial(read, path, time.monotonic() + length), logins)) / length
        bench.note(f"{name}: {kind} a second, {_CLIENTS} clients", rates[kind])
    return rates


def _crowd(
    bench: Bench,
    name: str,
    site: FullSite,
    *,
    first: int,
    senders: int,
    readers: int,
    window: float,
    poll: float,
) -> dict[str, float]:
    """Let some teams upload while others read. Return the median seconds of each kind of request."""
    answers, logins = (
        Answers((site.folder / "split").joinpath),
        site.populate("credentials", first, senders + readers),
    )
    uploads = [(token, answers.attempt(first + number)) for number, (token, _) in enumerate(logins[:senders])]
    crowd = Crowd(site, SLUG, window=window, poll=poll)
    scores = crowd.run(uploads, [cookie for _, cookie in logins[senders:]])
    bench.note(
        f"{name}: {senders:,} uploads in {window} s, {readers:,} readers", f"statuses {dict(crowd.statuses)}"
    )
    for kind, seconds in crowd.seconds.items():
        bench.note(f"  {kind}", f"median {statistics.median(seconds):.3f} s, slowest {max(seconds):.3f} s")
    holds = max(crowd.statuses) < 400 and scores == [file.quiz for _, file in uploads]
    bench.check(
        f"{name}: no request failed, and every score is right", holds and "is locked" not in site.log()
    )
    return {kind: statistics.median(seconds) for kind, seconds in crowd.seconds.items()}
