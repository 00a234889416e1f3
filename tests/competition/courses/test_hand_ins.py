"""Reports and code, and the files that a lecturer takes away."""

import io
import zipfile
from datetime import timedelta

import openpyxl
import pytest
from django.utils import timezone

from competition import storage
from competition.services.entrants import grading, hand_ins, teams
from competition.services.guards.errors import TooLarge, WrongState
from competition.services.results import team_files
from competition.services.setup import rules
from competition.services.submissions import extensions
from tests import cast, course

pytestmark = pytest.mark.django_db


@pytest.fixture
def contest():
    return course.competition(hand_in_megabytes=1, max_finals=1)


def hand_in(contest, person, name="report.pdf", content="A report"):
    return hand_ins.add(cast.fresh(contest), person, cast.upload(content, name))


def test_a_file_is_only_ever_sent_as_bytes_to_save(contest):
    ann = cast.join(contest, "ann")
    row = hand_in(contest, ann, 'a"b.html', "<script>alert(1)</script>")
    answer = cast.browser(ann).get(f"/c/course/hand-ins/{row.pk}/")
    assert (answer["Content-Type"], answer["X-Content-Type-Options"]) == (
        "application/octet-stream",
        "nosniff",
    )
    assert answer["Content-Disposition"] == r'attachment; filename="a\"b.html"'
    assert answer.getvalue() == b"<script>alert(1)</script>"


def test_the_limit_is_for_a_teams_files_together_and_a_name_is_replaced(
    contest, django_capture_on_commit_callbacks
):
    ann, half = cast.join(contest, "ann"), "x" * 2**19
    first = hand_in(contest, ann, "a", half)
    hand_in(contest, ann, "b", half)
    with pytest.raises(TooLarge, match="the limit is 1 MB in all"):
        hand_in(contest, ann, "c", "x")
    with django_capture_on_commit_callbacks(execute=True):
        hand_in(contest, ann, "a", "shorter")
    assert sorted(first.team.hand_ins.values_list("size", flat=True)) == [7, 2**19]
    assert first.file not in storage.sizes(contest.folder)


def test_they_have_a_deadline_of_their_own_which_can_follow_the_reveal(contest, wait):
    ann, bob = (cast.join(contest, name) for name in ("ann", "bob"))
    cast.close_and_reveal(contest)
    with pytest.raises(WrongState, match="were due at"):
        hand_in(contest, ann)
    rules.change(contest, "olga", hand_ins_due_at=timezone.now() + timedelta(hours=1))
    row = hand_in(contest, ann)
    extensions.grant(cast.team_of(contest, bob), "olga", "hand-ins", timezone.now() + timedelta(hours=3))
    wait(2)
    with pytest.raises(WrongState, match="were due at"):
        hand_ins.remove(row, ann)
    assert hand_in(contest, bob).team.name == "bob"


def test_the_zip_has_a_safe_folder_for_each_team_with_its_files_and_finals(contest, wait):
    ann, bob = (cast.join(contest, name) for name in ("ann", "bob"))
    milestone, early = course.add_milestone(contest, "a/../b"), course.submit(contest, bob, 0.5, 0.5)
    first, second = hand_in(contest, ann, "..\\..\\x.pdf"), hand_in(contest, bob, "..\\..\\x.pdf", "Other")
    wait(2)
    team, final = cast.merge(contest, ann, bob), course.submit(contest, ann, 0.1, 0.1)
    teams.rename(contest, ann, "=../Zoë:")
    with zipfile.ZipFile(io.BytesIO(b"".join(team_files.zipped(contest)))) as archive:
        found = {name: archive.read(name).decode() for name in archive.namelist()}
    folder = f"{team.pk}-__._Zoë_"
    assert course.cells(found.pop("teams.csv"))[1:] == [
        [folder, "'=../Zoë:", name, "", ""] for name in ("ann", "bob")
    ]
    assert course.cells(found.pop("milestones.csv"))[1:] == [
        [folder, "bob", "bob", "", "", "a/../b", str(early.pk)]
    ]
    assert found == {
        f"{folder}/{first.pk}-_.__._x.pdf": "A report",
        f"{folder}/{second.pk}-{second.pk}-_.__._x.pdf": "Other",
        f"{folder}/finals/{final.pk}-predictions.csv": course.off_by(0.1, 0.1),
        f"{folder}/milestones/{milestone.pk}-a__._b/{early.pk}-predictions.csv": course.off_by(0.5, 0.5),
    }


def test_in_the_workbook_ids_and_names_are_text_and_scores_are_numbers(contest):
    course.load_roster(contest, "email,name,student id\nann@example.edu,=1+1,007\n")
    course.submit(contest, course.enrol(contest, "ann"), 0.25, 0.5)
    course.add_milestone(contest, "@mid")
    sheet = grading.sheet(cast.fresh(contest))
    _, row = openpyxl.load_workbook(io.BytesIO(sheet.workbook())).active.rows
    assert [(row[at].value, row[at].data_type) for at in (1, 2, 8)] == [
        ("=1+1", "s"),
        ("007", "s"),
        (0.25, "n"),
    ]
    header, written = course.cells(sheet.csv())
    assert (written[1:3], header[-2]) == (["'=1+1", "007"], "'@mid_rank")
