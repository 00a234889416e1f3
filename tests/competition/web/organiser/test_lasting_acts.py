"""An act that costs somebody a rank, a place or the chance to reopen says so first."""

from datetime import timedelta

import pytest
from django.utils import timezone

from competition.models import Competition, OutgoingMail, Submission
from competition.services.accounts import users
from competition.services.entrants import admission, eligibility, teams
from competition.services.guards.errors import WrongState
from competition.services.guards.usernames import find_user
from competition.services.queue import leases
from competition.services.results import prizes, reveal
from competition.services.setup import deletion, rules
from competition.services.workers import job_runner, sweep
from tests import cast
from tests.competition.web.organiser.paper import address, confirm, fields, words


@pytest.fixture
def ann(contest):
    """A member of the team of ann and bob, which has a score."""
    ann = cast.join(contest, "ann")
    cast.merge(contest, ann, cast.join(contest, "bob"))
    cast.submit(contest, ann)
    return ann


def standing(contest, person):
    return cast.team_of(contest, person).standing


def test_a_co_organiser_is_added_only_after_seeing_who_loses_a_rank(site, contest, ann):
    question = site.post(address("people", contest), {"username": "ann"})
    assert "the team ann (ann, bob) loses its rank" in words(question)
    assert (standing(contest, ann), contest.organisers.count()) == ("ranked", 1)
    confirm(site, question)
    assert standing(contest, ann) == "unranked"
    bob = cast.browser(find_user("bob"))
    assert "ann now has an organiser's rights here, so your team is no longer ranked" in words(
        bob.get("/c/prize/")
    )


def test_a_confirmation_that_is_out_of_date_asks_again(site, contest, ann):
    question = site.post(address("people", contest), {"username": "ann"})
    cast.merge(contest, ann, cast.join(contest, "cy"))
    assert "(ann, bob, cy) loses its rank" in words(confirm(site, question))
    assert standing(contest, ann) == "ranked"


def test_an_administrator_is_made_only_after_seeing_every_team_that_it_unranks(contest, ann):
    other = cast.competition("other", title="Other prize")
    cast.submit(other, cast.join(other, ann))
    site = cast.browser(cast.user("root", is_superuser=True))
    question = site.post(f"/people/{ann.pk}/", {"role": "administrator"})
    assert "In prize, the team ann (ann, bob) loses" in words(question)
    assert "In Other prize, the team ann (ann) loses" in words(question)
    assert not cast.fresh(ann).is_superuser
    confirm(site, question)
    assert [standing(each, ann) for each in (contest, other)] == ["unranked", "unranked"]


def test_a_team_is_ranked_again_by_a_logged_act_once_its_organiser_has_stepped_down(site, contest, ann):
    cast.user("root", is_superuser=True)
    users.set_role(ann, "administrator")
    again = address("rank_again", contest, cast.team_of(contest, ann).pk)
    assert "is an organiser, so ann cannot be ranked" in words(site.post(again))
    assert "Rank again" not in words(site.get(address("teams", contest)))
    users.set_role(ann, "participant")
    assert "Rank again" in words(site.get(address("teams", contest)))
    confirm(site, site.post(again))
    assert "could see what organisers see: ann" in words(cast.browser().get("/c/prize/verify/"))
    eligibility.disqualify(cast.team_of(contest, ann), "olga", "A slip")
    eligibility.reinstate(cast.team_of(contest, ann), "olga")
    assert prizes.winner(cast.close_and_reveal(contest)).name == "ann"


def test_a_team_is_reinstated_unranked_if_a_member_organised_meanwhile(contest, ann):
    team = cast.team_of(contest, ann)
    eligibility.disqualify(team, "olga", "Two accounts")
    admission.add_organiser(contest, "olga", "ann")
    admission.remove_organiser(contest, "olga", ann)
    eligibility.reinstate(team, "olga")
    assert standing(contest, ann) == "unranked"
    assert prizes.winner(cast.close_and_reveal(contest)) is None


def test_someone_who_becomes_an_organiser_while_the_reveal_waits_is_not_ranked(contest, ann):
    reveal.start(cast.close(contest), "olga")
    admission.add_organiser(contest, "olga", "ann")
    cast.work()
    assert prizes.winner(cast.fresh(contest)) is None


def test_ticking_the_automatic_reveal_of_a_closed_competition_asks_as_the_reveal_does(site, contest, ann):
    cast.close(contest)
    page = address("settings", contest)
    asked = site.post(page, fields(site.get(page), "title") | {"auto_reveal": "on"})
    sweep.sweep()
    assert cast.fresh(contest).reveal_started_at is None
    assert "This cannot be undone" in words(asked)
    site.post(page, fields(asked, "title") | {"confirmed": asked.context["question"].key})
    sweep.sweep()
    assert cast.fresh(contest).reveal_started_at


def fail(row):
    Submission.objects.filter(pk=row.pk).update(status="failed", finished_at=timezone.now())


def test_an_automatic_reveal_waits_for_queued_and_failed_entries_and_says_so_once(
    site, contest, ann, settings
):
    settings.HAS_MAIL = True
    contest.organisers.update(email="olga@example.org")
    best = cast.send(contest, cast.join(contest, "cy"), cast.predictions(contest, 0.1))
    rules.change(contest, "olga", auto_reveal=True)
    cast.close(contest)
    sweep.sweep()
    fail(best)
    sweep.sweep()
    sweep.sweep()
    assert cast.fresh(contest).reveal_started_at is None
    assert "The automatic reveal is waiting" in words(site.get(address("dashboard", contest)))
    assert [mail.to for mail in OutgoingMail.objects.all()] == ["olga@example.org"]
    site.post(address("score_failed_again", contest))
    cast.work()
    sweep.sweep()
    cast.work()
    assert prizes.winner(cast.fresh(contest)).name == "cy"


@pytest.mark.parametrize(("mended", "winner"), [(True, "cy"), (False, "ann")])
def test_a_reveal_stops_for_an_entry_that_fails_while_it_waits(site, contest, ann, mended, winner):
    best = cast.send(contest, cast.join(contest, "cy"), cast.predictions(contest, 0.1))
    reveal.start(cast.close(contest), "olga")
    fail(best)
    cast.work()
    assert f"ubmission {best.pk} failed on the server" in words(site.get(address("dashboard", contest)))
    if mended:
        site.post(address("score_failed_again", contest))
    site.post(address("reveal", contest))
    cast.work()
    assert prizes.winner(cast.fresh(contest)).name == winner


@pytest.mark.parametrize("kind", ["public", "link", "approval"])
def test_a_removed_person_stays_out_until_approved_and_then_has_their_entries_back(site, contest, kind):
    cy = cast.join(contest, "cy")
    sent = cast.submit(contest, cy)
    Competition.objects.update(entry=kind)
    question = site.post(address("remove_participant", contest, cy.pk))
    assert "The team cy is left empty, and loses its rank" in words(question)
    confirm(site, question)
    link, outside = f"/join/{contest.invite_code}/", cast.browser(cy)
    assert "You have been removed" in words(outside.get(link))
    assert outside.post(link).status_code == 403
    assert outside.get("/c/prize/data/probe.csv").status_code in (403, 404)
    site.post(address("answer_request", contest, cy.join_requests.get().pk), {"answer": "approve"})
    assert (cast.team_of(contest, cy), standing(contest, cy)) == (sent.team, "ranked")


def test_removing_a_founder_leaves_the_team_ranked_under_a_members_name(site, contest, ann):
    confirm(site, site.post(address("remove_participant", contest, ann.pk)))
    assert list(contest.teams.filter(model="").values_list("name", "standing")) == [("bob", "ranked")]


def remove_and_approve(contest, person, meanwhile=lambda: None):
    admission.remove_participant(contest, "olga", person)
    meanwhile()
    admission.answer_request(person.join_requests.get(), "olga", approve=True)
    return cast.team_of(contest, person)


def test_a_person_who_was_removed_by_mistake_returns_to_their_team_even_after_the_close(contest, ann):
    team = cast.team_of(contest, ann)
    cast.close(contest)
    assert remove_and_approve(contest, ann) == team


def test_nobody_returns_to_a_team_that_has_merged_since(contest, ann):
    bob, cy = find_user("bob"), cast.join(contest, "cy")
    assert remove_and_approve(contest, ann, lambda: cast.merge(contest, bob, cy)).memberships.count() == 1


@pytest.mark.parametrize("name", ["ann", "cy"])
def test_removal_and_approval_lift_no_disqualification(contest, ann, name):
    person = cast.join(contest, ann if name == "ann" else name)
    eligibility.disqualify(cast.team_of(contest, person), "olga", "Two accounts")
    assert remove_and_approve(contest, person).standing == "disqualified"


def test_removal_and_approval_rank_no_organisers_entries(contest, ann):
    admission.add_organiser(contest, "olga", "bob")
    teams.leave(contest, find_user("bob"))
    assert remove_and_approve(contest, ann).standing == "unranked"


def test_nobody_drops_off_the_grade_sheet_during_the_reveal(contest, ann):
    reveal.start(cast.close(contest), "olga")
    with pytest.raises(WrongState, match="Try again once"):
        admission.remove_participant(contest, "olga", ann)
    with pytest.raises(WrongState, match="Try again once"):
        deletion.delete_account(ann)


def test_a_disqualification_does_not_set_off_a_reveal_that_was_waiting(contest, ann):
    fail(cast.send(contest, ann))
    rules.change(contest, "olga", auto_reveal=True)
    cast.close(contest)
    sweep.sweep()
    eligibility.disqualify(cast.team_of(contest, ann), "olga", "Two accounts")
    sweep.sweep()
    assert cast.fresh(contest).reveal_started_at is None


def test_a_worker_that_saw_the_reveal_before_a_team_was_unranked_cannot_claim_it(contest, ann):
    reveal.start(cast.close(contest), "olga")
    seen = job_runner.waiting().get()
    admission.add_organiser(contest, "olga", "ann")
    assert not leases.still_held(seen).exists()


def test_deleting_an_account_first_names_what_it_costs(site, contest, organiser):
    assert "olga is the only organiser of prize" in words(site.get("/accounts/delete/"))
    cy = cast.join(contest, "cy")
    cast.submit(contest, cy)
    contest.organisers.add(cast.user("deputy"))
    assert "only organiser" not in words(site.get("/accounts/delete/"))
    assert "the team cy is left empty" in words(cast.browser(cy).get("/accounts/delete/"))
    cast.close_and_reveal(contest)
    assert "The grade sheet of prize keeps the row" in words(cast.browser(cy).get("/accounts/delete/"))


def test_nothing_is_scheduled_after_the_close(site, contest):
    page, late = address("settings", contest), {"name": "Too late", "at": "2041-08-01T12:00"}

    def save(**changes):
        return words(site.post(page, fields(site.get(page), "title") | changes, follow=True))

    assert "would come after the close" in save(closes_at="2041-07-01T12:00", merger_deadline=late["at"])
    save(closes_at="2041-07-01T12:00")
    assert "after the deadline, 2041-07-01 12:00" in words(site.post(address("prizes", contest), late))
    site.post(address("prizes", contest), {"name": "In time", "at": "2041-06-01T12:00"})
    assert "In time is judged at 2041-06-01" in save(closes_at="2041-05-01T12:00")
    assert cast.fresh(contest).closes_at.month == 7


def test_a_competition_closed_by_hand_can_reopen_for_less_time_than_its_prizes_need(contest):
    prizes.add_progress_prize(contest, "olga", "Next year", timezone.now() + timedelta(days=365))
    cast.close(contest)
    assert rules.change(contest, "olga", closes_at=timezone.now() + timedelta(days=1)).state == "open"


def test_closing_by_hand_asks_as_the_reveal_does_if_that_is_automatic(site, contest):
    rules.change(contest, "olga", auto_reveal=True)
    question = site.post(address("close", contest))
    assert ("This cannot be undone" in words(question), cast.fresh(contest).state) == (True, "open")
    confirm(site, question)
    assert cast.fresh(contest).state == "closed"


def test_a_forms_question_is_asked_without_a_script_too(site, contest):
    cast.close_and_reveal(contest)
    form = fields(site.get(address("dashboard", contest)), "question")
    question = site.post(address("bundle", contest), form)
    assert ("go to anyone, for good" in words(question), contest.jobs.filter(kind="bundle").count()) == (
        True,
        0,
    )
    confirm(site, question)
    assert contest.jobs.filter(kind="bundle").exists()
