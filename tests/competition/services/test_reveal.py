import csv
import io
import zipfile
from datetime import UTC, datetime, timedelta

import pytest
import time_machine
from sklearn.metrics import root_mean_squared_error

from competition import storage
from competition.models import Job, Standing, Submission
from competition.services.entrants import eligibility
from competition.services.guards.errors import WrongState
from competition.services.queue import jobs
from competition.services.results import bundles, reveal
from competition.services.submissions import accepting, boards, rescoring
from competition.services.workers import job_runner, sweep
from scoring.results.bundle.verify import verify_bundle
from tests import cast

pytestmark = pytest.mark.django_db


def sklearn_rmse(contest, content, key):
    predicted = {(r["user"], r["item"]): float(r["prediction"]) for r in csv.DictReader(io.StringIO(content))}
    answers = cast.rows(contest, f"secret/{key}.csv")
    truth = [float(r["rating"]) for r in answers]
    return round(root_mean_squared_error(truth, [predicted[r["user"], r["item"]] for r in answers]), 4)


def test_quiz_and_test_scores_equal_scikit_learns():
    contest = cast.competition()
    content = cast.predictions(contest, 0.4, test_noise=0.9)
    scored = cast.submit(contest, cast.join(contest, "player"), content=content)
    assert (scored.quiz_score, scored.test_score) == (sklearn_rmse(contest, content, "quiz"), None)
    cast.close_and_reveal(contest)
    assert cast.fresh(scored).test_score == sklearn_rmse(contest, content, "test")


def test_a_team_is_ranked_by_its_better_final_and_its_best_on_quiz_fills_the_gap():
    contest = cast.competition()
    player, rival = cast.join(contest, "player"), cast.join(contest, "rival")
    overfit = cast.submit(contest, player, 0.1, test_noise=2)
    overlooked = cast.submit(contest, player, 0.3, test_noise=0.1)
    chosen = accepting.choose_final(cast.submit(contest, player, 0.9, test_noise=0.6), player, chosen=True)
    steady = cast.submit(contest, rival, 0.4)
    contest = cast.close_and_reveal(contest)
    assert [cast.fresh(row).is_final for row in (overfit, overlooked, chosen)] == [True, False, True]
    first, second = (row for row in boards.page(contest).rows if row.rank)
    assert (first.submission_id, first.movement, second.submission_id, second.movement) == (
        steady.pk,
        1,
        chosen.pk,
        -1,
    )
    assert first.low < first.score < first.high
    assert (first.first_share, second.tied_with_winner) == (1, False)
    assert cast.fresh(overlooked).test_score < first.score
    assert Standing.objects.get(rank=1).report["metrics"]["rmse"] == pytest.approx(first.score, abs=1e-4)


def test_an_open_competition_cannot_be_revealed():
    with pytest.raises(WrongState, match="Close the competition first"):
        reveal.start(cast.competition(), "organiser")


def test_the_reveal_waits_for_the_queue_and_freezes_the_finals():
    contest = cast.competition()
    player = cast.join(contest, "player")
    scored = cast.submit(contest, player)
    waiting = cast.send(contest, player)
    reveal.start(cast.close(contest), "organiser")
    assert job_runner.run_next()
    assert cast.fresh(contest).state == "closed"
    with pytest.raises(WrongState, match="finals are fixed"):
        accepting.choose_final(scored, player, chosen=True)
    job_runner.finish_scoring(contest)
    job_runner.finish_job(contest, Job.Kind.REVEAL)
    assert cast.fresh(waiting).is_final


@pytest.mark.parametrize("dies_in", ["bootstrap", "jobs.request"])
def test_a_reveal_that_dies_publishes_nothing_and_finishes_on_the_next_run(monkeypatch, dies_in):
    contest = cast.competition()
    cast.submit(contest, cast.join(contest, "player"))
    reveal.start(cast.close(contest), "organiser")

    def die(*args, **kwargs):
        raise SystemExit

    with monkeypatch.context() as patched, pytest.raises(SystemExit):
        patched.setattr(f"competition.services.results.reveal.{dies_in}", die)
        cast.work()
    assert (cast.fresh(contest).state, Standing.objects.count()) == ("closed", 0)
    assert not Submission.objects.exclude(test_score=None).exists()
    with time_machine.travel(datetime.now(UTC) + timedelta(minutes=1)):
        job_runner.finish_job(contest, Job.Kind.REVEAL)
    assert (cast.fresh(contest).state, Standing.objects.count()) == ("revealed", 3)


def test_a_test_key_that_has_been_changed_stops_the_reveal_until_it_is_put_back():
    contest = cast.competition()
    key = cast.split_file(contest, "secret/test.csv")
    original = key.read_text()
    key.write_text("".join(original.splitlines(keepends=True)[:-1]))
    assert cast.close_and_reveal(contest).state == "closed"
    assert "not the one in the commitment" in jobs.latest(contest, Job.Kind.REVEAL).error
    key.write_text(original)
    assert cast.close_and_reveal(contest).state == "revealed"


def test_reports_that_failed_can_be_asked_for_again():
    contest = cast.competition()
    reveal.start(cast.close(contest), "organiser")
    job_runner.finish_job(contest, Job.Kind.REVEAL)
    contest.jobs.filter(kind=Job.Kind.REPORTS).update(status="failed", error="Storage was away.")
    cast.close_and_reveal(contest)
    assert [bool(standing.report) for standing in contest.standings.all()] == [True, True]


def test_the_sweep_reveals_at_the_close_when_asked_to():
    closes = datetime.now(UTC) + timedelta(hours=1)
    automatic = cast.competition("automatic", closes_at=closes, auto_reveal=True)
    by_hand = cast.competition("by-hand", closes_at=closes)
    for moment, states in ((closes - timedelta(seconds=5), ["open"] * 2), (closes, ["revealed", "closed"])):
        with time_machine.travel(moment):
            sweep.sweep()
            cast.work()
            assert [cast.fresh(contest).state for contest in (automatic, by_hand)] == states


@pytest.mark.parametrize("status", ["queued", "failed"])
def test_an_automatic_reveal_that_waits_does_not_take_the_lock_at_every_sweep(monkeypatch, status):
    contest = cast.competition(auto_reveal=True)
    Submission.objects.filter(pk=cast.send(contest, cast.join(contest, "player")).pk).update(status=status)
    cast.close(contest)
    sweep.sweep()
    monkeypatch.setattr(reveal, "locked", lambda _: pytest.fail("the lock was taken"))
    sweep.sweep()
    assert contest.events.filter(action="the reveal is waiting").count() == (status == "failed")
    assert cast.fresh(contest).reveal_started_at is None


def test_nothing_changes_the_final_board_and_a_late_submission_is_scored_unranked():
    contest = cast.competition(daily_limit=1)
    player = cast.join(contest, "player")
    cast.submit(contest, player)
    contest = cast.close_and_reveal(contest)
    before = [boards.page(contest, board=board) for board in ("quiz", "test")]
    with pytest.raises(WrongState, match="late submission"):
        cast.send(contest, player)
    content = cast.predictions(contest, 0.1)
    assert cast.submit(contest, player, content=content, late=True).test_score == sklearn_rmse(
        contest, content, "test"
    )
    with pytest.raises(WrongState):
        eligibility.disqualify(cast.team_of(contest, player), "organiser", "Too late")
    with pytest.raises(WrongState):
        rescoring.score_again(contest, "organiser", contest.submissions.all())
    cast.close_and_reveal(contest)
    assert [boards.page(contest, board=board) for board in ("quiz", "test")] == before


@pytest.mark.parametrize(
    ("task", "leaderboard"), [("rating", "ladder"), ("sampled", "plain"), ("topn", "ladder")]
)
def test_the_bundle_of_an_eventful_competition_verifies(task, leaderboard):
    organiser = cast.user("organiser")
    contest = cast.competition(task=task, leaderboard=leaderboard, organiser=organiser)
    host, guest, cheat = (cast.join(contest, name) for name in ("host", "guest", "cheat"))
    for person in (host, guest, cheat, cast.join(contest, organiser)):
        cast.submit(contest, person, 0.6)
        cast.submit(contest, person, 0.3)
    cast.submit(contest, host, content="not predictions")
    cast.merge(contest, host, guest)
    accepting.choose_final(cast.submit(contest, host, 2), host, chosen=True)
    eligibility.disqualify(cast.team_of(contest, cheat), "organiser", "Two accounts")
    with pytest.raises(WrongState, match="only after the reveal"):
        bundles.publish(contest, "organiser")
    bundles.publish(cast.close_and_reveal(contest), "organiser")
    cast.work()
    path = storage.local_path(cast.fresh(contest).bundle)
    assert verify_bundle(path, commitment=contest.commitment)["commitment"] == contest.commitment
    with zipfile.ZipFile(path) as bundle:
        assert {name for name in bundle.namelist() if "secret/" in name} == {
            "secret/quiz.csv",
            "secret/test.csv",
        }
        assert any(b"Two accounts" in bundle.read(name) for name in bundle.namelist())


def test_one_lost_file_does_not_cost_the_others_their_test_scores():
    contest = cast.competition(max_finals=1)
    player = cast.join(contest, "player")
    lost, kept, _ = (cast.submit(contest, player, noise) for noise in (0.9, 0.6, 0.3))
    storage.discard(lost.predictions_file)
    cast.close_and_reveal(contest)
    assert cast.fresh(kept).test_score == pytest.approx(0.6, abs=0.1)
    assert jobs.latest(contest, Job.Kind.REPORTS).error.endswith(f"are lost: {lost.pk}.")
