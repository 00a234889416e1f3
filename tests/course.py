"""A course so small that every score is set by hand, and the grade sheet that one run of it must give."""

import csv
import io
from datetime import timedelta
from functools import cache

from django.conf import settings
from django.utils import timezone

from competition.models import Competition, Team
from competition.services.entrants import admission, grading, roster
from competition.services.entrants.roster_file import read_roster
from competition.services.guards import access
from competition.services.setup import lifecycle
from competition.services.setup.plans import Plan
from competition.services.setup.sources import Folder
from competition.services.submissions import baselines, milestones
from tests import cast
from tests.own_splits import Desk

ANSWERS = "id,rating,Usage\n1,4,Public\n2,2,Public\n3,5,Private\n4,1,Private\n"
ROSTER = """Recommender systems, autumn
Nachname;Vorname;Matrikelnummer;E-Mail
Åberg;Ann;007;ANN@example.edu
=Bell;Bob;008;bob@example.edu
Cole;Cy;009;cy@example.edu
Dunn;Dee;010;dee@example.edu
"""
# Each file's error on quiz and on test.
BASELINES = {"easy": (1.0, 1.0), "hard": (0.5, 0.5)}
BEFORE_THE_MILESTONE = {"ann": (0.4, 0.6), "bob": (0.8, 0.3)}
# Then bob joins ann. Their two best on quiz are their finals, so 0.45 counts and his old 0.3 does not.
AFTER_THE_MERGE = [("ann", 0.2, 0.45), ("bob", 0.3, 0.7), ("cy", 0.9, 1.0)]
# To equal a baseline, as cy does, is not to beat it.
SHEET = """\
username,name,student_id,email,team,standing,submissions,quiz_rank,quiz_score,final_rank,test_score,\
baselines_beaten,mid_test_score,mid_rank,mid_baselines_beaten
ann,Ann Åberg,007,ann@example.edu,ann,ranked,4,1,0.2000,1,0.4500,2,0.6000,2,1
bob,Bob =Bell,008,bob@example.edu,ann,ranked,4,1,0.2000,1,0.4500,2,0.3000,1,2
cy,Cy Cole,009,cy@example.edu,cy,ranked,1,2,0.9000,2,1.0000,0,,,
,Dee Dunn,010,dee@example.edu,,absent,0,,,,,,,,
"""


def off_by(quiz, test):
    """Return predictions whose mean absolute error is this on quiz, and that on test."""
    return f"id,prediction\n1,{4 - quiz}\n2,{2 + quiz}\n3,{5 - test}\n4,{1 + test}\n"


def cells(text):
    return list(csv.reader(io.StringIO(text.removeprefix("\ufeff"))))


@cache
def split_folder():
    desk = Desk(settings.DATA_DIR / "course")
    desk.imported(ANSWERS, "rating", "--metric", "mae")
    return desk.out


def competition(slug="course", *, leaderboard="plain", **rules):
    made, _ = lifecycle.create_and_open(
        slug, Folder(split_folder()), Plan(leaderboard=leaderboard), **{"daily_limit": 0, **rules}
    )
    cast.work()
    return cast.fresh(made)


def load_roster(contest, text=ROSTER, **options):
    return roster.import_roster(contest, "olga", read_roster(cast.upload(text).path).students, **options)


def enrol(contest, name):
    """Join by the personal link of name@example.edu, with a new account."""
    user, code = cast.user(name), contest.roster.get(email=f"{name}@example.edu").link_code
    admission.join(access.visit(contest.slug, user, code=code), code=code)
    return user


def submit(contest, user, quiz, test):
    return cast.submit(contest, user, content=off_by(quiz, test))


def add_baseline(contest, name, quiz, test):
    row = baselines.add(cast.fresh(contest), "olga", name, cast.upload(off_by(quiz, test)))
    cast.work()
    return cast.fresh(row)


def add_milestone(contest, name="mid", hours=1):
    return milestones.add(contest, "olga", name, timezone.now() + timedelta(hours=hours))


def grades(contest, *columns):
    """Return some columns of the sheet, by username."""
    rows = csv.DictReader(io.StringIO(grading.results_csv(cast.fresh(contest)).removeprefix("\ufeff")))
    return {row["username"]: ",".join(row[name] for name in columns) for row in rows}


def furnish(contest, team, report):
    """Give a competition one of each thing that a course's routes name, as rows. Return the routes' parameters.

    `report` is a stored file. The baseline shares the file and the score of the first reference.
    """
    Competition.objects.filter(pk=contest.pk).update(hand_in_megabytes=1)
    student = contest.roster.create(email="student@example.edu", link_code="personal")
    baseline = contest.submissions.order_by("pk").first()
    baseline.pk, baseline.team = (
        None,
        contest.teams.create(name="Named", model=Team.NAMED_BASELINE, standing="reference"),
    )
    baseline.save()
    later = timezone.now() + timedelta(days=2)
    return {
        "row_id": student.pk,
        "link_code": student.link_code,
        "baseline_id": baseline.pk,
        "milestone_id": contest.milestones.create(name="Later", at=later).pk,
        "extension_id": contest.teams.get(name="Named")
        .extensions.create(deadline="hand-ins", until=later)
        .pk,
        "hand_in_id": team.hand_ins.create(name="report.txt", file=report.name, size=report.size).pk,
        "provider_id": "sso",
    }
