"""Merging and leaving: what the page foresees, whom an invitation admits, and what the team is told."""

import gzip
from datetime import UTC, datetime, timedelta

import pytest
import time_machine

from competition.models import Invitation, Submission
from competition.services.entrants import teams
from competition.services.guards.errors import Refusal, WrongState
from competition.services.results import prizes
from competition.services.setup import deletion
from competition.services.submissions import accepting, rescoring
from tests import cast
from tests.competition.web.organiser.paper import fields
from tests.competition.web.pages import words

pytestmark = pytest.mark.django_db
TEAM = "/c/prize/team/"


def chosen(contest, person, noise=1.0, **options):
    return accepting.choose_final(cast.submit(contest, person, noise, **options), person, chosen=True)


def accept(client, page):
    address = f"{TEAM}invitations/{Invitation.objects.get().pk}/"
    return client.post(address, fields(page, "shown") | {"action": "accept"}, follow=True)


def people(contest, *names):
    return [cast.join(contest, name) for name in names]


def test_the_guests_best_choice_takes_the_free_place_and_wins():
    contest = cast.competition(daily_limit=5, total_limit=20)
    ann, bob, cy = people(contest, "ann", "bob", "cy")
    hosts = chosen(contest, ann, 0.9)
    cast.submit(contest, ann, 0.1, test_noise=1.5)
    worse, better = chosen(contest, bob, 0.8), chosen(contest, bob, 0.3)
    cast.submit(contest, cy, 0.5)
    teams.invite(contest, ann, "bob")
    guest = cast.browser(bob)
    page = guest.get(TEAM)
    foreseen = f"Finals Submission {hosts.pk}, theirs (chosen) Submission {better.pk}, yours (chosen) Quota"
    assert f"{foreseen} 1 of 5 left today 16 of 20 left in all" in words(page)
    assert f"submission {worse.pk}, finds no free place" in words(page)
    accept(guest, page)
    assert f"Submission {worse.pk} is no longer chosen" in words(cast.browser(ann).get("/c/prize/"))
    assert prizes.winner(cast.close_and_reveal(contest)).result.submission == better


def test_a_page_that_foresaw_other_finals_merges_nothing():
    contest = cast.competition(max_finals=1)
    ann, bob = people(contest, "ann", "bob")
    mine = chosen(contest, bob)
    teams.invite(contest, ann, "bob")
    guest = cast.browser(bob)
    page = guest.get(TEAM)
    chosen(contest, ann)
    again = accept(guest, page)
    assert "changed after you opened the page" in words(again)
    assert f"submission {mine.pk}, finds no free place" in words(again)
    assert "You are now part of ann" in words(accept(guest, again))


def test_a_notice_stays_for_each_member_until_they_dismiss_it():
    contest = cast.competition()
    ann, bob = people(contest, "ann", "bob")
    cast.merge(contest, ann, bob)
    host = cast.browser(ann)
    host.post(f"{TEAM}notices/dismiss/", fields(host.get(TEAM), "up_to"))
    assert "bob has joined ann" not in words(host.get(TEAM))
    assert cast.api(bob).get("/api/v1/competitions/prize/team").json()["notices"] == ["bob has joined ann."]


def test_a_team_is_told_when_two_finals_are_the_same_predictions():
    contest = cast.competition()
    ann, content = cast.join(contest, "ann"), cast.predictions(contest)
    plain = cast.submit(contest, ann, content=content)
    packed = cast.submit(contest, ann, content=gzip.compress(content.encode()))
    assert f"same predictions as submission {plain.pk}" in " ".join(packed.notes)
    warning = f"same predictions (submissions {plain.pk} and {packed.pk})"
    assert warning not in words(cast.browser(ann).get("/c/prize/submissions/"))
    for row in (plain, packed):
        cast.api(ann).put(f"/api/v1/submissions/{row.pk}/final")
    assert warning in words(cast.browser(ann).get("/c/prize/submissions/"))


def test_teams_that_chose_one_file_are_told_before_and_after_they_merge():
    contest = cast.competition()
    ann, bob = people(contest, "ann", "bob")
    for person in (ann, bob):
        sent = cast.submit(contest, person, content=cast.predictions(contest, seed=1))
        cast.api(person).put(f"/api/v1/submissions/{sent.pk}/final")
    invitation = teams.invite(contest, ann, "bob")
    assert "Some finals are the same predictions" in words(cast.browser(bob).get(TEAM))
    teams.accept(contest, bob, invitation.pk)
    assert "Some finals are the same predictions" in words(cast.browser(ann).get("/c/prize/"))


def test_a_team_is_told_when_a_chosen_final_turns_out_invalid():
    contest = cast.competition()
    ann = cast.join(contest, "ann")
    pick = chosen(contest, ann)
    junk = cast.send(contest, ann, "nonsense")
    Submission.objects.filter(pk=pick.pk).update(parsed_in_claim=0, file=junk.file, sha256=junk.sha256)
    rescoring.score_again(contest, "organiser", Submission.objects.filter(pk=pick.pk))
    cast.work()
    assert f"Submission {pick.pk} was scored again and found invalid" in words(cast.browser(ann).get(TEAM))


@pytest.mark.parametrize("change", ["leaves", "deletes the account", "gains a member"])
def test_an_invitation_lapses_when_the_invited_team_changes(change):
    contest = cast.competition()
    ann, bob, cy, di = people(contest, "ann", "bob", "cy", "di")
    cast.merge(contest, cy, bob)
    invitation = teams.invite(contest, ann, "bob")
    match change:
        case "leaves":
            teams.leave(contest, bob)
        case "deletes the account":
            deletion.delete_account(bob)
        case "gains a member":
            cast.merge(contest, cy, di)
    with pytest.raises(Refusal, match="no longer open"):
        teams.accept(contest, cy, invitation.pk)
    assert "Your invitation to cy has lapsed" in words(cast.browser(ann).get(TEAM))


def test_accepting_what_a_team_mate_has_accepted_is_no_error():
    contest = cast.competition()
    ann, bob, cy = people(contest, "ann", "bob", "cy")
    cast.merge(contest, bob, cy)
    invitation = teams.invite(contest, ann, "bob")
    teams.accept(contest, cy, invitation.pk)
    address, referrer = f"{TEAM}invitations/{invitation.pk}/", {"Referer": f"http://testserver{TEAM}"}
    page = cast.browser(bob).post(address, {"action": "accept"}, headers=referrer, follow=True)
    assert (page.status_code, "ann 3 of 4 places" in words(page)) == (200, True)


def test_a_team_that_is_full_is_not_offered():
    contest = cast.competition(max_team_size=2)
    ann, bob, cy = people(contest, "ann", "bob", "cy")
    teams.invite(contest, ann, "bob")
    cast.merge(contest, ann, cy)
    page = cast.browser(bob).get(TEAM)
    assert "That would make a team of 3" in words(page)
    assert 'value="accept"' not in page.text


@pytest.mark.parametrize(
    ("hours_left", "advice"), [(6, "Teams are fixed before"), (37, "from 2031-01-03 00:00")]
)
def test_teams_over_the_quota_are_told_truly_when_they_can_merge(hours_left, advice):
    """Two entries at one a day need two whole days behind them."""
    noon = datetime(2031, 1, 1, 12, tzinfo=UTC)
    with time_machine.travel(noon):
        contest = cast.competition(daily_limit=1, closes_at=noon + timedelta(hours=hours_left))
        ann, bob = people(contest, "ann", "bob")
        cast.send(contest, ann)
        cast.send(contest, bob)
        with pytest.raises(WrongState, match=advice):
            cast.merge(contest, ann, bob)


def test_a_default_name_follows_its_owner_and_a_chosen_one_stays():
    contest = cast.competition()
    ann, bob = people(contest, "ann", "bob")
    cast.merge(contest, ann, bob)
    teams.leave(contest, ann)
    assert [cast.team_of(contest, person).name for person in (ann, bob)] == ["ann", "bob"]
    cast.merge(contest, ann, bob)
    teams.rename(contest, ann, "Pragmatists")
    teams.leave(contest, ann)
    assert [cast.team_of(contest, person).name for person in (ann, bob)] == ["ann", "Pragmatists"]


def test_deleting_an_account_leaves_other_peoples_names_alone():
    contest = cast.competition()
    cat, dog = people(contest, "cat", "dog")
    teams.rename(contest, dog, "cat 22")
    deletion.delete_account(cat)
    assert cast.team_of(contest, dog).name == "cat 22"


@pytest.mark.services
@pytest.mark.parametrize("like", ["équipe 1", "E\u0301QUIPE 1"])
def test_a_name_is_taken_in_every_case_and_composition(like):
    contest = cast.competition()
    ann, bob = people(contest, "ann", "bob")
    teams.rename(contest, ann, "Équipe 1")
    with pytest.raises(Refusal, match="Another team"):
        teams.rename(contest, bob, like)
