"""Named baselines on the boards."""

import pytest
from django.core.management import CommandError

from competition.services.guards.errors import Refusal, WrongState
from competition.services.results import flagging
from competition.services.setup import rules
from competition.services.submissions import baselines, boards
from tests import cast, course
from tests.competition.management.test_management_commands import manage
from tests.competition.web.organiser.paper import words

pytestmark = pytest.mark.django_db


def test_each_has_its_own_row_uses_no_quota_and_raises_no_flag(desk):
    contest = course.competition(daily_limit=1)
    file = desk.file("same.csv", course.off_by(0.01, 0.5))
    for name in ("one", "two"):
        assert "with 0.0100 on quiz" in manage("add_baseline", "course", file, "--name", name)
    rows = boards.page(contest).rows
    assert [(row.team, row.rank, row.baseline) for row in rows[:2]] == [
        ("one", None, True),
        ("two", None, True),
    ]
    assert (flagging.find_flags(contest), file.exists()) == ([], True)


def test_a_bad_file_names_its_line_and_leaves_no_row(contest, desk):
    with pytest.raises(CommandError, match="line 3"):
        manage("add_baseline", "course", desk.file("bad.csv", "id,p\n1,1\n2,x\n3,1\n4,1\n"), "--name", "one")
    assert not contest.teams.filter(name="one").exists()


def test_a_name_is_one_rows_alone(contest):
    cast.join(contest, "ann")
    first = course.add_baseline(contest, "one", 1, 1)
    assert course.add_baseline(contest, "one", 1, 1) == first
    for name in ("ANN", "one"):
        with pytest.raises(Refusal, match="already a team or a baseline"):
            course.add_baseline(contest, name, 2, 2)


def test_entrants_see_which_they_have_beaten_by_shown_quiz_scores_alone():
    contest = course.competition(leaderboard="ladder")
    for name, errors in {"easy": (1, 0), "equal": (0.5, 2), "hard": (0.45, 2)}.items():
        course.add_baseline(contest, name, *errors)
    ann = cast.join(contest, "ann")
    course.submit(contest, ann, 0.5, 1)
    assert cast.submit(
        contest, ann, content="id,p\n1,4\n2,2.8\n3,5\n4,1\n"
    ).held_back  # 0.4, but not surely better
    assert cast.api(ann).get("/api/v1/competitions/course/team").json()["baselines_beaten"] == ["easy"]
    page = words(cast.browser(ann).get("/c/course/leaderboard/"))
    assert "easy: beaten equal: not beaten hard: not beaten" in page
    assert course.grades(contest, "baselines_beaten") == {"ann": ""}
    assert course.grades(cast.close_and_reveal(contest), "baselines_beaten") == {"ann": "2"}


def test_one_can_be_the_reference_for_the_target(contest):
    team = course.add_baseline(contest, "hard", 0.5, 0.8).team
    baselines.set_reference(contest, "olga", team)
    contest = rules.change(contest, "olga", target_improvement=0.1, last_call_days=3)
    course.submit(contest, ann := cast.join(contest, "ann"), 0.46, 0.4)
    assert (boards.page(contest).target, cast.fresh(contest).last_call_at) == (0.45, None)
    course.submit(contest, ann, 0.45, 0.4)
    for act in (
        lambda: baselines.set_reference(contest, "olga", None),
        lambda: baselines.remove(team, "olga"),
    ):
        with pytest.raises(WrongState):
            act()
    assert boards.page(cast.close_and_reveal(contest)).rows[0].improvement == pytest.approx(0.5)
