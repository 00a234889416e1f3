"""The client and the starter script, in contests that an organiser brings."""

import sys
import urllib.request
from pathlib import Path

import httpx
import pytest

from competition.services.setup import further_files, lifecycle
from scoring.baselines.starter import starter_script
from tests import brought, cast
from tests.client.notebook import run_notebook
from tests.competition.cli.running import holdout


def opened(files):
    contest = lifecycle.open_competition(files.draft(cast.user("olga", may_create=True), "own"), "olga")
    cast.work()
    return contest


@pytest.mark.parametrize(
    "files",
    [
        *(brought.imported(task, training=text) for task in brought.TASKS for text in ("", brought.TRAINING)),
        brought.imported("topn", training=brought.TRAINING, drop_seen=True),
        brought.from_log(),
    ],
)
def test_the_starter_predicts_what_the_reference_does(site, ann, monkeypatch, files):
    contest = opened(files)
    monkeypatch.setattr(urllib.request, "_opener", None)
    monkeypatch.setattr(sys, "argv", ["starter.py"])
    script = starter_script(task=contest.posed_task, metric=contest.metric, slug="own", url=site.url)
    exec(script, {"__name__": "__main__"})
    reference = contest.submissions.get(team__model=contest.posed_task.reference)
    assert contest.submissions.get(user=ann).digest == reference.digest
    run_notebook(contest, ann, site)
    assert contest.submissions.get(message="The starter notebook").digest == reference.digest


def test_a_participant_downloads_checks_and_submits(site, ann):
    contest = opened(brought.imported("topn"))
    further_files.add(contest, "olga", cast.upload("Notes", "notes.txt"))
    holdout("join", "own")
    holdout("download", "own")
    assert Path("own/added/notes.txt").read_text() == "Notes"
    Path("mine.csv").write_text(brought.predictions("topn", 0.01) + "60,1\n")
    assert (
        "line 62: user 60 is not in qualifying.csv"
        in holdout("submit", "own", "-f", "mine.csv", status=1).err
    )
    Path("mine.csv").write_text(brought.predictions("topn", 0.01))
    assert holdout("submit", "own", "-f", "mine.csv", "--wait", "--json").json["quiz_score"] == 1


def test_a_server_without_added_files_still_serves_the_download(contest, wire):
    wire.spoil("added-files", httpx.Response(404, json={"detail": "There is no such route."}))
    assert "training.csv" in holdout("download", "rating", "--json").json["files"]
