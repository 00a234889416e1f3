"""What people were told is stored, and changes only by a logged act."""

import csv
from datetime import UTC, datetime, timedelta

import pytest
import time_machine

from competition.models import Submission, User
from competition.services.accounts import users
from competition.services.entrants import eligibility, teams
from competition.services.results import prizes
from competition.services.setup import deletion, rules
from competition.services.submissions import rescoring
from competition.services.workers import sweep
from tests import cast
from tests.competition.web.organiser.paper import address, confirm, fields, words

START, DAY = datetime(2031, 1, 1, 12, tzinfo=UTC), timedelta(days=1)
DEADLINE = START + 180 * DAY


@pytest.fixture(autouse=True)
def clock(settings):
    settings.SESSION_COOKIE_AGE = 400 * 24 * 60 * 60
    with time_machine.travel(START) as traveller:
        yield traveller


def overview():
    return words(cast.browser().get("/c/prize/"))


def log(contest):
    return [(line.action, line.detail) for line in contest.events.order_by("pk")]


@pytest.fixture
def race(contest):
    """A prize in one day's time, for which ann leads bob."""
    prizes.add_progress_prize(contest, "olga", "Half-way", START + DAY)
    ann, bob = cast.join(contest, "ann"), cast.join(contest, "bob")
    return ann, bob, cast.submit(contest, ann, 0.3), cast.submit(contest, bob, 0.6)


def test_a_prize_is_logged_once_at_its_date(contest, race, clock):
    best = race[2]
    clock.shift(DAY)
    sweep.sweep()
    sweep.sweep()
    line = f"Half-way goes to ann, with {best.quiz_score:.4f} (submission {best.pk})."
    assert [detail for action, detail in log(contest) if action == "progress prize"] == [line]


@pytest.mark.parametrize("act", ["merge", "rename", "administrator", "disqualify", "score again"])
def test_a_prize_stays_with_its_winner_even_if_no_sweep_came_first(contest, race, clock, act):
    ann, bob, best, _ = race
    clock.shift(DAY)
    match act:
        case "merge":
            cast.merge(contest, bob, ann)
        case "rename":
            teams.rename(contest, ann, "Other")
        case "administrator":
            users.set_role(ann, "administrator")
        case "disqualify":
            eligibility.disqualify(best.team, "olga", "Late report")
        case "score again":
            rescoring.score_again(contest, "olga", Submission.objects.filter(pk=best.pk))
    assert f"Won by ann with {best.quiz_score:.4f}" in overview()


@pytest.mark.parametrize("merged", [False, True])
def test_a_winner_who_deletes_their_account_keeps_the_prize_without_the_name(contest, race, clock, merged):
    ann, bob, best, _ = race
    clock.shift(DAY)
    if merged:
        cast.merge(contest, bob, ann)
    deletion.delete_account(ann)
    assert f"Won by a team named after a deleted account with {best.quiz_score:.4f}" in overview()
    assert "erased a name" in dict(log(contest))


def test_an_organiser_decides_a_prize_again_after_seeing_who_loses_it(site, contest, race, clock):
    _, _, best, second = race
    clock.shift(DAY)
    eligibility.disqualify(best.team, "olga", "Leaked answers")
    assert "The prize stands unless you decide it again" in words(site.get(address("dashboard", contest)))
    question = site.post(address("decide_prize", contest, contest.progress_prizes.get().pk))
    assert "Half-way is taken from ann" in words(question)
    assert "Won by ann" in overview()
    confirm(site, question)
    assert f"Won by bob with {second.quiz_score:.4f}" in overview()
    assert contest.events.latest("pk").actor == "olga"


def test_a_prize_waits_for_an_entry_that_the_server_failed_to_score(site, contest, race, clock):
    lost = cast.send(contest, cast.join(contest, "cy"), cast.predictions(contest, 0.1))
    Submission.objects.filter(pk=lost.pk).update(status="failed")
    clock.shift(DAY)
    sweep.sweep()
    assert "Won by" not in overview()
    site.post(address("score_failed_again", contest))
    cast.work()
    assert "Won by cy" in overview()


def test_a_prize_does_not_wait_for_an_entry_that_could_not_win(contest, organiser, race, clock):
    unranked = cast.send(contest, cast.join(contest, organiser))
    Submission.objects.filter(pk=unranked.pk).update(status="failed")
    clock.shift(DAY)
    assert "Won by ann" in overview()


def sheet(site, contest):
    return list(
        csv.DictReader(site.get(address("results", contest)).content.decode("utf-8-sig").splitlines())
    )


@pytest.fixture
def graded(site, contest):
    for name in ("ann", "bob"):
        person = cast.user(name, full_name=name.title(), student_id=f"0{name}", email=f"{name}@example.org")
        cast.submit(contest, cast.join(contest, person))
    cast.close_and_reveal(contest)
    return sheet(site, contest)


def test_the_grade_sheet_is_fixed_at_the_reveal(site, contest, graded):
    User.objects.filter(username="ann").update(full_name="Bob", student_id="0bob")
    cast.join(contest, "latecomer")
    assert sheet(site, contest) == graded


def test_a_deleted_account_keeps_its_row_and_the_sheet_and_the_log_say_what_went(site, contest, graded):
    deletion.delete_account(User.objects.get(username="bob"))
    assert sheet(site, contest) == [graded[0], graded[1] | {"name": "(erased)", "email": "(erased)"}]
    assert "the full name and the e-mail address erased" in dict(log(contest))["account deleted"]


def test_an_organiser_takes_over_a_corrected_student_id_by_a_logged_act(site, contest, graded):
    User.objects.filter(username="ann").update(student_id="007")
    question = site.post(address("update_grade_details", contest))
    assert "The student id of ann changes from “0ann” to “007”" in words(question)
    assert sheet(site, contest) == graded
    confirm(site, question)
    assert sheet(site, contest) == [graded[0] | {"student_id": "007"}, graded[1]]
    assert log(contest)[-1] == ("updated the grade sheet", "Changed the student id of ann.")


@pytest.fixture
def cheat(contest):
    """An entry that has begun a last call of 30 days."""
    rules.change(contest, "olga", closes_at=DEADLINE, target_improvement=0.1, last_call_days=30)
    return cast.submit(contest, cast.join(contest, "cheat"), 0.05)


def withdraw(site, contest):
    question = site.post(address("withdraw_last_call", contest))
    assert cast.fresh(contest).last_call_at
    confirm(site, question)
    return words(question)


@pytest.mark.parametrize("days_later", [1, 40])
def test_a_false_last_call_is_withdrawn_and_a_real_one_follows(site, contest, cheat, clock, days_later):
    clock.shift(days_later * DAY)
    eligibility.disqualify(cheat.team, "olga", "Leaked answers")
    assert "cheat, which is now disqualified" in words(site.get(address("dashboard", contest)))
    assert ("The competition reopens" in withdraw(site, contest)) == (days_later == 40)
    assert (cast.fresh(contest).closes_at, cast.fresh(contest).last_call_at) == (DEADLINE, None)
    cast.submit(contest, cast.join(contest, "honest"), 0.4)
    assert cast.fresh(contest).closes_at.date() == (START + (days_later + 30) * DAY).date()


def test_a_team_that_reached_the_target_during_a_false_call_begins_the_next(site, contest, cheat, clock):
    clock.shift(10 * DAY)
    cast.submit(contest, cast.join(contest, "honest"), 0.4)
    eligibility.disqualify(cheat.team, "olga", "Leaked answers")
    assert "honest has reached the target, so a last call begins at once" in withdraw(site, contest)
    assert cast.fresh(contest).closes_at.date() == (START + 40 * DAY).date()


def test_withdrawing_the_call_of_a_team_that_still_counts_frees_the_target(site, contest, cheat):
    assert "last calls are switched off" in withdraw(site, contest)
    cast.submit(contest, cast.join(contest, "other"), 2)
    assert rules.change(contest, "olga", target_improvement=0.99).closes_at == DEADLINE


def test_withdrawing_a_call_keeps_a_deadline_that_was_moved_since(site, contest, cheat):
    rules.change(contest, "olga", closes_at=START + 60 * DAY)
    withdraw(site, contest)
    assert cast.fresh(contest).closes_at == START + 60 * DAY


def test_lowering_the_target_under_the_leader_warns_and_then_begins_the_call(site, contest):
    rules.change(contest, "olga", target_improvement=0.9, last_call_days=30)
    cast.submit(contest, cast.join(contest, "ann"), 0.4)
    page = address("settings", contest)
    asked = site.post(page, fields(site.get(page), "title") | {"target_improvement": "10", "title": "Typed"})
    assert "ann has reached the target, so a last call begins at once" in words(asked)
    assert (cast.fresh(contest).target_improvement, cast.fresh(contest).last_call_at) == (0.9, None)
    site.post(page, fields(asked, "title") | {"confirmed": asked.context["question"].key})
    saved = cast.fresh(contest)
    assert (saved.title, saved.closes_at.date()) == ("Typed", (START + 30 * DAY).date())


def test_reinstating_a_team_that_meets_the_target_warns_of_the_call(site, contest):
    entry = cast.submit(contest, cast.join(contest, "ann"), 0.2)
    eligibility.disqualify(entry.team, "olga", "A mistake")
    rules.change(contest, "olga", target_improvement=0.1, last_call_days=30)
    question = site.post(address("reinstate", contest, entry.team_id))
    assert "a last call begins at once" in words(question)
    confirm(site, question)
    assert cast.fresh(contest).last_call_at
