"""The starter script, against the real API."""

import re
import subprocess
import sys
import urllib.request
from pathlib import Path

import pytest

from scoring.baselines.starter import starter_script
from scoring.tasks import TASKS
from tests import cast
from tests.competition.cli.running import holdout


@pytest.fixture
def run(site, contests, ann, monkeypatch):
    monkeypatch.setattr(urllib.request, "_opener", None)  # it remembers the proxies of its first use

    def run(*argv, task="rating"):
        monkeypatch.setattr(sys, "argv", list(argv))
        exec(script(site, task), {"__name__": "__main__"})

    return run


def script(site, task):
    return starter_script(task=TASKS[task], metric=TASKS[task].default_metric, slug=task, url=site.url)


def reference_score(task):
    return f"{TASKS[task].default_metric} {holdout('leaderboard', task, '--json').json['reference']:.4f}"


@pytest.mark.parametrize("task", TASKS)
def test_the_starter_joins_and_scores_what_the_reference_does(run, capsys, task):
    run("starter.py", task=task)
    out, err = capsys.readouterr()
    assert re.search(rf"Probe: .*{TASKS[task].default_metric} 0\.", out)
    assert out.endswith(f"Quiz: {reference_score(task)}\n")
    assert err == ""


def test_the_starter_runs_by_itself_with_the_token_that_login_saved(site, contests, ann, monkeypatch):
    holdout("login", site.url)
    monkeypatch.delenv("HOLDOUT_TOKEN")
    Path("starter.py").write_text(script(site, "rating"))
    ran = subprocess.run([sys.executable, "starter.py"], capture_output=True, text=True, input="")
    assert (ran.returncode, ran.stderr) == (0, "")
    assert ran.stdout.endswith(f"Quiz: {reference_score('rating')}\n")


@pytest.mark.parametrize(("flag", "status"), [("--help", 0), ("-h", 0), ("--dryrun", 2), ("dry-run", 2)])
def test_help_and_unknown_flags_give_the_usage_and_send_nothing(site, run, capsys, flag, status):
    with pytest.raises(SystemExit) as stop:
        run("starter.py", flag)
    assert (stop.value.code, site.asked) == (status, [])
    assert "usage:" in "".join(capsys.readouterr())


def test_a_dry_run_submits_nothing(site, run):
    run("starter.py", "--dry-run")
    assert site.asked and not any("submissions" in route for route in site.asked)


def test_a_late_entry_is_sent_as_late_and_shows_its_test_score(contest, run, capsys):
    cast.close_and_reveal(contest)
    run("starter.py", "--late")
    late = contest.submissions.get(late=True)
    assert capsys.readouterr().out.endswith(
        f"Quiz: rmse {late.quiz_score:.4f}\nTest: rmse {late.test_score:.4f}\n"
    )


def test_the_script_runs_in_a_cell_of_a_notebook(run, capsys):
    run("/lib/ipykernel_launcher.py", "-f", "kernel.json")
    assert capsys.readouterr().out.endswith(f"Quiz: {reference_score('rating')}\n")


@pytest.mark.parametrize("token", ["“abc”", "'abc'", "abc\u200b", "Bearer abc"])
def test_a_token_pasted_with_other_characters_is_explained(site, run, monkeypatch, token):
    monkeypatch.setenv("HOLDOUT_TOKEN", token)
    with pytest.raises(SystemExit, match="quotation marks"):
        run("starter.py")
    assert not site.asked
