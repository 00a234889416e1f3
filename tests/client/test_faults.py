"""The participant's commands on a bad network, and among files that have changed."""

import hashlib
import json
from pathlib import Path

import httpx
import pytest

from holdout_client import receipts
from tests import cast
from tests.competition.cli.running import holdout

ATTEMPTS = 6


class CutOff(httpx.SyncByteStream):
    def __init__(self, data):
        self.data = data

    def __iter__(self):
        yield self.data
        raise httpx.ReadError("connection reset")


def cut_off(answer):
    return httpx.Response(answer.status_code, headers=answer.headers, stream=CutOff(answer.content[:500]))


def lost(answer):
    raise httpx.ReadTimeout("slow")


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


@pytest.fixture
def public(contest):
    """The bytes of each public file, by name."""
    names = [
        "manifest.json",
        *json.loads(cast.split_file(contest, "public/manifest.json").read_text())["checksums"],
    ]
    return {name: cast.split_file(contest, f"public/{name}").read_bytes() for name in names}


@pytest.fixture
def predictions(contest):
    Path("p.csv").write_text(cast.predictions(contest))
    return Path("p.csv")


def test_a_download_resumes_within_a_run_and_in_the_next(public, wire):
    wire.spoil("training.csv.gz", *[cut_off] * (ATTEMPTS + 1))
    assert "connection reset" in holdout("download", "rating", status=1).err
    assert not Path("rating/training.csv").exists()
    holdout("download", "rating")
    ranges = [request.headers.get("Range") for request in wire.asked("training.csv.gz")]
    assert ranges == [None, *(f"bytes={start}-" for start in range(500, 3501, 500))]
    assert contents("rating") == public


def test_a_damaged_leftover_is_fetched_afresh(public, wire):
    Path("rating").mkdir()
    Path("rating/.training.csv.gz.part").write_bytes(b"not the start of it")
    holdout("download", "rating")
    assert [request.headers.get("Range") for request in wire.asked("training.csv.gz")] == ["bytes=19-", None]
    assert contents("rating") == public


def test_a_file_that_differs_from_the_manifest_is_not_kept(contest, wire):
    wire.spoil("report.json", *[lambda answer: httpx.Response(200, content=answer.content + b"\n")] * 2)
    assert "wrong checksum" in holdout("download", "rating", "-f", "report.json", status=1).err
    assert list(contents("rating")) == ["manifest.json"]


def test_an_unknown_file_is_refused_with_the_names_that_there_are(contest):
    refusal = holdout("download", "rating", "-f", "test.csv", status=1).err
    assert "unknown file 'test.csv'" in refusal and "training.csv" in refusal


def test_a_second_download_fetches_only_what_changed_and_keeps_the_change(site, public):
    holdout("download", "rating", "-p", "data")
    Path("data/sample_submission.csv").write_text("my work")
    site.asked.clear()
    holdout("download", "rating", "-p", "data")
    assert site.asked == [
        f"competitions/rating/{route}" for route in ("files", "files/sample_submission.csv.gz", "added-files")
    ]
    assert contents("data") == public | {"sample_submission.csv.old": b"my work"}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"checksums": {"../out.csv": "0"}}, "disagree on '../out.csv'"),
        ({"checksums": None}, "manifest.json is damaged"),
        ({"format_version": 99}, "format version 99. Upgrade"),
    ],
)
def test_a_strange_manifest_stops_the_download(public, wire, change, message):
    manifest = json.dumps(json.loads(public["manifest.json"]) | change).encode()
    file = {"size": 1, "sha256": hashlib.sha256(manifest).hexdigest(), "compressed_name": None}
    listing = [file | {"name": name} for name in ("manifest.json", "../out.csv")]
    wire.spoil("files", httpx.Response(200, json=listing))
    wire.spoil("manifest.json", httpx.Response(200, content=manifest))
    assert message in holdout("download", "rating", status=1).err
    assert len(wire.requests) == 2


def test_an_upload_is_sent_again_whole_and_counts_once(contest, predictions, wire):
    wire.spoil("submissions", httpx.Response(502), lost)
    sent = holdout("submit", "rating", "-f", predictions, "--json").json
    assert len(wire.asked("submissions")) == 3
    assert sent["sha256"] == hashlib.sha256(predictions.read_bytes()).hexdigest()
    assert (
        sent["duplicate"],
        sent["quota"]["left_today"],
        contest.submissions.filter(team__name="ann").count(),
    ) == (True, 4, 1)


def test_the_wait_outlasts_an_outage_but_not_a_long_one(contest, predictions, wire, monkeypatch):
    number = holdout("submit", "rating", "-f", predictions, "--json").json["id"]
    wire.spoil(str(number), *[httpx.ConnectError("down")] * (2 * ATTEMPTS + 1))
    with monkeypatch.context() as patch:
        patch.setattr(receipts, "_LONGEST_OUTAGE_SECONDS", -1)
        refusal = holdout("submit", "rating", "-f", predictions, "--wait", status=1).err
    assert f"Submission {number} was accepted" in refusal
    out = holdout("submit", "rating", "-f", predictions, "--wait").out
    assert f"Quiz rmse: {contest.submissions.get(pk=number).quiz_score:.4f}\nSubmissions left: 4 today" in out


def test_a_refusal_is_not_retried(contest, ann, predictions, wire):
    for _ in range(contest.daily_limit):
        cast.send(contest, ann)
    assert "daily limit of 5" in holdout("submit", "rating", "-f", predictions, status=1).err
    assert len(wire.asked("submissions")) == 1


@pytest.mark.parametrize("edited", ["manifest.json", "qualifying.csv"])
def test_public_files_that_are_not_the_servers_refuse_nothing(contest, wire, edited):
    holdout("download", "rating")
    Path("bad.csv").write_text("user,item,prediction\n1,1,high\n")
    assert "Nothing was sent" in holdout("submit", "rating", "-f", "bad.csv", status=1).err
    with Path("rating", edited).open("a") as file:
        file.write("\n")
    assert "only the server checks" in holdout("submit", "rating", "-f", "bad.csv", "-p", "rating").err
    assert len(wire.asked("submissions")) == 1


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (httpx.ConnectError("refused"), "cannot reach {url}: refused"),
        (httpx.Response(200, text="<html>"), "not as Holdout does"),
        (httpx.Response(404, text="<html>"), "not as Holdout does"),
        (
            httpx.Response(301, headers={"Location": "https://holdout.test/api/v1/x"}),
            "to https://holdout.test.",
        ),
    ],
)
def test_a_strange_answer_is_explained(site, wire, answer, message):
    wire.spoil("competitions", *[answer] * ATTEMPTS)
    assert message.format(url=site.url) in holdout("list", status=1).err
