from datetime import UTC, datetime, timedelta

import pytest
import time_machine

from competition.services.guards.errors import WrongState
from competition.services.results import prizes
from tests import cast

pytestmark = pytest.mark.django_db
START = datetime(2031, 1, 1, 12, tzinfo=UTC)
DAY, SECOND = timedelta(days=1), timedelta(seconds=1)


@pytest.fixture(autouse=True)
def clock():
    with time_machine.travel(START, tick=False) as traveller:
        yield traveller


def test_the_last_call_begins_with_the_first_score_to_reach_the_target_and_never_restarts(clock):
    organiser = cast.user("organiser")
    contest = cast.competition(organiser=organiser, target_improvement=0.1, last_call_days=30)
    leader, chaser = cast.join(contest, "leader"), cast.join(contest, "chaser")
    cast.submit(contest, leader, 2)
    cast.submit(contest, cast.join(contest, organiser), 0.1)
    assert cast.fresh(contest).closes_at is None
    clock.shift(DAY)
    cast.submit(contest, leader, 0.4)
    ends = START + 31 * DAY
    clock.move_to(ends - SECOND)
    cast.submit(contest, chaser, 0.2)
    assert cast.fresh(contest).closes_at == ends
    clock.move_to(ends + SECOND)
    with pytest.raises(WrongState, match="closed"):
        cast.send(contest, leader)


def test_the_last_call_does_not_put_off_an_earlier_deadline():
    contest = cast.competition(target_improvement=0.1, last_call_days=30, closes_at=START + DAY)
    cast.submit(contest, cast.join(contest, "leader"), 0.2)
    assert (cast.fresh(contest).last_call_at, cast.fresh(contest).closes_at) == (START, START + DAY)


def test_a_progress_prize_goes_to_the_best_sent_before_its_date_however_late_it_is_scored(clock):
    contest = cast.competition()
    prizes.add_progress_prize(contest, "organiser", "First year", START + DAY)
    cast.submit(contest, cast.join(contest, "early"), 0.8)
    clock.move_to(START + DAY - SECOND)
    in_time = cast.send(contest, cast.join(contest, "in-time"), cast.predictions(contest, 0.5))
    clock.move_to(START + DAY + SECOND)
    assert not prizes.progress_awards(contest)[0].decided
    cast.submit(contest, cast.join(contest, "late"), 0.1)
    assert prizes.progress_awards(contest)[0].submission == in_time


@pytest.mark.parametrize(("test_noise", "winner"), [(0.3, "player"), (1.5, None)])
def test_there_is_a_winner_only_if_the_target_holds_on_test(test_noise, winner):
    contest = cast.competition(target_improvement=0.1, winner_needs_target=True)
    cast.submit(contest, cast.join(contest, "player"), 0.3, test_noise=test_noise)
    found = prizes.winner(cast.close_and_reveal(contest))
    assert (found and found.name) == winner


def test_a_progress_prize_dated_after_an_early_reveal_is_decided_by_it():
    contest = cast.competition()
    prizes.add_progress_prize(contest, "organiser", "First year", START + 365 * DAY)
    best = cast.submit(contest, cast.join(contest, "player"))
    assert prizes.progress_awards(cast.close_and_reveal(contest))[0].submission == best
