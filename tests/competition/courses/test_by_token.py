"""A whole course, which its organiser runs by a token alone."""

import io
import zipfile
from datetime import timedelta

import pytest
from django.utils import timezone

from scoring.results.bundle.verify import verify_bundle
from tests import cast, course
from tests.competition.management.test_management_commands import manage
from tests.competition.web.organiser.steps import file

pytestmark = [pytest.mark.django_db, pytest.mark.services]


class Caller:
    def __init__(self, user):
        self.client = cast.api(user)

    def __call__(self, method, path, form=None, **json):
        body = {"data": form} if form else {"data": json or None, "content_type": "application/json"}
        answer = getattr(self.client, method)(
            f"/api/v1/competitions/course{path}", **({} if method == "get" else body)
        )
        assert answer.status_code < 300, answer.text
        cast.work()
        return answer


def test_the_sheet_is_that_of_the_hand_calculation(wait, tmp_path):
    course.competition().organisers.add(olga := cast.user("olga", may_create=True))
    organiser = Caller(olga)
    organiser("patch", "", hand_in_megabytes=1, closes_at=timezone.now() + timedelta(days=9))
    assert len(organiser("post", "/roster?preview=true", {"file": file(course.ROSTER)}).json()["added"]) == 4
    assert organiser("get", "/roster").json() == []
    organiser("post", "/roster", {"file": file(course.ROSTER)})
    students = {}
    for email, _, _, link in course.cells(organiser("get", "/roster/links.csv").text)[1:4]:
        name = email.partition("@")[0]
        students[name] = Caller(cast.user(name))
        students[name]("post", f"/join?code={link.split('/')[-2]}")
    assert [row["joined"] for row in organiser("get", "/roster").json()] == [True, True, True, False]
    for name, errors in course.BASELINES.items():
        organiser("post", "/baselines", {"name": name, "file": file(course.off_by(*errors))})
    mid = organiser("post", "/milestones", name="mid", at=timezone.now() + timedelta(days=1)).json()["id"]
    for name, errors in course.BEFORE_THE_MILESTONE.items():
        students[name]("post", "/submissions", {"file": file(course.off_by(*errors))})
    wait(25)

    head, *rows = course.ROSTER.splitlines()[1:]
    merged = [
        f"{head};Team",
        *(f"{row};{team}" for row, team in zip(rows, ("ann", "ann", "", ""), strict=True)),
    ]
    organiser("post", "/roster", {"file": file("\n".join(merged))})
    for name, *errors in course.AFTER_THE_MERGE:
        students[name]("post", "/submissions", {"file": file(course.off_by(*errors))})
    students["bob"]("post", "/hand-ins", {"file": file("Our report", "report.pdf")})
    frozen = organiser("get", f"/milestones/{mid}/board").json()
    assert [(row["team"], row["quiz_rank"], row["test_score"]) for row in frozen if not row["baseline"]] == [
        ("ann", 1, None),
        ("bob", 2, None),
    ]
    for step in ("close", "reveal", "bundle"):
        organiser("post", f"/{step}")

    manage("export_results", "course", "--out", tmp_path / "sheet.csv")
    assert organiser("get", "/results.csv").content == (tmp_path / "sheet.csv").read_bytes()
    assert course.cells(organiser("get", "/results.csv").text) == course.cells(course.SHEET)
    (report,) = organiser("get", "/hand-ins").json()
    assert organiser("get", f"/hand-ins/{report['id']}").getvalue() == b"Our report"
    with zipfile.ZipFile(io.BytesIO(organiser("get", "/hand-ins.zip").getvalue())) as archive:
        assert (
            len(archive.namelist()) == 2 + 1 + 3 + 2
        )  # two indexes, the report, the finals, those of the milestone
    (tmp_path / "bundle.zip").write_bytes(organiser("get", "/bundle").getvalue())
    assert verify_bundle(tmp_path / "bundle.zip")["milestones"][0]["board"][0]["team"] == "bob"
    assert organiser("post", "/copy", slug="next").json()["state"] == "draft"
    assert organiser("post", "/archive", erase_people=False).json()["archived_at"]


def test_the_commands_set_a_course_up(desk):
    contest = course.competition(time_zone="Asia/Tokyo")
    roster = desk.file("roster.csv", course.ROSTER)
    assert "Nothing has changed" in manage("import_roster", "course", roster, "--preview")
    assert "4 added" in manage("import_roster", "course", roster, "--links", desk.path / "links.csv")
    assert len(course.cells((desk.path / "links.csv").read_text())) == 5
    manage("add_milestone", "course", "mid", "--at", "2099-01-01T09:00")
    assert (cast.fresh(contest).entry, contest.milestones.get().at.isoformat()) == (
        "roster",
        "2099-01-01T00:00:00+00:00",
    )
