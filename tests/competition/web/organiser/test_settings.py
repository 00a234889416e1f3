from datetime import UTC, datetime
from unittest.mock import ANY

import pytest
import time_machine

from competition.models import Competition
from tests import cast
from tests.competition.web.organiser.paper import address, fields, words

# In 2041 London's clocks skip 01:00 to 02:00 on 31 March, and go over that hour twice on 27 October.
SUMMER = datetime(2041, 7, 1, 11, 0, 37, tzinfo=UTC)
FIRST_HALF_PAST_ONE = datetime(2041, 10, 27, 0, 30, tzinfo=UTC)
SECOND_HALF_PAST_ONE = datetime(2041, 10, 27, 1, 30, tzinfo=UTC)


def drawn(site, contest):
    return fields(site.get(address("settings", contest)), "title")


def save(site, contest, form=None, **changes):
    return site.post(address("settings", contest), (form or drawn(site, contest)) | changes)


def deadline(contest):
    return cast.fresh(contest).closes_at


def test_an_untouched_form_changes_nothing(site, contest):
    Competition.objects.update(
        description="One\n\n  two", closes_at=SUMMER, target_improvement=0.07, auto_reveal=True
    )
    before, lines = Competition.objects.values().get(), contest.events.count()
    assert save(site, contest).status_code == 302
    before["board_mark"] = ANY
    assert (Competition.objects.values().get(), contest.events.count()) == (before, lines)


@pytest.mark.parametrize("at", [SUMMER, FIRST_HALF_PAST_ONE, SECOND_HALF_PAST_ONE])
@pytest.mark.parametrize("change", [{"title": "Renamed"}, {"time_zone": "America/New_York"}])
def test_saving_another_setting_never_moves_a_time(site, contest, at, change):
    Competition.objects.update(closes_at=at)
    assert save(site, contest, **change).status_code == 302
    assert deadline(contest) == at


def test_a_form_drawn_in_winter_and_saved_in_summer_moves_nothing(organiser, contest):
    Competition.objects.update(closes_at=SUMMER)
    with time_machine.travel(datetime(2041, 3, 31, 0, 59, tzinfo=UTC)) as clock:
        site = cast.browser(organiser)
        form = drawn(site, contest)
        clock.shift(120)
        save(site, contest, form, merger_deadline="2041-06-01T12:00")
    assert form["closes_at"] == ["2041-07-01T12:00"]
    assert deadline(contest) == SUMMER
    assert cast.fresh(contest).merger_deadline == datetime(2041, 6, 1, 11, tzinfo=UTC)


def test_a_typed_time_is_read_in_the_zone_on_the_form(site, contest):
    save(site, contest, time_zone="Asia/Kolkata", closes_at="2041-01-10T23:59")
    assert deadline(contest) == datetime(2041, 1, 10, 18, 29, tzinfo=UTC)


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("2041-03-31T01:30", "01:30 on 31 March 2041 does not exist in Europe/London"),
        ("2001-01-01T00:00", "The deadline is in the past"),
        ("9999-12-31T23:59", "Give a date and a time"),
        ("soon", "Give a date and a time"),
    ],
)
def test_a_time_that_cannot_be_is_refused(site, contest, typed, message):
    assert message in words(save(site, contest, closes_at=typed))
    assert deadline(contest) is None


@pytest.mark.parametrize("meant", [FIRST_HALF_PAST_ONE, SECOND_HALF_PAST_ONE])
def test_a_time_that_comes_twice_is_asked_about(site, contest, meant):
    asked = save(site, contest, closes_at="2041-10-27T01:30")
    assert "01:30 BST, before the clocks go back 01:30 GMT, after" in words(asked)
    assert deadline(contest) is None
    save(site, contest, fields(asked, "title"), closes_at_which=meant.isoformat())
    assert deadline(contest) == meant


def test_a_deadline_can_move_between_the_two_like_times(site, contest):
    Competition.objects.update(closes_at=FIRST_HALF_PAST_ONE)
    save(site, contest, closes_at_which=SECOND_HALF_PAST_ONE.isoformat())
    assert deadline(contest) == SECOND_HALF_PAST_ONE


def test_a_deadline_can_leave_a_time_that_comes_twice(site, contest):
    Competition.objects.update(closes_at=FIRST_HALF_PAST_ONE)
    save(site, contest, closes_at="2041-12-01T09:00")
    assert deadline(contest) == datetime(2041, 12, 1, 9, tzinfo=UTC)


def test_a_stale_form_does_not_undo_a_close(site, contest):
    Competition.objects.update(closes_at=SUMMER)
    stale = drawn(site, contest)
    cast.close(contest)
    save(site, contest, stale, daily_limit="3")
    assert (cast.fresh(contest).state, cast.fresh(contest).daily_limit) == ("closed", 3)


def test_a_stale_form_does_not_undo_a_last_call(site, contest):
    save(site, contest, target_improvement="10", last_call_days="30")
    stale = drawn(site, contest)
    cast.submit(contest, cast.join(contest, "ann"), noise=0.1)
    called = deadline(contest)
    assert called is not None
    assert save(site, contest, stale, title="Renamed").status_code == 302
    assert "the last call has begun" in words(save(site, contest, stale, last_call_days="60"))
    assert deadline(contest) == called


def test_overruling_a_newer_deadline_takes_a_second_save(site, contest):
    stale = drawn(site, contest)
    cast.close(contest)
    warned = save(site, contest, stale, closes_at="2041-01-10T12:00")
    assert "changed after you opened the page" in words(warned)
    assert cast.fresh(contest).state == "closed"
    save(site, contest, fields(warned, "title"))
    assert deadline(contest) == datetime(2041, 1, 10, 12, tzinfo=UTC)


def test_a_tick_can_be_set_and_cleared(site, contest):
    save(site, contest, auto_reveal="on")
    assert cast.fresh(contest).auto_reveal
    save(site, contest, auto_reveal=[])
    assert not cast.fresh(contest).auto_reveal


def test_the_target_is_typed_as_a_percentage(site, contest):
    save(site, contest, target_improvement="7")
    assert cast.fresh(contest).target_improvement == 0.07
    assert drawn(site, contest)["target_improvement"] == ["7.0"]


def test_extending_reads_the_time_in_the_zone_that_the_page_named(site, contest):
    form = fields(site.get(address("extend", contest)), "closes_at")
    Competition.objects.update(time_zone="Asia/Tokyo")
    site.post(address("extend", contest), form | {"closes_at": "2041-07-01T12:00"})
    assert deadline(contest) == datetime(2041, 7, 1, 11, tzinfo=UTC)
    assert cast.fresh(contest).time_zone == "Asia/Tokyo"


def test_a_progress_prize_is_added_in_the_competitions_zone_and_removed(site, contest):
    site.post(address("prizes", contest), {"name": "Half-way", "at": "2041-07-01T12:00"})
    prize = contest.progress_prizes.get()
    assert prize.at == datetime(2041, 7, 1, 11, tzinfo=UTC)
    assert "Half-way" in words(site.get(address("prizes", contest)))
    site.post(address("remove_prize", contest, prize.pk))
    assert not contest.progress_prizes.exists()
