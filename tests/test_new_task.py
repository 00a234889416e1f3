"""A task that is defined in this file alone works in the terminal and on the server, up to a verified bundle."""

import csv
import random

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from competition.models import Competition, User
from scoring import tasks
from scoring.data.errors import InputError
from scoring.tasks.shapes.candidates import CandidateTask
from scoring.tasks.shapes.free_lists import ListTask
from scoring.tasks.shapes.values import ValueTask
from tests import cast
from tests.competition.cli.running import holdout
from tests.competition.web.organiser.paper import address, fields, words


class Likes(ValueTask):
    name = "likes"
    title = "Chance of a like"
    summary = "Say how likely a user is to like an item."
    submission_help = "One row for every pair in qualifying.csv, with a chance from 0 to 1."
    default_metric = "mse"
    only_metrics = ("mse", "mae", "auc")

    def check(self, submission):
        rows = submission.rows
        if len(bad := np.flatnonzero((rows.value < 0) | (rows.value > 1))):
            raise rows.fault(bad, f"{rows.value[bad[0]]:g} is no chance", "Give a number from 0 to 1")


class Duel(CandidateTask):
    name = "duel"
    title = "One of two"
    summary = "Tell each user's latest item from one that they have not seen."
    submission_help = "A score for both candidates of every user."
    default_metric = "hr@1"
    split_defaults = {"negatives": 1, "negative_sampling": "uniform"}


class NextItem(ListTask):
    name = "next"
    title = "The next item"
    summary = "Name the item that each user takes next."
    submission_help = "Up to three items for every user, best first."
    default_metric = "hr@1"
    longest_list = 3
    protocols = ("leave-one-out",)
    default_protocol = "leave-one-out"


NEW = LIKES, DUEL, NEXT = Likes(), Duel(), NextItem()


@pytest.fixture(params=NEW, ids=lambda task: task.name)
def task(request, monkeypatch):
    monkeypatch.setitem(tasks.REGISTRY, request.param.name, f"{__name__}:{request.param.name.upper()}")
    return request.param


@pytest.fixture
def likes(tmp_path):
    draws = random.Random(1)
    rows = [
        f"{user},{item},{draws.randrange(2)},{1_700_000_000 + 86_400 * day}"
        for user in range(30)
        for day, item in enumerate(draws.sample(range(40), 12))
    ]
    (tmp_path / "likes.csv").write_text("\n".join(["user,item,rating,time", *rows, ""]))
    return tmp_path / "likes.csv"


def entry(task, path_of):
    """Return a submission made from the answers, and the score that it must get on quiz and on test."""

    def read(name):
        return list(csv.DictReader(path_of(name).read_text().splitlines()))

    answers = read("secret/quiz.csv") + read("secret/test.csv")
    right = {(row["user"], row["item"]) for row in answers}
    if task.name == "likes":  # Every chance is 0.25 from its label.
        rows, score = [(row["user"], row["item"], 0.25 + int(row["rating"]) / 2) for row in answers], 0.0625
    elif task.name == "duel":  # A tie between two candidates is right half the time.
        rows, score = [(row["user"], row["item"], 7) for row in read("public/qualifying.csv")], 0.5
    else:
        rows, score = [(*pair, 1) for pair in right], 1.0
    lines = [task.submission_columns, *rows]
    return "".join(",".join(map(str, line)) + "\n" for line in lines), score


def test_it_is_split_checked_and_scored_in_the_terminal(task, likes, tmp_path):
    folder, sent = tmp_path / "split", tmp_path / "sent.csv"
    holdout("split", likes, "--task", task.name, "--out", folder)
    holdout("check", folder, folder / "public/sample_submission.csv")
    holdout("baseline", folder, "--model", task.reference, "--out", sent)
    holdout("check", folder, sent)
    text, score = entry(task, folder.joinpath)
    sent.write_text(text)
    assert holdout("score", folder, sent, "--on", "test", "--json").json["metrics"] == {
        task.default_metric: score
    }
    refused = holdout("score", folder, sent, "--on", "quiz", "--metric", "rmse", status=1)
    assert f"rmse does not fit the {task.name} task" in refused.err


def test_it_runs_on_the_server_to_a_verified_bundle(task, likes, tmp_path, db):
    site = cast.browser(User.objects.create_superuser("olga"))
    site.post("/new/", {"title": "New", "file": SimpleUploadedFile("likes.csv", likes.read_bytes())})
    cast.work()
    contest = Competition.objects.get()
    page = address("split", contest)
    site.post(page, fields(site.get(page, {"changed": "task", "task": task.name}), "task"))
    cast.work()
    page = address("settings", contest)
    site.post(page, fields(site.get(page), "title") | {"open": "", "entry": "public"})
    contest = Competition.objects.get()

    ann = cast.user("ann")
    api = cast.api(ann)
    api.post("/api/v1/competitions/new/join")
    assert task.submission_help in words(cast.browser(ann).get("/c/new/data/"))
    text, score = entry(task, lambda name: cast.split_file(contest, name))
    sent = api.post(
        "/api/v1/competitions/new/submissions", {"file": SimpleUploadedFile("p.csv", text.encode())}
    )
    cast.work()
    assert api.get(f"/api/v1/submissions/{sent.json()['id']}").json()["quiz_score"] == score

    call_command("close_competition", "new")
    call_command("reveal_competition", "new", "--publish-bundle")
    (tmp_path / "bundle.zip").write_bytes(api.get("/api/v1/competitions/new/bundle").getvalue())
    verified = holdout("verify", tmp_path / "bundle.zip", "--commitment", contest.commitment, "--json").json
    assert [(row["rank"], row["score"]) for row in verified["board"] if row["team"] == "ann"] == [(1, score)]


@pytest.mark.parametrize("task", [LIKES], indirect=True)
def test_its_own_rule_refuses_a_file_by_the_line(task, likes, tmp_path):
    holdout("split", likes, "--task", task.name, "--out", tmp_path / "split")
    text, _ = entry(task, (tmp_path / "split").joinpath)
    header, first, second, *rest = text.splitlines()
    (tmp_path / "sent.csv").write_text("\n".join([header, first, second.rpartition(",")[0] + ",1.5", *rest]))
    refused = holdout("check", tmp_path / "split", tmp_path / "sent.csv", status=1)
    assert "line 3: 1.5 is no chance. Give a number from 0 to 1" in refused.err


@pytest.mark.parametrize("task", [LIKES], indirect=True)
def test_a_rule_that_the_sample_breaks_is_not_blamed_on_the_ratings(task, db):
    with pytest.raises(InputError, match=r"^the sample submission: line 2: [\d.]+ is no chance"):
        cast.competition(task=task.name, ratings=cast.ratings_file())  # which are stars from 1 to 5


def test_every_task_is_registered_under_its_own_name():
    assert [task.name for task in tasks.TASKS.values()] == list(tasks.REGISTRY)
