import random
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import pytest
import time_machine

from competition.models import Submission
from competition.services.entrants import admission, teams
from competition.services.guards import access
from competition.services.guards.errors import Forbidden, NotFound, OverLimit, Refusal, WrongState
from competition.services.setup import rules
from competition.services.submissions import accepting, boards
from tests import cast

pytestmark = pytest.mark.django_db
DAY = timedelta(days=1)


@pytest.fixture(autouse=True)
def clock():
    with time_machine.travel(datetime(2031, 1, 1, 12, tzinfo=UTC)) as traveller:
        yield traveller


def pair(contest):
    return cast.join(contest, "host"), cast.join(contest, "guest")


def test_a_merge_brings_members_and_submissions_together():
    contest = cast.competition()
    host, guest = pair(contest)
    cast.submit(contest, host, 0.9)
    better = cast.submit(contest, guest, 0.3)
    cast.merge(contest, host, guest)
    rows = [row for row in boards.page(contest).rows if not row.baseline]
    assert [(row.team, row.score, row.entries) for row in rows] == [("host", better.quiz_score, 2)]


def test_the_daily_limit_is_the_teams_and_follows_someone_who_leaves():
    contest = cast.competition(daily_limit=1)
    host, guest = pair(contest)
    cast.merge(contest, host, guest)
    cast.send(contest, host)
    with pytest.raises(OverLimit):
        cast.send(contest, guest)
    teams.leave(contest, guest)
    with pytest.raises(OverLimit):
        cast.send(contest, guest)


def test_teams_that_together_used_more_than_one_team_could_must_wait_to_merge(clock):
    contest = cast.competition(daily_limit=1)
    host, guest = pair(contest)
    cast.send(contest, host)
    cast.send(contest, guest)
    for when in ("2 submissions today", "2 submissions before today"):
        with pytest.raises(WrongState, match=when):
            cast.merge(contest, host, guest)
        clock.shift(DAY)
    assert cast.merge(contest, host, guest).memberships.count() == 2


@pytest.mark.parametrize("seed", range(4))
def test_no_sequence_of_moves_lets_anyone_see_more_scores_than_one_team_may(seed, clock):
    rng = random.Random(seed)
    contest = cast.competition(daily_limit=2, total_limit=7)
    people = [cast.join(contest, f"person{n}") for n in range(4)]
    seen = {person: set() for person in people}
    for day in range(1, 6):
        for step in range(14):
            one, other = rng.sample(people, 2)
            with suppress(Refusal):
                match rng.choice(("send", "merge", "merge", "leave")):
                    case "send":
                        cast.send(contest, one, f"file {day} {step}")
                    case "merge":
                        cast.merge(contest, one, other)
                    case "leave":
                        teams.leave(contest, one)
            for person in people:
                seen[person] |= set(Submission.objects.filter(team__memberships__user=person))
                assert len(seen[person]) <= min(2 * day, 7)
        clock.shift(DAY)
    assert max(map(len, seen.values())) >= 4


def test_the_size_limit_is_checked_again_on_accepting():
    contest = cast.competition(max_team_size=2)
    host, guest = pair(contest)
    invitation = teams.invite(contest, host, "guest")
    cast.merge(contest, host, cast.join(contest, "quicker"))
    with pytest.raises(WrongState, match="team of 3"):
        teams.accept(contest, guest, invitation.pk)


def test_teams_are_fixed_after_the_merger_deadline(clock):
    contest = cast.competition(merger_deadline=datetime(2031, 1, 2, tzinfo=UTC))
    host, guest = pair(contest)
    cast.merge(contest, host, guest)
    clock.shift(DAY)
    with pytest.raises(WrongState, match="merger deadline"):
        teams.leave(contest, guest)
    with pytest.raises(WrongState, match="merger deadline"):
        cast.merge(contest, host, cast.join(contest, "latecomer"))


def test_an_organiser_cannot_join_a_ranked_team():
    organiser = cast.user("organiser")
    contest = cast.competition(organiser=organiser)
    with pytest.raises(WrongState, match="unranked"):
        cast.merge(contest, cast.join(contest, "host"), cast.join(contest, organiser))


def test_a_merge_never_leaves_too_many_finals():
    contest = cast.competition(max_finals=1)
    host, guest = pair(contest)
    picks = [accepting.choose_final(cast.submit(contest, who), who, chosen=True) for who in (host, guest)]
    cast.merge(contest, host, guest)
    assert [cast.fresh(pick).chosen for pick in picks] == [True, False]


def test_a_name_is_taken_whatever_its_case_and_a_newcomer_gets_a_free_one():
    contest = cast.competition()
    host, guest = pair(contest)
    teams.rename(contest, host, "Newcomer")
    with pytest.raises(Refusal, match="Another team"):
        teams.rename(contest, guest, "  NEWCOMER ")
    for disguised in ("abc\u202edef", "bias\u200b", "bias\u200d", "\u2060", "\u200d"):
        with pytest.raises(Refusal):
            teams.rename(contest, guest, disguised)
    assert cast.team_of(contest, cast.join(contest, "newcomer")).name == "newcomer 2"
    assert cast.team_of(contest, cast.join(contest, "bias")).name == "bias 2"


def test_a_link_only_competition_is_hidden_without_its_current_code():
    contest = cast.competition(entry="link")
    member, stranger = cast.join(contest, "member"), cast.user("stranger")
    assert (list(access.competitions(member)), list(access.competitions(stranger))) == ([contest], [])
    admission.renew_invitation_link(contest, "organiser")
    with pytest.raises(NotFound):
        cast.join(contest, stranger)


def test_entry_by_approval_waits_for_an_organiser():
    contest = cast.competition(entry="approval")
    welcome, unwelcome = cast.join(contest, "welcome"), cast.join(contest, "unwelcome")
    assert cast.team_of(contest, welcome) is None
    admission.answer_request(welcome.join_requests.get(), "organiser", approve=True)
    admission.answer_request(unwelcome.join_requests.get(), "organiser", approve=False)
    assert cast.team_of(contest, welcome).name == "welcome"
    with pytest.raises(Forbidden, match="declined"):
        cast.join(contest, unwelcome)
    rules.change(contest, "organiser", entry="public")
    assert cast.team_of(contest, cast.join(contest, unwelcome))
