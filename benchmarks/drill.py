"""Break a running server in every way we can during a stream of uploads, and check that none is lost.

It runs on the embedded set-up, then on PostgreSQL and Redis if they are installed, with S3 if SeaweedFS's
`weed` is on the PATH. One file kills every worker that opens it, and at the end the reveal is killed too.
"""

import json
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.bench import Bench
from harness import RATINGS, ledger
from harness.answers import Answers
from harness.backing import Postgres, Redis, Seaweed
from harness.drill import queue_messages, stage
from harness.drill.entrants import Entrants, Receipt
from harness.drill.faults import Faults, make_storage_removable
from harness.drill.traps import Traps
from harness.processes import wait_for
from harness.servers import PATIENCE

SetUp = Callable[[Path, dict[str, str]], AbstractContextManager[stage.Stage]]


@dataclass(frozen=True)
class Size:
    teams: int
    uploads_a_fault: int
    outage: float
    lease: float


FULL = Size(teams=40, uploads_a_fault=70, outage=5, lease=20)
SHORT = Size(teams=4, uploads_a_fault=8, outage=1, lease=3)


def run(bench: Bench) -> None:
    set_ups: dict[str, SetUp] = {"embedded": stage.embedded}
    if Postgres.program() and Redis.program():
        if Seaweed.program():
            set_ups["PostgreSQL, Redis and S3"] = partial(stage.scaled_out, s3=True)
        else:
            set_ups["PostgreSQL, Redis and a shared folder"] = stage.scaled_out
    else:
        bench.note("PostgreSQL and Redis", "not installed, so not drilled")
    for number, (name, set_up) in enumerate(set_ups.items()):
        bench.note("set-up", name)
        drill(bench, set_up, bench.scratch / str(number), bench.size(FULL, SHORT))


def drill(bench: Bench, set_up: SetUp, folder: Path, size: Size) -> None:
    """Drill one set-up, and add what does not hold to `bench.missed`. The log is left in `bench.cache`."""
    traps = Traps(folder / "traps")
    with set_up(folder, traps.env | {"HOLDOUT_LEASE_SECONDS": str(size.lease)}) as staged:
        try:
            faults = _open(staged, traps, folder, size)
            team, poison = faults.entrants.new_attempt()
            traps.set(poison.content, always=True)
            poisoned = faults.entrants.send(team, poison)
            _inflict(bench, faults, size)
            with suppress(TimeoutError):  # the checks say what is stuck
                wait_for(lambda: not ledger.pending(staged.site), timeout=PATIENCE, interval=0.3)
            receipts = [receipt for receipt in faults.entrants.receipts if receipt.submission != poisoned]
            _check_scores(bench, faults, receipts, poisoned)
            _check_reveal(bench, faults, receipts)
        finally:
            (bench.cache / f"drill-{folder.name}.log").write_text(staged.log())


def _open(staged: stage.Stage, traps: Traps, folder: Path, size: Size) -> Faults:
    site, teams = staged.site, [f"team{number}" for number in range(size.teams)]
    site.manage_all(
        ("create_competition", "cup", RATINGS, "--daily-limit", 0, "--auto-reveal"),
        ("export_split", "cup", "--out", folder / "split"),
        users=teams,
    )
    message = queue_messages.waiting(site)[0]
    ledger.count_scorings(site)
    if not staged.bucket:
        make_storage_removable(site.data_dir)
    staged.start()
    entrants = Entrants(site, "cup", Answers((folder / "split").joinpath), teams)
    return Faults(staged, entrants, traps, message, size.outage)


def _inflict(bench: Bench, faults: Faults, size: Size) -> None:
    """Strike with each fault, a quarter of the way into its share of the stream."""
    entrants, seconds = faults.entrants, 1.5 * size.outage
    with ThreadPoolExecutor(1) as clients:
        for name, fault in faults.by_name().items():
            before, start = len(entrants.setbacks), time.monotonic()
            stream = clients.submit(entrants.stream, size.uploads_a_fault, seconds)
            time.sleep(seconds / 4)
            fault()
            stream.result()
            retried = dict(Counter(entrants.setbacks[before:])) or "nothing"
            bench.note(name, f"{time.monotonic() - start:.0f} s; clients retried {retried}")


def _check_scores(bench: Bench, faults: Faults, receipts: list[Receipt], poisoned: int) -> None:
    site, rows = faults.stage.site, faults.entrants.submissions()
    files = {receipt.attempt.content for receipt in receipts}
    ids = {receipt.submission for receipt in receipts}
    taken_up = ledger.query(site, "SELECT count(*) FROM competition_submission WHERE claims > 1")[0][0]
    bench.target("uploads acknowledged", len(files), at_least=500)
    bench.note("submissions that a worker had to take up again", taken_up)
    bench.check("none is stuck", not ledger.pending(site))
    bench.check(
        "each file made one submission, however often it was sent", len(rows) - 1 == len(ids) == len(files)
    )
    bench.check("each was scored exactly once", ledger.scorings(site) == Counter(ids))
    bench.check(
        "each has the quiz score that was worked out independently",
        all(rows[receipt.submission]["quiz_score"] == receipt.attempt.quiz for receipt in receipts),
    )
    bench.check("the file that kills its worker has failed", rows[poisoned]["status"] == "failed")
    bench.check("an outage was never answered with a 500", "500" not in faults.entrants.setbacks)
    expected = [(best.team, best.attempt.quiz) for best in _best(receipts, "quiz", each=1)]
    bench.check("the quiz board is right", _ranked(faults.entrants.board()) == expected)


def _check_reveal(bench: Bench, faults: Faults, receipts: list[Receipt]) -> None:
    finals = _best(receipts, "quiz", each=2)
    faults.traps.set(finals[-1].attempt.content)
    site = faults.stage.site
    site.manage("close_competition", "cup")
    waits = "SELECT 1 FROM competition_event WHERE action = 'the reveal is waiting'"
    wait_for(lambda: ledger.query(site, waits), "the reveal to wait for the failed file", timeout=PATIENCE)
    site.call("inside.start_reveal")
    wait_for(lambda: faults.entrants.board()["board"] == "test", "the reveal", timeout=PATIENCE, interval=0.3)
    bench.check("the reveal was killed on its way", not faults.traps.is_set(finals[-1].attempt.content))
    expected = [(best.team, best.attempt.test) for best in _best(finals, "test", each=1)]
    bench.check("the final board is right", _ranked(faults.entrants.board()) == expected)
    site.manage("reveal_competition", "cup", "--publish-bundle")
    (site.folder / "bundle.zip").write_bytes(site.client().get("/api/v1/competitions/cup/bundle").content)
    (site.folder / "receipts.json").write_text(json.dumps(faults.entrants.answers))
    verified = site.run("verify", "bundle.zip", "--receipt", "receipts.json", check=False)
    bench.check("every receipt stands in one unbroken chain", verified.returncode == 0)


def _best(receipts: list[Receipt], on: str, *, each: int) -> list[Receipt]:
    """Return each team's best few, best first, the earlier winning a tie."""
    taken: Counter[str] = Counter()
    best = []
    for receipt in sorted(set(receipts), key=lambda sent: (getattr(sent.attempt, on), sent.submission)):
        taken[receipt.team] += 1
        if taken[receipt.team] <= each:
            best.append(receipt)
    return best


def _ranked(board: dict[str, Any]) -> list[tuple[str, float]]:
    return [(row["team"], row["score"]) for row in board["rows"] if row["rank"]]
