import pytest

from competition.models import Submission
from competition.services.entrants import teams
from competition.services.guards.errors import WrongState
from competition.services.queue import leases
from competition.services.submissions import boards, judging, rescoring
from tests import cast

pytestmark = pytest.mark.django_db


@pytest.fixture
def contest():
    return cast.competition(leaderboard="ladder")


def off_by(contest, error, *, jitter=0.0):
    """Predictions that miss by error + jitter and error - jitter in turn, so the RMSE is known by hand."""
    answers = cast.rows(contest, "secret/quiz.csv") + cast.rows(contest, "secret/test.csv")
    lines = [
        f"{r['user']},{r['item']},{float(r['rating']) + error + jitter * (-1) ** n}\n"
        for n, r in enumerate(answers)
    ]
    return "user,item,prediction\n" + "".join(lines)


def barely_better_than_one(contest):
    # Squared errors 1.9321 and 0.0361 average 0.984, which is better than 1 by less than sd / sqrt(360) = 0.05.
    return off_by(contest, 0.79, jitter=0.6)


def test_an_insignificant_improvement_is_held_back_and_its_score_is_stored_nowhere(contest):
    player = cast.join(contest, "player")
    assert cast.submit(contest, player, content=off_by(contest, 1)).quiz_score == 1
    held = cast.submit(contest, player, content=barely_better_than_one(contest))
    assert (held.status, held.held_back, held.quiz_score, held.quiz_extras) == ("scored", True, None, {})
    floats = [
        v for v in Submission.objects.filter(pk=held.pk).values().get().values() if isinstance(v, float)
    ]
    assert floats == []
    assert [row.score for row in boards.page(contest).rows if row.team == "player"] == [1]


def test_the_outcome_follows_upload_order_whichever_worker_is_free(contest):
    player = cast.join(contest, "player")
    sent = [cast.send(contest, player, off_by(contest, error)) for error in (0.9, 0.5, 0.7)]
    first = leases.claim_first(judging.waiting())
    assert (first, leases.claim_first(judging.waiting())) == (sent[0], None)
    judging.score(first)
    cast.work()
    assert [cast.fresh(row).quiz_score for row in sent] == [0.9, 0.5, None]


def test_scoring_a_failed_entry_again_replays_those_that_followed_it(contest):
    player = cast.join(contest, "player")
    failed = cast.send(contest, player, off_by(contest, 0.5))
    Submission.objects.filter(pk=failed.pk).update(status="failed")
    later = cast.submit(contest, player, content=off_by(contest, 0.7))
    assert later.quiz_score == 0.7
    rescoring.score_again(contest, "organiser", Submission.objects.filter(pk=failed.pk))
    cast.work()
    assert [cast.fresh(row).quiz_score for row in (failed, later)] == [0.5, None]


def test_automatic_finals_are_the_last_that_passed(contest):
    player = cast.join(contest, "player")
    files = [off_by(contest, 1.4), off_by(contest, 1.2), off_by(contest, 1), barely_better_than_one(contest)]
    sent = [cast.submit(contest, player, content=content) for content in files]
    cast.close_and_reveal(contest)
    assert [cast.fresh(row).is_final for row in sent] == [False, True, True, False]


def test_a_merged_team_climbs_on_from_the_better_of_the_two_steps(contest):
    host, guest = cast.join(contest, "host"), cast.join(contest, "guest")
    cast.submit(contest, guest, content=off_by(contest, 0.5))
    cast.send(contest, host, off_by(contest, 0.9))
    invitation = teams.invite(contest, host, "guest")
    with pytest.raises(WrongState, match="in the queue"):
        teams.accept(contest, guest, invitation.pk)
    cast.work()
    teams.accept(contest, guest, invitation.pk)
    assert cast.submit(contest, host, content=off_by(contest, 0.7)).held_back
    assert cast.submit(contest, host, content=off_by(contest, 0.4)).quiz_score == 0.4


def test_verdicts_from_before_a_merge_cannot_be_replayed(contest):
    host, guest = cast.join(contest, "host"), cast.join(contest, "guest")
    before = cast.submit(contest, host, content=off_by(contest, 0.5))
    cast.submit(contest, guest, content=off_by(contest, 0.9))
    cast.merge(contest, host, guest)
    after = cast.submit(contest, host, content=off_by(contest, 0.4))
    with pytest.raises(WrongState, match="verdict stands"):
        rescoring.score_again(contest, "organiser", Submission.objects.filter(pk=before.pk))
    assert rescoring.score_again(contest, "organiser", Submission.objects.filter(pk=after.pk)) == 1


def test_leaving_and_returning_cannot_bring_a_held_back_score_to_the_board(contest):
    host, guest = cast.join(contest, "host"), cast.join(contest, "guest")
    cast.merge(contest, host, guest)
    cast.submit(contest, host, content=off_by(contest, 1))
    teams.leave(contest, guest)
    cast.merge(contest, host, guest)
    teams.leave(contest, guest)
    cast.submit(contest, guest, content=barely_better_than_one(contest))
    for inviter, invited in ((host, guest), (guest, host)):
        with pytest.raises(WrongState, match="cannot return"):
            cast.merge(contest, inviter, invited)
