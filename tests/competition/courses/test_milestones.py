"""Freezing teams at a milestone, more time for one team, and the milestones' boards in the bundle."""

import json
import zipfile
from datetime import timedelta

import pytest
from django.utils import timezone

from competition import storage
from competition.models import FrozenTeam, Submission
from competition.services.entrants import eligibility, teams
from competition.services.guards.errors import Refusal, WrongState
from competition.services.results import bundles, reveal
from competition.services.setup import deletion, rules
from competition.services.submissions import accepting, baselines, extensions, milestones, rescoring
from competition.services.workers import sweep
from scoring.data.errors import InputError
from scoring.results.bundle.verify import verify_bundle
from tests import cast, course

pytestmark = pytest.mark.django_db
AT_MID = ("mid_test_score", "mid_rank")


@pytest.fixture
def contest(wait):
    made = course.competition(max_finals=1, closes_at=timezone.now() + timedelta(hours=10))
    course.add_milestone(made)
    return made


@pytest.fixture
def ann(contest):
    return cast.join(contest, "ann")


@pytest.fixture
def bob(contest):
    return cast.join(contest, "bob")


def board(contest):
    sweep.sweep()
    rows = milestones.board(cast.fresh(contest), contest.milestones.get())
    return [(row.name, row.quiz_rank, row.quiz_score) for row in rows if row.name != "sample"]


def extend(contest, person, deadline, hours):
    return extensions.grant(
        cast.team_of(contest, person), "olga", deadline, timezone.now() + timedelta(hours=hours)
    )


def test_nothing_after_its_time_counts_even_if_no_sweep_came_between(contest, ann, bob, wait):
    chosen, best = course.submit(contest, ann, 0.6, 0.1), course.submit(contest, ann, 0.3, 0.9)
    accepting.choose_final(chosen, ann, chosen=True)
    course.submit(contest, bob, 0.4, 0.5)
    wait(1)
    accepting.choose_final(chosen, ann, chosen=False)
    course.submit(contest, bob, 0.1, 0.05)
    teams.rename(contest, bob, "Later")
    assert board(contest) == [("ann", 1, 0.3), ("bob", 2, 0.4)]
    assert "chosen finals stay chosen" in ann.notices.get().text
    assert not Submission.objects.exclude(test_score=None) and not FrozenTeam.objects.exclude(test_score=None)
    assert course.grades(contest, *AT_MID) == {"ann": ",", "bob": ","}
    cast.close_and_reveal(contest)
    assert course.grades(contest, *AT_MID, "test_score") == {
        "ann": "0.1000,1,0.9000",
        "bob": "0.5000,2,0.0500",
    }
    assert (cast.fresh(chosen).is_final, cast.fresh(best).is_final) == (False, True)


def test_what_was_sent_in_time_counts_however_late_it_is_scored(contest, ann, bob, wait):
    failed = cast.send(contest, bob, course.off_by(0.1, 0.1))
    Submission.objects.filter(pk=failed.pk).update(status="failed")
    cast.send(contest, ann, course.off_by(0.3, 0.3))
    wait(2)
    assert board(contest) == []
    cast.work()
    assert board(contest) == [("ann", 1, 0.3)]
    rescoring.score_again(contest, "olga", Submission.objects.filter(pk=failed.pk))
    cast.work()
    assert board(contest) == [("bob", 1, 0.1), ("ann", 2, 0.3)]


def test_members_keep_the_result_of_the_team_that_they_were_in(contest, ann, bob, wait):
    cast.merge(contest, ann, bob)
    course.submit(contest, ann, 0.3, 0.2)
    wait(1)
    teams.leave(contest, bob)
    cast.merge(contest, ann, cy := cast.join(contest, "cy"))
    for person in (ann, cy):
        deletion.delete_account(person)
    cast.join(contest, "dee")
    assert "ann" not in repr(board(contest))
    assert course.grades(cast.close_and_reveal(contest), *AT_MID) == {"bob": "0.2000,1", "dee": ","}


def test_a_disqualification_and_its_undoing_reach_back(contest, ann, bob, wait):
    for person, error in ((ann, 0.1), (bob, 0.2)):
        course.submit(contest, person, error, error)
    wait(1)
    eligibility.disqualify(team := cast.team_of(contest, ann), "olga", "Copied")
    assert board(contest) == [("bob", 1, 0.2)]
    eligibility.reinstate(team, "olga")
    assert board(contest) == [("ann", 1, 0.1), ("bob", 2, 0.2)]


def test_it_counts_the_baselines_of_its_time(contest, ann, wait):
    early = course.add_baseline(contest, "early", 1, 1)
    course.add_baseline(contest, "kept", 1.5, 1.5)
    course.submit(contest, ann, 0.1, 0.1)
    wait(1)
    course.add_baseline(contest, "late", 2, 2)
    baselines.remove(early.team, "olga")
    assert course.grades(cast.close_and_reveal(contest), "mid_baselines_beaten", "baselines_beaten") == {
        "ann": "1,2"
    }
    assert verify_bundle(bundle_of(contest))["verified"]


@pytest.mark.parametrize("hours_before_asking", [0, 2])
def test_one_team_can_have_more_time_before_or_after_it_has_passed(
    contest, ann, bob, wait, hours_before_asking
):
    course.submit(contest, bob, 0.5, 0.5)
    wait(hours_before_asking)
    extend(contest, ann, "mid", 4 - hours_before_asking)
    wait(3 - hours_before_asking)
    for person in (ann, bob):
        course.submit(contest, person, 0.2, 0.3)
    with pytest.raises(WrongState, match="has been given more time"):
        cast.merge(contest, bob, ann)
    assert board(contest) == []
    wait(1)
    course.submit(contest, ann, 0.1, 0.1)
    assert board(contest) == [("ann", 1, 0.2), ("bob", 2, 0.5)]
    assert contest.events.get(action="gave a team more time", affects_entrants=True).detail.startswith(
        "ann has until"
    )
    assert course.grades(cast.close_and_reveal(contest), *AT_MID) == {"ann": "0.3000,1", "bob": "0.5000,2"}
    assert len(verify_bundle(bundle_of(contest))["milestones"]) == 1


def test_a_team_that_has_merged_since_gets_no_second_go(contest, ann, bob, wait):
    wait(1)
    cast.merge(contest, ann, bob)
    with pytest.raises(WrongState, match="other members than it had"):
        extend(contest, ann, "mid", 1)


def test_more_time_at_the_close_is_for_that_team_alone_and_the_reveal_waits(contest, ann, bob, wait):
    rules.change(contest, "olga", auto_reveal=True)
    extension = extend(contest, ann, "close", 12)
    wait(11)
    sweep.sweep()
    course.submit(contest, ann, 0.2, 0.3)
    with pytest.raises(WrongState, match="closed at"):
        course.submit(contest, bob, 0.2, 0.3)
    with pytest.raises(WrongState, match="ann can still submit"):
        reveal.start(contest, "olga")
    extensions.end(extension, "olga")
    sweep.sweep()
    cast.work()
    assert course.grades(contest, "test_score") == {"ann": "0.3000", "bob": ""}
    with pytest.raises(WrongState, match="reveal has started"):
        extend(contest, bob, "close", 12)


def test_a_milestone_that_has_passed_can_be_moved_but_not_removed(contest, ann, wait):
    wait(2)
    course.submit(contest, ann, 0.2, 0.3)
    with pytest.raises(WrongState, match="has passed"):
        milestones.remove(contest.milestones.get(), "olga")
    milestones.move(contest.milestones.get(), "olga", timezone.now() + timedelta(hours=1))
    wait(1)
    assert board(contest) == [("ann", 1, 0.2)]


def test_a_reveal_before_its_time_takes_the_teams_as_they_stand(contest, ann, wait):
    course.submit(contest, ann, 0.2, 0.3)
    wait(0.5)
    assert course.grades(cast.close_and_reveal(contest), *AT_MID) == {"ann": "0.3000,1"}


@pytest.mark.parametrize(
    ("name", "hours", "words"),
    [
        ("b", -1, "in the future"),
        ("b", 11, "after the deadline"),
        ("MID", 2, "already"),
        ("final", 2, "something else"),
    ],
)
def test_a_milestone_that_cannot_be_is_refused(contest, name, hours, words):
    with pytest.raises(Refusal, match=words):
        course.add_milestone(contest, name, hours)


def bundle_of(contest):
    bundles.publish(contest, "olga")
    cast.work()
    return storage.local_path(cast.fresh(contest).bundle)


def test_verify_checks_each_milestone_and_names_what_differs(contest, ann, bob, wait, tmp_path):
    course.submit(contest, ann, 0.3, 0.6)
    worse, _ = (course.submit(contest, bob, error, 0.2) for error in (0.9, 0.4))
    wait(1)
    cast.merge(contest, ann, bob)
    late = course.submit(contest, bob, 0.1, 0.1)
    with zipfile.ZipFile(bundle_of(cast.close_and_reveal(contest))) as bundle:
        bundle.extractall(tmp_path)
    (checked,) = verify_bundle(tmp_path)["milestones"]
    assert [(row["team"], row["rank"], row["score"]) for row in checked["board"][:2]] == [
        ("bob", 1, 0.2),
        ("ann", 2, 0.6),
    ]
    honest = (tmp_path / "milestones.json").read_text()
    for change, words in [
        (lambda m: m["board"].reverse(), "the ranks differ"),
        (lambda m: m["teams"][2]["finals"][0].update(test_score=0.7), "the test score of submission"),
        (lambda m: m["teams"][2]["sent"].append(late.pk), "came after its deadline"),
        (lambda m: m["teams"][2]["sent"].remove(worse.pk), "came in time, but no team has it"),
        (lambda m: m["teams"][2]["chosen"].append(worse.pk), "the finals of team 'bob' differ"),
        (lambda m: m["teams"][2].update(quiz_rank=1), "the quiz rank of team 'bob' differs"),
        (lambda m: m["teams"][2]["sent"].append(10**6), "no receipt"),
    ]:
        (milestone,) = json.loads(honest)
        change(milestone)
        (tmp_path / "milestones.json").write_text(json.dumps([milestone]))
        with pytest.raises(InputError, match=f"at the milestone 'mid', .*{words}"):
            verify_bundle(tmp_path)
