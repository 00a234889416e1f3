"""Faults that take minutes or hours, on a clock that the test moves."""

from datetime import UTC, datetime, timedelta

import pytest
import time_machine
from django.conf import settings

from competition.models import Submission
from competition.services.queue import leases
from competition.services.submissions import judging
from tests import cast

pytestmark = [pytest.mark.django_db, pytest.mark.services]


@pytest.fixture
def clock():
    with time_machine.travel(datetime.now(UTC), tick=True) as traveller:
        yield traveller


def test_an_outage_of_storage_fails_no_submission_however_long_it_lasts(clock):
    contest = cast.competition()
    sent = cast.send(contest, cast.join(contest, "ann"))
    away = settings.FILES_DIR.rename(settings.DATA_DIR / "away")
    try:
        for _ in range(2 * leases.MAX_FAULTS):
            assert judging.score_next()
            assert not judging.score_next()
            clock.shift(timedelta(hours=1))
    finally:
        away.rename(settings.FILES_DIR)
    cast.work()
    assert cast.fresh(sent).status == "scored"


@pytest.mark.parametrize(("leaderboard", "next_is_the_suspect"), [("plain", False), ("ladder", True)])
def test_an_entry_whose_worker_died_goes_after_its_teams_others_except_on_a_ladder(
    clock, leaderboard, next_is_the_suspect
):
    contest = cast.competition(leaderboard=leaderboard)
    ann = cast.join(contest, "ann")
    suspect, sound = cast.send(contest, ann), cast.send(contest, ann)
    assert leases.claim_first(judging.waiting()) == suspect
    clock.shift(timedelta(minutes=1))
    leases.recover(Submission)
    assert leases.claim_first(judging.waiting()) == (suspect if next_is_the_suspect else sound)
