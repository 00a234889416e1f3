"""The starter script's command line, against a stand-in for the server."""

import io
import json
import sys
import urllib.request

import pandas as pd
import pytest

from scoring.baselines.starter import starter_script

ENTRY = {"id": 7, "duplicate": False, "status": "scored", "notes": [], "quiz_score": 0.5, "test_score": None}


@pytest.fixture
def requests(monkeypatch, tmp_path):
    seen = []

    def answer(request, timeout):
        seen.append(request.full_url)
        late = {"test_score": 0.25} if request.full_url.endswith("late=true") else {}
        return io.BytesIO(json.dumps({"team": "ann", "scale": [1, 5], **ENTRY, **late}).encode())

    monkeypatch.setattr(urllib.request, "urlopen", answer)
    monkeypatch.setenv("HOLDOUT_TOKEN", "abc_DEF-123")
    monkeypatch.chdir(tmp_path)
    return seen


@pytest.fixture
def run(monkeypatch, requests):
    def run(*argv):
        monkeypatch.setattr(sys, "argv", list(argv))
        script = {"__name__": "starter"}
        exec(starter_script(task="rating", metric="rmse", slug="cup", url="http://127.0.0.1:1"), script)
        script["read"] = lambda name: pd.DataFrame({"user": ["1"], "item": ["2"], "rating": [3]})
        script["main"]()

    return run


@pytest.mark.parametrize(("flag", "status"), [("--help", 0), ("-h", 0), ("--dryrun", 2), ("dry-run", 2)])
def test_help_and_unknown_flags_give_the_usage_and_send_nothing(run, requests, capsys, flag, status):
    with pytest.raises(SystemExit) as stop:
        run("starter.py", flag)
    assert (stop.value.code, requests) == (status, [])
    assert "usage:" in "".join(capsys.readouterr())


def test_a_dry_run_submits_nothing(run, requests):
    run("starter.py", "--dry-run")
    assert requests and not any("submissions" in url for url in requests)


def test_a_late_entry_is_sent_as_late_and_shows_its_test_score(run, capsys):
    run("starter.py", "--late")
    assert capsys.readouterr().out.endswith("Quiz: rmse 0.5000\nTest: rmse 0.2500\n")


def test_the_script_runs_in_a_cell_of_a_notebook(run, capsys):
    run("/lib/ipykernel_launcher.py", "-f", "kernel.json")
    assert capsys.readouterr().out.endswith("Quiz: rmse 0.5000\n")


@pytest.mark.parametrize("token", ["“abc”", "'abc'", "abc\u200b", "Bearer abc"])
def test_a_token_pasted_with_other_characters_is_explained(run, requests, monkeypatch, token):
    monkeypatch.setenv("HOLDOUT_TOKEN", token)
    with pytest.raises(SystemExit, match="quotation marks"):
        run("starter.py")
    assert not requests
