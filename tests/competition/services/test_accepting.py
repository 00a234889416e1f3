from datetime import UTC, datetime, timedelta

import pytest
import time_machine

from competition import storage
from competition.models import Submission
from competition.services.entrants import eligibility
from competition.services.guards.errors import Forbidden, OverLimit, TooLarge, Unavailable, WrongState
from competition.services.setup import rules
from competition.services.submissions import accepting, quota
from tests import cast

pytestmark = pytest.mark.django_db
NOON = datetime(2031, 3, 29, 12, tzinfo=UTC)
SECOND = timedelta(seconds=1)


def at(moment):
    return time_machine.travel(moment, tick=False)


def test_the_deadline_holds_to_the_second_and_what_came_in_time_counts():
    contest = cast.competition(closes_at=NOON)
    player = cast.join(contest, "player")
    with at(NOON - SECOND):
        in_time = cast.send(contest, player)
    for moment in (NOON, NOON + SECOND):
        with at(moment), pytest.raises(WrongState, match="closed at 2031-03-29 12:00 UTC"):
            cast.send(contest, player)
    with at(NOON + timedelta(hours=5)):
        cast.work()
        cast.close_and_reveal(contest)
    assert cast.fresh(in_time).is_final


def test_nothing_is_accepted_before_the_opening_time():
    contest = cast.competition(opens_at=NOON)
    player = cast.join(contest, "player")
    with at(NOON - SECOND), pytest.raises(WrongState, match="not opened"):
        cast.send(contest, player)
    with at(NOON):
        assert cast.send(contest, player).status == "queued"


@pytest.mark.parametrize(
    ("zone", "sent", "midnight"),
    [
        ("UTC", NOON, datetime(2031, 3, 30, tzinfo=UTC)),
        ("Asia/Kolkata", NOON, datetime(2031, 3, 29, 18, 30, tzinfo=UTC)),
        # Berlin's 30 March 2031 has 23 hours.
        ("Europe/Berlin", datetime(2031, 3, 29, 23, tzinfo=UTC), datetime(2031, 3, 30, 22, tzinfo=UTC)),
        # Havana's 9 March 2031 begins at 01:00.
        ("America/Havana", datetime(2031, 3, 8, 17, tzinfo=UTC), datetime(2031, 3, 9, 5, tzinfo=UTC)),
    ],
)
def test_the_daily_limit_resets_at_midnight_in_the_competitions_zone(zone, sent, midnight):
    contest = cast.competition(daily_limit=1, time_zone=zone)
    player = cast.join(contest, "player")
    with at(sent):
        cast.send(contest, player)
        assert quota.remaining(contest, cast.team_of(contest, player)).resets_at.astimezone(UTC) == midnight
    with at(midnight - SECOND), pytest.raises(OverLimit, match="daily limit of 1"):
        cast.send(contest, player)
    with at(midnight + SECOND):
        assert cast.send(contest, player).status == "queued"


def test_the_total_limit_does_not_reset():
    contest = cast.competition(total_limit=1)
    player = cast.join(contest, "player")
    cast.send(contest, player)
    with at(NOON), pytest.raises(OverLimit, match="total limit of 1"):
        cast.send(contest, player)


def test_an_invalid_file_names_its_line_and_uses_no_quota():
    contest = cast.competition(daily_limit=1)
    player = cast.join(contest, "player")
    lines = cast.predictions(contest).splitlines()
    lines[6] = lines[6].rsplit(",", 1)[0] + ",four"
    invalid = cast.submit(contest, player, content="\n".join(lines) + "\n")
    assert (invalid.status, invalid.quiz_score) == ("invalid", None)
    assert "line 7" in invalid.error
    assert cast.submit(contest, player).status == "scored"


def test_a_stream_of_invalid_files_is_slowed_for_that_team_alone(settings):
    settings.INVALID_UPLOAD_LIMIT = 2
    contest = cast.competition()
    careless, careful = cast.join(contest, "careless"), cast.join(contest, "careful")
    for junk in ("a", "b"):
        cast.submit(contest, careless, content=junk)
    with pytest.raises(OverLimit, match="2 invalid files"):
        cast.send(contest, careless)
    assert cast.send(contest, careful).status == "queued"
    with at(datetime.now(UTC) + timedelta(minutes=11)):
        assert cast.send(contest, careless).status == "queued"


def test_an_identical_file_is_recognised_even_when_the_quota_is_spent():
    contest = cast.competition(daily_limit=1)
    player, rival = cast.join(contest, "player"), cast.join(contest, "rival")
    content = cast.predictions(contest)
    first = cast.send(contest, player, content)
    again = accepting.accept(contest, player, cast.upload(content))
    assert (again.submission, again.duplicate) == (first, True)
    assert cast.send(contest, rival, content) != first


def test_a_file_over_the_size_limit_is_refused():
    contest = cast.competition()
    with pytest.raises(TooLarge):
        cast.send(contest, cast.join(contest, "player"), b"1" * (accepting.size_limit(contest) + 1))


def test_an_upload_that_cannot_be_stored_leaves_no_row(monkeypatch):
    contest = cast.competition()
    player = cast.join(contest, "player")

    def full(name, source):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(storage, "store", full)
    with pytest.raises(Unavailable):
        cast.send(contest, player)
    assert not Submission.objects.filter(user=player).exists()


def test_a_disqualified_team_is_told_why():
    contest = cast.competition()
    player = cast.join(contest, "player")
    eligibility.disqualify(cast.team_of(contest, player), "organiser", "Two accounts")
    with pytest.raises(Forbidden, match="Two accounts"):
        cast.send(contest, player)


def test_a_closed_competition_reopens_until_the_reveal_starts():
    contest = cast.competition()
    player = cast.join(contest, "player")
    cast.close(contest)
    rules.change(contest, "organiser", closes_at=NOON)
    assert cast.submit(contest, player).status == "scored"
    cast.close_and_reveal(contest)
    with pytest.raises(WrongState, match="the reveal has started"):
        rules.change(contest, "organiser", closes_at=NOON)


def test_a_team_chooses_no_more_finals_than_the_rules_allow():
    contest = cast.competition(max_finals=1)
    player = cast.join(contest, "player")
    first, second = cast.submit(contest, player), cast.submit(contest, player)
    accepting.choose_final(first, player, chosen=True)
    accepting.choose_final(first, player, chosen=True)
    with pytest.raises(WrongState, match="Drop one first"):
        accepting.choose_final(second, player, chosen=True)
    accepting.choose_final(first, player, chosen=False)
    assert accepting.choose_final(second, player, chosen=True).chosen


def test_a_retry_after_the_close_is_told_that_the_file_arrived():
    contest = cast.competition()
    player, content = cast.join(contest, "player"), cast.predictions(contest)
    first = cast.send(contest, player, content)
    cast.close(contest)
    with pytest.raises(WrongState, match=f"arrived in time, as submission {first.pk}"):
        cast.send(contest, player, content)
