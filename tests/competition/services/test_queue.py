from datetime import UTC, datetime, timedelta

import pytest
import time_machine

from competition import celery, storage
from competition.models import Submission
from competition.services.files import stored_splits
from competition.services.queue import leases
from competition.services.submissions import judging, rescoring
from competition.services.workers import sweep
from tests import cast

pytestmark = [pytest.mark.django_db, pytest.mark.services]


@pytest.fixture
def contest():
    return cast.competition()


@pytest.fixture
def clock():
    with time_machine.travel(datetime.now(UTC), tick=True) as traveller:
        yield traveller


@pytest.fixture
def wakes(monkeypatch):
    sent = []
    monkeypatch.setattr(celery, "wake", sent.append)
    return sent


def claim():
    """What a worker does before it dies."""
    return leases.claim_first(judging.waiting())


def test_a_submission_is_claimed_once(contest):
    sent = cast.send(contest, cast.join(contest, "player"))
    assert (claim(), claim()) == (sent, None)


def test_the_sweep_sends_again_what_the_queue_lost(contest, wakes):
    sweep.sweep()
    assert wakes == []
    cast.send(contest, cast.join(contest, "player"))
    sweep.sweep()
    assert wakes == [celery.SCORES]


def test_a_dead_workers_submission_is_taken_up_within_a_minute(contest, clock, wakes):
    sent = cast.send(contest, cast.join(contest, "player"))
    claim()
    sweep.sweep()
    assert cast.fresh(sent).status == "scoring"
    clock.shift(timedelta(seconds=55))
    sweep.sweep()
    cast.work()
    assert cast.fresh(sent).status == "scored"


def test_a_worker_that_wakes_after_losing_its_lease_writes_nothing(contest, clock, wakes):
    sent = cast.send(contest, cast.join(contest, "player"))
    stale = claim()
    clock.shift(timedelta(minutes=1))
    sweep.sweep()
    cast.work()
    scored = Submission.objects.filter(pk=sent.pk).values().get()
    with pytest.raises(leases.LeaseLost):
        leases.finish(stale, "invalid", "too late")
    assert Submission.objects.filter(pk=sent.pk).values().get() == scored


def test_a_file_that_kills_every_worker_fails_and_can_be_scored_again(contest, clock, wakes):
    poison = cast.send(contest, cast.join(contest, "player"))
    for _ in range(3):
        assert claim() == poison
        clock.shift(timedelta(minutes=1))
        sweep.sweep()
    assert (cast.fresh(poison).status, claim()) == ("failed", None)
    rescoring.score_again(contest, "organiser", contest.submissions.filter(status="failed"))
    cast.work()
    assert cast.fresh(poison).status == "scored"


@pytest.mark.parametrize(("tries_without_storage", "status"), [(3, "scored"), (9, "failed")])
def test_a_storage_fault_is_retried_and_never_blamed_on_the_file(
    contest, clock, tries_without_storage, status
):
    sent = cast.send(contest, cast.join(contest, "player"))
    path = storage.local_path(sent.file)
    hidden = path.rename(path.with_suffix(".away"))
    for _ in range(tries_without_storage):
        assert judging.score_next()
        assert not judging.score_next()
        clock.shift(timedelta(minutes=5))
    hidden.rename(path)
    cast.work()
    assert cast.fresh(sent).status == status


def test_a_damaged_public_file_is_not_blamed_on_the_submission(contest):
    sent = cast.send(contest, cast.join(contest, "player"))
    cast.split_file(contest, "public/qualifying.csv").write_text("user,item\n1,1\n")
    stored_splits.open_folder.cache_clear()
    cast.work()
    assert (cast.fresh(sent).status, cast.fresh(sent).faults) == ("queued", 1)


def test_one_teams_flood_does_not_hold_up_another(contest):
    flooder, other = cast.join(contest, "flooder"), cast.join(contest, "other")
    for _ in range(6):
        cast.send(contest, flooder)
    single = cast.send(contest, other)
    judging.score_next()
    judging.score_next()
    assert cast.fresh(single).status == "scored"
