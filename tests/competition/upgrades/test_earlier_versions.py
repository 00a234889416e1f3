"""Every released version's data directory still opens. On PostgreSQL it arrives by backup and restore."""

import csv
import json
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import pytest
from packaging.version import Version
from sklearn.metrics import root_mean_squared_error

from harness import ROOT
from harness.isolation import EMBEDDED
from tests.live import Server

ARCHIVES = sorted((ROOT / "fixtures/data-directories").glob("*.tar.gz"))
PLAY = """
import io, json
from django.core.management import call_command
from competition import storage
from competition.models import Competition, HandIn, Standing, Submission
from competition.services.entrants import grading
from competition.services.results import prizes

brought = Submission.objects.filter(competition__slug__startswith="own-", user__username="ann")
for slug in ("rating", "topn", "sampled", *brought.values_list("competition__slug", flat=True)):
    for command in ("close_competition", "reveal_competition"):
        call_command(command, slug, stdout=io.StringIO())
bob = Submission.objects.get(competition__slug="rating", user__username="bob")
names = [bob.file, *(f"{bob.competition.split.folder}/secret/{part}.csv" for part in ("quiz", "test"))]
ranked = Standing.objects.exclude(rank=None).filter(competition__slug__in=("rating", "topn", "sampled"))
print(json.dumps({
    "ranked": sorted(ranked.values_list("competition__slug", "team__name")),
    "course": [
        [[row.split(",")[:2] for row in grading.results_csv(course).splitlines()[1:]],
         [award.prize.winner for award in prizes.progress_awards(course)],
         list(course.join_requests.filter(removed=True).values_list("user__username", flat=True))]
        for course in Competition.objects.filter(slug="course")
    ],
    "brought": {
        row.competition.slug: [
            row.quiz_score, row.test_score, storage.local_path(row.competition.further_files.get().file).read_text()
        ]
        for row in brought.all()
    },
    "graded": [
        [storage.local_path(row.file).read_text(), *grading.results_csv(row.team.competition).splitlines()[1:]]
        for row in HandIn.objects.all()
    ],
    "scores": [bob.quiz_score, bob.test_score],
    "files": [str(storage.local_path(name)) for name in names],
}))
"""
# Worked out by hand from the files in make_data_directory.py: the quiz score and the test score.
BROUGHT = {
    "rating": (1, 2),
    "probability": (0.25, 0.75),
    "rerank": (0.75, 0.5),
    "topn": (1, 0.25),
    "log": (1, 1),
}
GRADED = [
    "A report\n",
    "ann,,007,a@example.edu,ann,ranked,1,1,1.0000,1,2.0000,1,2.0000,1,1",
    ",,008,z@example.edu,,absent,0,,,,,,,,",
]

pytestmark = pytest.mark.parametrize("archive", ARCHIVES, ids=lambda path: path.name)


def unpack(archive, folder):
    with tarfile.open(archive) as contents:
        contents.extractall(folder, filter="data")
    return folder


def column(path, name):
    with Path(path).open() as stream:
        return {(row["user"], row["item"]): float(row[name]) for row in csv.DictReader(stream)}


def test_it_holds_work_to_do_and_no_way_to_sign_in(archive, tmp_path):
    assert {path.name for path in unpack(archive, tmp_path).iterdir()} == {"holdout.sqlite3", "files"}
    with closing(sqlite3.connect(tmp_path / "holdout.sqlite3")) as database:
        found = database.execute(
            "SELECT (SELECT count(*) FROM competition_user WHERE password NOT LIKE '!%'),"
            " (SELECT count(*) FROM competition_token), (SELECT count(*) FROM django_session),"
            " (SELECT count(*) FROM competition_submission WHERE status = 'queued')"
        )
        assert found.fetchone() == (0, 0, 0, 3)


@pytest.mark.live
@pytest.mark.services
def test_it_opens_scores_what_was_queued_and_reveals(archive, tmp_path):
    with Server(tmp_path / "server") as server:
        if "DATABASE_URL" in server.env:
            old = unpack(archive, tmp_path / "old")
            server.manage("backup", "backup.zip", env=EMBEDDED | {"HOLDOUT_DATA_DIR": str(old)})
            server.manage("restore", "backup.zip")
        else:
            unpack(archive, server.data_dir)
        outcome = json.loads(server.shell(PLAY))
    assert outcome["ranked"] == [
        [slug, team] for slug in ("rating", "sampled", "topn") for team in ("ann", "bob")
    ]
    course = [[["cat", ""], ["dan", "(erased)"]], ["cat"], ["eve"]]
    assert outcome["course"] == ([] if archive.name == "0.1.0.tar.gz" else [course])
    brought = {f"own-{name}": [*scores, "Added later\n"] for name, scores in BROUGHT.items()}
    has_brought = Version(archive.name.removesuffix(".tar.gz")) >= Version("0.4")
    assert (outcome["brought"], outcome["graded"]) == ((brought, [GRADED]) if has_brought else ({}, []))
    predictions = column(outcome["files"][0], "prediction")
    for score, key in zip(outcome["scores"], outcome["files"][1:], strict=True):
        truth = column(key, "rating")
        expected = root_mean_squared_error(list(truth.values()), [predictions[pair] for pair in truth])
        assert score == pytest.approx(expected, abs=5.1e-5)
