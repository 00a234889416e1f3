"""The participant commands and the starter script, against real processes."""

import csv
import io
import re
import subprocess
import sys

import pytest

from scoring.baselines.starter import starter_script
from scoring.tasks import TASKS
from tests.competition.cli.running import RATINGS, holdout, imported_by
from tests.live import Server

pytestmark = pytest.mark.live

_CREATE = """
from django.core.management import call_command
for slug, *flags in {competitions!r}:
    call_command("create_competition", slug, {ratings!r}, *flags)
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    competitions = [[task, "--task", task] for task in TASKS] + [["private", "--entry", "link"]]
    with Server(tmp_path_factory.mktemp("site")).start() as server:
        printed = server.shell(_CREATE.format(competitions=competitions, ratings=str(RATINGS)))
        server.invitation = server.url + re.findall(r"Invitation link: (\S+)", printed)[-1]
        server.tokens("ann", "bob", "cy", "di")
        yield server


@pytest.fixture
def log_in(site, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    for name in ("HOLDOUT_URL", "HOLDOUT_TOKEN"):
        monkeypatch.delenv(name, raising=False)

    def log_in(username):
        monkeypatch.setattr(sys, "stdin", io.StringIO(f"{site.token(username)}\n"))
        assert f"as {username}" in holdout("login", site.url).out

    return log_in


def board(slug):
    return list(csv.DictReader(io.StringIO(holdout("leaderboard", slug, "--csv").out)))


def reference_score(slug):
    return next(
        float(row["score"])
        for row in board(slug)
        if row["baseline"] == "True" and not float(row["improvement"])
    )


@pytest.mark.parametrize("task", TASKS)
def test_a_participant_gets_from_a_token_to_a_final(log_in, task):
    log_in("ann")
    assert re.search(rf"^{task} +open +{task}", holdout("list").out, re.MULTILINE)
    holdout("download", task, status=1)
    assert "team ann" in holdout("join", task).out
    holdout("download", task)
    holdout("baseline", task, "--model", TASKS[task].reference, "--out", "p.csv")

    out = holdout("submit", task, "-f", "p.csv", "-m", "first try", "--wait").out
    assert f"Quiz {TASKS[task].default_metric}: {reference_score(task):.4f}\nSubmissions left: 4 today" in out
    again = holdout("submit", task, "-f", "p.csv", "--wait", "--json").json
    assert (again["duplicate"], again["quota"]["left"]) == (True, 4)

    holdout("select", again["id"])
    assert re.search(r"scored, final .* first try", holdout("submissions", task).out)
    holdout("select", again["id"], "--drop")
    assert [
        row["final"] for row in csv.DictReader(io.StringIO(holdout("submissions", task, "--csv").out))
    ] == ["False"]
    assert re.search(r"^ +\d+  ann ", holdout("leaderboard", task).out, re.MULTILINE)


@pytest.mark.parametrize("task", TASKS)
def test_the_starter_joins_and_scores_what_the_reference_does(site, log_in, tmp_path, task):
    log_in("bob")
    metric = TASKS[task].default_metric
    (tmp_path / "starter.py").write_text(starter_script(task=task, metric=metric, slug=task, url=site.url))
    ran = subprocess.run(
        [sys.executable, "starter.py"], capture_output=True, text=True, stdin=subprocess.DEVNULL
    )
    assert (ran.returncode, ran.stderr) == (0, "")
    assert re.search(rf"Probe: .*{metric} 0\.", ran.stdout)
    assert ran.stdout.endswith(f"Quiz: {metric} {reference_score(task):.4f}\n")


def test_a_bad_file_gets_the_same_message_here_and_from_the_server(log_in, tmp_path):
    log_in("cy")
    holdout("join", "rating")
    holdout("download", "rating", "-p", tmp_path / "elsewhere")
    lines = (tmp_path / "elsewhere" / "sample_submission.csv").read_text().splitlines()
    lines[3] = lines[3].rpartition(",")[0] + ",good"
    (tmp_path / "bad.csv").write_text("\n".join(lines))
    message = holdout("check", "elsewhere", "bad.csv", status=1).err.removeprefix("holdout: ").strip()
    assert "line 4" in message
    assert message in holdout("submit", "rating", "-f", "bad.csv", status=1).err
    assert holdout("submissions", "rating", "--json").json == {"submissions": []}
    assert message in holdout("submit", "rating", "-f", "bad.csv", "--no-check", "--wait", status=1).err


def test_a_wrong_token_is_not_saved(site, log_in, tmp_path):
    assert "does not know this token" in holdout("login", site.url, "--token", "wrong", status=1).err
    assert not (tmp_path / "home").exists()


def test_the_commands_import_neither_django_nor_pandas(log_in, tmp_path):
    log_in("di")
    commands = ["list", "join topn", "download topn", "submit topn -f topn/sample_submission.csv --wait"]
    commands += ["submissions topn", "leaderboard topn"]
    found = imported_by(f"assert not any(main(line.split()) for line in {commands})", tmp_path)
    assert {"httpx", "scoring.folder.split_folder"} <= found
    assert not found & {"django", "celery", "pandas"}


def test_a_guest_enters_by_link_and_verifies_the_result(site, log_in):
    log_in("cy")
    holdout("join", "private", status=1)
    holdout("join", "private", "--code", site.invitation)
    holdout("download", "private")
    holdout("submit", "private", "-f", "private/sample_submission.csv", "--wait")
    commitment = site.client("cy").get("/api/v1/competitions/private").json()["commitment"]
    site.shell(
        "from django.core.management import call_command as call\n"
        "call('close_competition', 'private'); call('reveal_competition', 'private', '--publish-bundle')"
    )

    assert re.search(r"test rmse .* 95% interval", holdout("leaderboard", "private").out)
    (final,) = (float(row["score"]) for row in board("private") if row["team"] == "cy")
    holdout("download", "private", "--bundle", "-p", ".")
    verified = holdout("verify", "private-bundle.zip", "--commitment", commitment)
    assert re.search(rf"1  cy +\d+  {final:.4f}", verified.out)
    assert verified.err == ""
    assert "agrees with itself" in holdout("verify", "private-bundle.zip").err
    holdout("verify", "private-bundle.zip", "--commitment", "0" * 64, status=1)

    holdout("baseline", "private", "--model", "knn", "--out", "late.csv")
    holdout("submit", "private", "-f", "late.csv", status=1)
    assert "Test rmse: " in holdout("submit", "private", "-f", "late.csv", "--late", "--wait").out
