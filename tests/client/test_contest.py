"""`Competition`, the wheel and the starters of the Data page, against the real API."""

import getpass
import html
import io
import os
import re
import shutil
import subprocess
import sys
import types
import zipfile
from importlib import metadata
from pathlib import Path

import httpx
import numpy as np
import pandas as pd
import pytest

import holdout_client
from competition.services.accounts import tokens
from competition.services.entrants import teams
from competition.services.setup import further_files, lifecycle, rules
from holdout_client import Competition, progress_bars
from scoring.tasks import TASKS
from tests import brought, cast
from tests.client.notebook import page, run_notebook
from tests.client.test_faults import cut_off


@pytest.fixture
def client(contest):
    return Competition("rating")


def flat(client, value=3.5):
    return client.load("qualifying").assign(prediction=value)


def offered(contest, person, site, start):
    """Return the code on the Data page that starts with some text."""
    text = page(site, person, f"/c/{contest.slug}/data/").text
    return html.unescape(re.search(rf"<code>({re.escape(start)}.*?)</code>", text, re.DOTALL)[1])


def test_a_frame_gets_the_score_of_a_hand_calculation_and_is_charged_once(contest, client):
    assert client.join() == "ann"
    receipt = client.submit(flat(client), message="flat")
    errors = [float(row["rating"]) - 3.5 for row in cast.rows(contest, "secret/quiz.csv")]
    assert receipt.quiz_score == round(np.sqrt(np.mean(np.square(errors))), 4)
    assert f"Quiz rmse: {receipt.quiz_score:.4f}" in repr(receipt)
    assert client.submit(flat(client)).duplicate and client.team()["quota"]["left"] == 4
    assert client.select(receipt).final and client.submissions()["message"].tolist() == ["flat"]
    assert client.leaderboard().dropna(subset="rank")[["team", "score"]].values.tolist() == [
        ["ann", receipt.quiz_score]
    ]


def test_ids_keep_their_zeros_in_every_table(ann):
    answers = "user,item,rating,Usage\n007,NA,1,Public\n7,NA,3,Public\n08,1,2,Private\n09,1,2,Private\n"
    draft = brought.Brought(answers, brought.imported("rating").plan).draft(
        cast.user("olga", may_create=True), "own"
    )
    further_files.add(
        lifecycle.open_competition(draft, "olga"), "olga", cast.upload("user,zip,age\n7,01234,\n", "more.csv")
    )
    client = Competition("own")
    client.join()
    pairs = client.load("qualifying")
    assert sorted(map(tuple, pairs.values)) == [("007", "NA"), ("08", "1"), ("09", "1"), ("7", "NA")]
    assert client.load("more").fillna(-1).values.tolist() == [["7", "01234", -1]]
    assert client.submit(pairs.assign(prediction=np.where(pairs["user"] == "007", 1, 3))).quiz_score == 0


def test_lists_in_cells_and_ids_in_the_index_are_the_same_predictions(contests, ann):
    client = Competition("topn")
    client.join()
    rows = client.load("sample_submission")
    cells = rows.groupby("user")["item"].agg(list)
    for form in (
        rows,
        rows.set_index(["user", "item"]),
        cells,
        cells.map(np.array).rename("items").reset_index(),
    ):
        client.submit(form)
    assert len(set(contests["topn"].submissions.filter(user=ann).values_list("digest", flat=True))) == 1


def test_each_refusal_is_one_exception_of_its_own(contest, client):
    def refusal(kind, words, act):
        with pytest.raises(kind, match=words) as raised:
            act()
        assert raised.value.__context__ is None and len(raised.value._render_traceback_()) == 1

    frame = flat(client)
    refusal(holdout_client.TokenError, "does not know this token", Competition("rating", token="wrong").join)
    refusal(holdout_client.NotFoundError, "Choose from: .*qualifying.csv", lambda: client.load("test"))
    invalid = holdout_client.InvalidSubmissionError
    refusal(
        invalid,
        "line 5.*line 2 is the frame's first",
        lambda: client.submit(flat(client, frame["prediction"].drop(3))),
    )
    refusal(invalid, "Keep the ids beside", lambda: client.submit(frame["prediction"].to_numpy()))
    rules.change(contest, "olga", daily_limit=1)
    client.submit(frame)
    refusal(holdout_client.QuotaError, "daily limit of 1", lambda: client.submit(flat(client, 3)))
    cast.close(contest)
    refusal(holdout_client.NotOpenError, "closed", lambda: client.submit(flat(client, 3)))


def test_a_broken_download_resumes_and_a_good_one_is_kept(contest, client, wire):
    wire.spoil("training.csv.gz", cut_off)
    training = pd.read_csv(cast.split_file(contest, "public/training.csv"))
    for each in (client, Competition("rating")):
        pd.testing.assert_frame_equal(each.load("training"), training)
    assert [request.headers.get("Range") for request in wire.asked("training.csv.gz")] == [None, "bytes=500-"]


def test_the_environments_token_goes_only_to_its_own_server(site, contest, monkeypatch, wire):
    monkeypatch.setenv("HOLDOUT_URL", "https://other.example.org")
    with pytest.raises(holdout_client.TokenError, match="needs a token"):
        Competition("rating", url=site.url).join()
    assert "Authorization" not in wire.requests[0].headers


def test_login_asks_once_and_a_second_person_takes_over_no_open_notebook(site, contest, monkeypatch, capsys):
    typed = [tokens.issue(cast.user("bob"), "tests"), os.environ["HOLDOUT_TOKEN"]]
    monkeypatch.delenv("HOLDOUT_TOKEN")
    monkeypatch.setattr(getpass, "getpass", lambda prompt: typed.pop())
    holdout_client.login(site.url)
    anns = Competition("rating")
    holdout_client.login(site.url)
    assert "Logged in as ann. If that is not you" in capsys.readouterr().out
    holdout_client.login(site.url, again=True)
    assert (anns.join(), Competition("rating").join()) == ("ann", "bob")


def test_a_final_of_another_competition_is_not_chosen(client):
    receipt = client.submit(flat(client))
    with pytest.raises(holdout_client.NotFoundError, match="another competition"):
        Competition("topn").select(receipt)
    assert not client.submissions()["final"].any()


def test_only_an_unchanged_copy_loads_while_the_server_is_down(client, wire):
    path, rows = client.download("probe"), len(client.load("probe"))
    wire.spoil("files", *[httpx.ConnectError("down")] * 100)
    assert len(Competition("rating").load("probe")) == rows
    path.write_text("user\n1\n")
    with pytest.raises(holdout_client.UnreachableError):
        client.load("probe")


def test_other_peoples_text_stays_text_in_a_notebook(contest, ann, client):
    rules.change(contest, "olga", title="<b>Cup")
    teams.rename(contest, ann, "<i>Ann")
    client.submit(flat(client))
    shown = client._repr_html_() + client.leaderboard()._repr_html_()
    assert "&lt;b&gt;Cup" in shown and "&lt;i&gt;Ann" in shown


def test_a_long_transfer_draws_a_bar_in_a_notebook(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "ipykernel", types.ModuleType("ipykernel"))
    monkeypatch.setattr(progress_bars, "_SECONDS_BEFORE_A_BAR", 0)
    with progress_bars.progress_bar() as progress:
        progress("training.csv", 0.5)
    assert re.search(r"\rtraining.csv \S+ 100%", capsys.readouterr().err)


@pytest.mark.parametrize("task", TASKS)
def test_the_notebook_predicts_what_the_reference_does(site, contests, ann, task):
    contest = contests[task]
    run_notebook(contest, cast.join(contest, ann), site)
    assert (
        contest.submissions.get(user=ann).digest
        == contest.submissions.get(team__model=TASKS[task].reference).digest
    )


def test_the_wheel_is_the_client_alone_and_runs_without_the_servers_packages(site, contest, ann):
    address = httpx.get(f"{site.url}/api/v1/client").json()["wheel"]
    assert offered(contest, ann, site, "pip install http") == f"pip install {address}"
    assert f"-{metadata.version('holdout')}-" in address and httpx.get(f"{address}x").status_code == 404
    zipfile.ZipFile(io.BytesIO(httpx.get(address).content)).extractall("light")
    (wheel,) = metadata.distributions(path=["light"])
    assert sorted(re.match(r"\w+", need)[0] for need in wheel.requires) == ["httpx", "pandas", "tqdm"]
    lines = offered(contest, ann, site, "from holdout_client").replace(
        "YOUR TOKEN", os.environ["HOLDOUT_TOKEN"]
    )
    hide = "import sys; sys.modules.update(dict.fromkeys(['scoring', 'competition', 'polars', 'django', 'scipy']))"
    command = [sys.executable, "-c", f"{hide}\n{lines}\nprint(sys.modules['holdout_client'].__file__)"]
    printed = subprocess.run(command, cwd="light", capture_output=True, text=True, check=True).stdout
    assert (
        len(lines.splitlines()) == 5 and "Quiz rmse: " in printed and str(Path("light").resolve()) in printed
    )


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
@pytest.mark.parametrize("task", TASKS)
def test_the_r_lines_get_a_score(site, contests, ann, task):
    Path("lines.R").write_text(offered(contests[task], cast.join(contests[task], ann), site, "library(httr)"))
    printed = subprocess.run(["Rscript", "lines.R"], capture_output=True, text=True)
    assert printed.stdout.startswith("scored\n"), printed.stderr
    assert float(printed.stdout.split()[1]) == contests[task].submissions.get(user=ann).quiz_score
