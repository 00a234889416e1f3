"""The participant's commands, from joining to the verified result."""

import csv
import io
import re
import shutil
from argparse import ArgumentParser
from pathlib import Path

import pytest
from django.core.management import call_command

from competition.models import Team
from competition.services.setup.plans import Plan
from holdout_client import arguments, competition_commands
from scoring.tasks import TASKS
from tests import cast
from tests.competition.cli.running import holdout, imported_by


def manage(*command):
    call_command(*map(str, command), stdout=(out := io.StringIO()))
    return out.getvalue()


def csv_rows(*command):
    return list(csv.DictReader(io.StringIO(holdout(*command, "--csv").out)))


@pytest.mark.parametrize("task", TASKS)
def test_a_participant_gets_from_a_token_to_a_final(contests, ann, task):
    assert re.search(rf"^{task} +open +{task}", holdout("list").out, re.MULTILINE)
    holdout("download", task, status=1)
    assert "team ann" in holdout("join", task).out
    holdout("download", task)
    holdout("baseline", task, "--model", TASKS[task].reference, "--out", "p.csv")

    out = holdout("submit", task, "-f", "p.csv", "-m", "first try", "--wait").out
    reference = holdout("leaderboard", task, "--json").json["reference"]
    assert f"Quiz {TASKS[task].default_metric}: {reference:.4f}\nSubmissions left: 4 today" in out
    again = holdout("submit", task, "-f", "p.csv", "--wait", "--json").json
    assert (again["duplicate"], again["quota"]["left"]) == (True, 4)

    holdout("select", again["id"])
    assert re.search(r"scored, final .* first try", holdout("submissions", task).out)
    holdout("select", again["id"], "--drop")
    assert [row["final"] for row in csv_rows("submissions", task)] == ["False"]
    assert re.search(r"^ +\d+  ann ", holdout("leaderboard", task).out, re.MULTILINE)
    references = [row for row in csv_rows("leaderboard", task) if row["baseline"] == "True"]
    assert (reference, 0) in [(float(row["score"]), float(row["improvement"])) for row in references]


def test_a_bad_file_gets_the_same_message_here_and_from_the_server(contest):
    holdout("download", "rating", "-p", "elsewhere")
    lines = Path("elsewhere/sample_submission.csv").read_text().splitlines()
    lines[3] = lines[3].rpartition(",")[0] + ",good"
    Path("bad.csv").write_text("\n".join(lines))
    message = holdout("check", "elsewhere", "bad.csv", status=1).err.removeprefix("holdout: ").strip()
    assert "line 4" in message
    assert message in holdout("submit", "rating", "-f", "bad.csv", status=1).err
    assert holdout("submissions", "rating", "--json").json == {"submissions": []}
    assert message in holdout("submit", "rating", "-f", "bad.csv", "--no-check", "--wait", status=1).err


def test_the_client_alone_leaves_the_check_to_the_server(contest, capsys):
    holdout("download", "rating")
    Path("bad.csv").write_text("user,item,prediction\n1,1,high\n")
    parser = ArgumentParser()
    arguments.add_commands(parser.add_subparsers())
    options = parser.parse_args(["submit", "rating", "-f", "bad.csv"])
    options.run(options)
    assert "It is queued" in capsys.readouterr().out


def test_the_whole_board_is_printed_and_names_stay_text(ann, monkeypatch):
    contest = cast.competition("cup", plan=Plan(extra_metrics=("mae",)))
    for name, noise in {"=1+1": 0.1, 'a,"b"\x1b[2J': 0.2}.items():
        sent = cast.submit(contest, cast.join(contest, f"user{noise}"), noise)
        Team.objects.filter(pk=sent.team_id).update(name=name)
    whole = holdout("leaderboard", "cup", "--json").json
    monkeypatch.setattr(competition_commands, "_ROWS_PER_PAGE", 1)
    assert holdout("leaderboard", "cup", "--json").json == whole
    header, first, second, *references = holdout("leaderboard", "cup", "--csv").out.splitlines()
    assert header == "rank,team,score,baseline,improvement,entries,submitted_at,mae"
    assert first.startswith("1,'=1+1,")
    assert second.startswith(f'2,"a,""b"" [2J",{sent.quiz_score},False,')
    assert second.endswith(f",{sent.quiz_extras['mae']}")
    assert any(",True,-0." in line for line in references), "a negative number is no formula"
    assert "\x1b" not in holdout("leaderboard", "cup").out


def test_the_commands_import_neither_django_nor_pandas(contests, ann, tmp_path):
    commands = ["list", "join topn", "download topn", "submit topn -f topn/sample_submission.csv --wait"]
    commands += ["submissions topn", "leaderboard topn"]
    found = imported_by(f"assert not any(main(line.split()) for line in {commands})", tmp_path)
    assert {"httpx", "scoring.folder.split_folder"} <= found
    assert not found & {"django", "celery", "pandas"}


def test_a_guest_enters_by_link_and_verifies_the_result(site, ann):
    created = manage("create_competition", "private", cast.ratings_file(), "--entry", "link")
    (invitation,), (commitment,) = (re.findall(rf"{name}: (\S+)", created) for name in ("link", "Commitment"))
    holdout("join", "private", status=1)
    holdout("join", "private", "--code", site.url + invitation)
    holdout("download", "private")
    holdout("submit", "private", "-f", "private/sample_submission.csv", "--wait")
    manage("close_competition", "private")
    manage("reveal_competition", "private", "--publish-bundle")

    assert re.search(r"test rmse .* 95% interval", holdout("leaderboard", "private").out)
    assert "quiz rmse" in holdout("leaderboard", "private", "--board", "quiz").out
    (final,) = (float(row["score"]) for row in csv_rows("leaderboard", "private") if row["team"] == "ann")
    holdout("download", "private", "--bundle", "-p", ".")
    verified = holdout("verify", "private-bundle.zip", "--commitment", commitment)
    assert re.search(rf"1  ann +\d+  {final:.4f}", verified.out)
    assert verified.err == ""
    shutil.rmtree("home/holdout/receipts")
    assert "agrees with itself" in holdout("verify", "private-bundle.zip").err
    holdout("verify", "private-bundle.zip", "--commitment", "0" * 64, status=1)

    holdout("baseline", "private", "--model", "knn", "--out", "late.csv")
    holdout("submit", "private", "-f", "late.csv", status=1)
    assert "Test rmse: " in holdout("submit", "private", "-f", "late.csv", "--late", "--wait").out


def test_the_client_keeps_what_is_signed_and_verify_finds_it(contests, ann):
    holdout("join", "rating")
    holdout("download", "rating")
    sent = holdout("submit", "rating", "-f", "rating/sample_submission.csv", "--wait", "--json").json
    assert "again just after the close" in holdout("receipts", "rating").out
    manage("close_competition", "rating")
    holdout("leaderboard", "rating")
    manage("reveal_competition", "rating", "--publish-bundle")
    holdout("download", "rating", "--bundle")
    ran = holdout("verify", "rating/rating-bundle.zip")
    assert "1 receipt of yours" in ran.out and "no entry has been left out" in ran.out and not ran.err
    assert len(list(Path("home/holdout/receipts", sent["statement"]["commitment"]).iterdir())) == 2


def test_receipts_fails_if_nothing_can_be_kept(contests, ann):
    holdout("join", "rating")
    holdout("download", "rating")
    Path("home/holdout").mkdir(parents=True, exist_ok=True)
    Path("home/holdout/receipts").touch()
    assert "could not be kept" in holdout("submit", "rating", "-f", "rating/sample_submission.csv").err
    assert "could not be kept" in holdout("receipts", "rating", status=1).err
