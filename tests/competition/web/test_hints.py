"""Hints on a receipt, and a team's chart."""

import pytest

from competition.services.setup import lifecycle
from tests import brought, cast
from tests.own_splits import table

pytestmark = pytest.mark.django_db


def constant(contest, value):
    rows = cast.rows(contest, "public/qualifying.csv")
    return table("user,item,prediction", ([row["user"], row["item"], value] for row in rows))


def test_a_bad_score_has_hints_on_its_page_and_in_the_api():
    contest = cast.competition()
    ann = cast.join(contest, "ann")
    good, bad = cast.submit(contest, ann, 0.1), cast.submit(contest, ann, content=constant(contest, 1))
    assert "worse than predicting the mean" in cast.browser(ann).get(f"/c/prize/submissions/{bad.pk}/").text
    assert [
        len(cast.api(ann).get(f"/api/v1/submissions/{row.pk}").json()["hints"]) for row in (good, bad)
    ] == [0, 2]


def test_what_the_ladder_holds_back_is_in_no_hint_and_not_on_the_chart():
    contest = cast.competition(leaderboard="ladder")
    ann = cast.join(contest, "ann")
    shown = [cast.submit(contest, ann, noise) for noise in (0.6, 0.1)]
    near, far = (cast.submit(contest, ann, content=constant(contest, value)) for value in (3.5, 1))
    assert near.held_back and near.hints == far.hints and len(far.hints) == 1
    page = cast.browser(ann).get("/c/prize/submissions/").text
    assert f"Quiz score: 2 points; RMSE from {shown[1].quiz_score:.4f} to {shown[0].quiz_score:.4f}" in page


@pytest.mark.parametrize("task", ["topn", "rerank"])
def test_an_imported_contest_has_hints_too(task):
    draft = brought.imported(task, leaderboard="ladder").draft(cast.user("olga", may_create=True))
    contest = lifecycle.open_competition(draft, "olga")
    ann = cast.join(contest, "ann")
    cast.submit(contest, ann, content=brought.predictions(task, 0.01))
    sample = cast.split_file(contest, "public/sample_submission.csv").read_text()
    alike = sample if task == "rerank" else table("user,items", ([user, [*range(10)]] for user in range(60)))
    assert ["all alike" in hint for hint in cast.submit(contest, ann, content=alike).hints] == [True]
