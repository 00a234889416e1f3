"""The real worker and the real queue, with one thing going wrong at a time."""

import os
import signal
from contextlib import nullcontext

import psutil
import pytest

from harness import RATINGS, ledger
from harness.answers import Answers
from harness.backing import Redis
from harness.drill import queue_messages
from harness.drill.traps import Traps
from harness.processes import wait_for
from tests.live import Server
from tests.programs import installed

pytestmark = [pytest.mark.live, pytest.mark.services]


@pytest.fixture(scope="module")
def traps(tmp_path_factory):
    return Traps(tmp_path_factory.mktemp("faults") / "traps")


@pytest.fixture(scope="module")
def broker():
    """Where the tests run on Redis, one of our own, which can be stopped."""
    with installed(Redis) if os.environ.get("REDIS_URL") else nullcontext() as own:
        yield own


@pytest.fixture(scope="module")
def site(tmp_path_factory, traps, broker):
    """`holdout serve` with one scoring process, short leases and a count of every score written."""
    env = traps.env | {"HOLDOUT_LEASE_SECONDS": 3, "REDIS_URL": broker.url if broker else ""}
    with Server(tmp_path_factory.mktemp("site"), env=env).start() as server:
        ledger.count_scorings(server)
        yield server
        print(server.log())


@pytest.fixture(scope="module")
def answers(site):
    site.manage_all(
        ("create_competition", "cup", RATINGS, "--daily-limit", 10),
        ("export_split", "cup", "--out", site.folder / "split"),
        users=["ann"],
    )
    return Answers((site.folder / "split").joinpath)


@pytest.fixture(scope="module")
def ann(site, answers):
    client = site.client("ann")
    client.post("/api/v1/competitions/cup/join").raise_for_status()
    return client


def outcome(site, ann, submission):
    row = site.scored(ann, submission)
    return row["status"], row["quiz_score"], ledger.scorings(site)[submission]


def test_a_worker_killed_in_the_middle_of_a_score_still_ends_in_one_score(site, traps, ann, answers):
    attempt = answers.attempt(1)
    traps.set(attempt.content)
    assert outcome(site, ann, site.submit(ann, "cup", attempt.content)) == ("scored", attempt.quiz, 1)
    assert not traps.is_set(attempt.content)


def test_a_lost_message_still_ends_in_one_score(site, ann, answers):
    attempt = answers.attempt(2)
    with ledger.frozen(site, "scores"):
        submission = site.submit(ann, "cup", attempt.content)
        queue_messages.lose(site)
        assert ledger.status(site, submission) == "queued"
        site.kill("scores")  # Redis may have handed it the message already
    assert outcome(site, ann, submission) == ("scored", attempt.quiz, 1)


@pytest.mark.skipif(not os.environ.get("REDIS_URL"), reason="the embedded queue has no server to lose")
def test_a_worker_that_could_not_acknowledge_a_message_takes_the_next(site, broker, traps, ann, answers):
    during, after = answers.attempt(5), answers.attempt(6)
    traps.set(during.content, signal.SIGSTOP)
    submission = site.submit(ann, "cup", during.content)
    [worker] = wait_for(lambda: [p for p in site.processes("scores") if p.status() == psutil.STATUS_STOPPED])
    broker.stop(signal.SIGKILL)
    worker.resume()
    try:
        wait_for(lambda: "Couldn't ack" in site.log(), "the worker to miss Redis")
    finally:
        broker.start()
    assert outcome(site, ann, submission) == ("scored", during.quiz, 1)
    assert outcome(site, ann, site.submit(ann, "cup", after.content)) == ("scored", after.quiz, 1)


def test_a_file_that_always_kills_its_worker_fails_uses_no_quota_and_blocks_nobody(site, traps, ann, answers):
    def left():
        return ann.get("/api/v1/competitions/cup/team").json()["quota"]["left"]

    poison, sound, before = answers.attempt(3), answers.attempt(4), left()
    traps.set(poison.content, always=True)
    first, second = (site.submit(ann, "cup", attempt.content) for attempt in (poison, sound))
    assert outcome(site, ann, second) == ("scored", sound.quiz, 1)
    assert outcome(site, ann, first) == ("failed", None, 0)
    assert left() == before - 1
