"""The participant commands on a bad network, against a server that lives in the test."""

import gzip
import hashlib
import json
from functools import partial

import httpx
import pytest

from holdout_client import api, credentials, entering
from tests.competition.cli.running import RATINGS, holdout

URL = "http://holdout.test"
RECEIPT = {"id": 7, "sha256": "0", "received_at": "2030-01-01T00:00:00Z", "duplicate": False, "notes": []}
QUOTA = {"left_today": 4, "left_in_total": None, "resets_at": "2030-01-02T00:00:00Z"}


class CutOff(httpx.SyncByteStream):
    def __init__(self, data):
        self.data = data

    def __iter__(self):
        yield self.data
        raise httpx.ReadError("connection reset")


class Site:
    """Serves `files`. `answers` gives each route's answers in turn, and the last one from then on."""

    def __init__(self, public):
        self.files = {path.name: path.read_bytes() for path in public.iterdir()}
        self.files["training.csv.gz"] = gzip.compress(self.files["training.csv"])
        self.requests, self.cuts = [], 0
        listing = [
            {
                "name": name,
                "size": len(data),
                "sha256": hashlib.sha256(data).hexdigest(),
                "compressed_name": None,
            }
            | ({"compressed_name": f"{name}.gz", "compressed_size": len(packed)} if packed else {})
            for name, data in self.files.items()
            for packed in [self.files.get(f"{name}.gz")]
        ]
        self.answers = {"files": [listing], "team": [{"quota": QUOTA}], "cup": [{"metric": "rmse"}]}

    def __call__(self, request):
        self.requests.append(request)
        name = request.url.path.rpartition("/")[2]
        if name in self.files:
            start = int(request.headers.get("Range", "bytes=0-")[6:-1])
            status, data = 206 if start else 200, self.files[name][start:]
            if name.endswith(".gz") and self.cuts:
                self.cuts -= 1
                return httpx.Response(status, stream=CutOff(data[:1000]))
            return httpx.Response(status, content=data)
        answers = self.answers[name]
        answer = answers.pop(0) if len(answers) > 1 else answers[0]
        if isinstance(answer, Exception):
            raise answer
        return answer if isinstance(answer, httpx.Response) else httpx.Response(200, json=answer)

    def asked(self, name):
        return [request for request in self.requests if request.url.path.endswith(f"/{name}")]


@pytest.fixture(scope="module")
def public(tmp_path_factory):
    out = tmp_path_factory.mktemp("client") / "split"
    holdout("split", RATINGS, "--out", out)
    return out / "public"


@pytest.fixture
def site(public, tmp_path, monkeypatch):
    site = Site(public)
    monkeypatch.setattr(httpx, "Client", partial(httpx.Client, transport=httpx.MockTransport(site)))
    monkeypatch.setattr(api, "_PAUSES", (0, 0))
    for name, value in {
        "HOLDOUT_URL": URL,
        "HOLDOUT_TOKEN": "t",
        "no_proxy": "*",
        "XDG_CONFIG_HOME": tmp_path / "home",
    }.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.chdir(tmp_path)
    return site


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_a_download_resumes_within_a_run_and_in_the_next(site, public, tmp_path):
    site.cuts = 4
    assert "connection reset" in holdout("download", "cup", status=1).err
    assert not (tmp_path / "cup" / "training.csv").exists()
    holdout("download", "cup")
    ranges = [request.headers.get("Range") for request in site.asked("training.csv.gz")]
    assert ranges == [None, "bytes=1000-", "bytes=2000-", "bytes=3000-", "bytes=4000-"]
    assert contents(tmp_path / "cup") == contents(public)


def test_a_damaged_leftover_is_fetched_afresh(site, public, tmp_path):
    (tmp_path / "cup").mkdir()
    (tmp_path / "cup" / ".training.csv.gz.part").write_bytes(b"not the start of it")
    holdout("download", "cup")
    assert contents(tmp_path / "cup") == contents(public)


def test_a_file_that_differs_from_the_manifest_is_not_kept(site, tmp_path):
    site.files["probe.csv"] += b"1,1,1\n"
    assert "wrong checksum" in holdout("download", "cup", "-f", "probe.csv", status=1).err
    assert list(contents(tmp_path / "cup")) == ["manifest.json"]


def test_a_second_download_fetches_only_what_changed_and_keeps_the_change(site, public, tmp_path):
    holdout("download", "cup", "-p", "data")
    (tmp_path / "data" / "sample_submission.csv").write_text("my work")
    holdout("download", "cup", "-p", "data")
    assert (len(site.asked("probe.csv")), len(site.asked("sample_submission.csv"))) == (1, 2)
    assert contents(tmp_path / "data") == contents(public) | {"sample_submission.csv.old": b"my work"}


def test_a_name_from_the_server_cannot_leave_the_folder(site):
    manifest = json.loads(site.files["manifest.json"]) | {"checksums": {"../out.csv": "0"}}
    site.files["manifest.json"] = json.dumps(manifest).encode()
    checksum = hashlib.sha256(site.files["manifest.json"]).hexdigest()
    common = {"size": 1, "sha256": checksum, "compressed_name": None}
    site.answers["files"] = [[common | {"name": name} for name in ("manifest.json", "../out.csv")]]
    assert "../out.csv" in holdout("download", "cup", status=1).err
    assert not site.asked("out.csv")


def test_an_upload_is_sent_again_whole_and_the_wait_outlasts_an_outage(site, public):
    scored = {
        "status": "scored",
        "quiz_score": 0.9,
        "quiz_extras": {},
        "held_back": False,
        "test_score": None,
    }
    site.answers["submissions"] = [
        httpx.ReadTimeout("slow"),
        httpx.Response(502),
        RECEIPT | {"status": "queued"},
    ]
    site.answers["7"] = [*[httpx.ConnectError("down")] * 5, RECEIPT | scored]
    out = holdout("submit", "cup", "-f", public / "sample_submission.csv", "--wait").out
    assert "Quiz rmse: 0.9000\nSubmissions left: 4 today" in out
    assert [site.files["sample_submission.csv"] in sent.content for sent in site.asked("submissions")] == [
        True
    ] * 3


def test_a_refusal_is_not_retried(site, public):
    site.answers["submissions"] = [httpx.Response(429, json={"detail": "None left today."})]
    assert (
        "None left today." in holdout("submit", "cup", "-f", public / "sample_submission.csv", status=1).err
    )
    assert len(site.asked("submissions")) == 1


@pytest.mark.parametrize("edited", ["manifest.json", "qualifying.csv"])
def test_public_files_that_are_not_the_servers_refuse_nothing(site, tmp_path, edited):
    site.answers["submissions"] = [RECEIPT | {"status": "queued"}]
    holdout("download", "cup")
    (tmp_path / "bad.csv").write_text("user,item,prediction\n1,1,high\n")
    assert "Nothing was sent" in holdout("submit", "cup", "-f", "bad.csv", status=1).err
    with (tmp_path / "cup" / edited).open("a") as file:
        file.write("\n")
    holdout("submit", "cup", "-f", "bad.csv")
    assert len(site.asked("submissions")) == 1


def test_the_whole_board_is_printed_and_names_stay_text(site, monkeypatch):
    monkeypatch.setattr(entering, "_PAGE", 1)
    row = {
        "baseline": False,
        "improvement": -0.5,
        "entries": 1,
        "submitted_at": "2030",
        "tied_with_winner": False,
    }
    pages = [
        {
            "board": "quiz",
            "metric": "rmse",
            "total": 2,
            "rows": [row | own | {"score": 1.5, "extras": {"mae": 1.25}}],
        }
        for own in ({"rank": 1, "team": "=1+1"}, {"rank": 2, "team": 'a,"b"\x1b[2J'})
    ]
    site.answers["leaderboard"] = pages * 2
    assert holdout("leaderboard", "cup", "--csv").out.splitlines() == [
        "rank,team,score,baseline,improvement,entries,submitted_at,mae",
        "1,'=1+1,1.5,False,-0.5,1,2030,1.25",
        '2,"a,""b"" [2J",1.5,False,-0.5,1,2030,1.25',
    ]
    assert site.requests[1].url.params["offset"] == "1"
    assert "\x1b" not in holdout("leaderboard", "cup").out


def test_a_saved_token_is_private_and_goes_only_to_its_own_server(site, monkeypatch):
    site.answers |= {"me": [{"username": "ann"}], "competitions": [[]]}
    holdout("login", f"{URL}/")
    assert credentials.saved_path().stat().st_mode & 0o777 == 0o600
    monkeypatch.delenv("HOLDOUT_TOKEN")
    for url in ("", "http://other.test"):
        monkeypatch.setenv("HOLDOUT_URL", url)
        holdout("list")
    sent = [
        (request.url.host, request.headers.get("Authorization")) for request in site.asked("competitions")
    ]
    assert sent == [("holdout.test", "Bearer t"), ("other.test", None)]


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (httpx.ConnectError("refused"), f"cannot reach {URL}: refused"),
        (httpx.Response(200, text="<html>"), "not as Holdout does"),
        (httpx.Response(404, text="<html>"), "not as Holdout does"),
        (
            httpx.Response(301, headers={"Location": "https://holdout.test/api/v1/x"}),
            "to https://holdout.test.",
        ),
        (httpx.Response(401, json={"detail": "no"}), f"holdout login {URL}"),
    ],
)
def test_a_strange_answer_is_explained(site, answer, message):
    site.answers["competitions"] = [answer]
    assert message in holdout("list", status=1).err


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("HOLDOUT_URL", "", "holdout login URL"),
        ("HOLDOUT_URL", "localhost:8000", "not a server's address"),
        ("HOLDOUT_URL", "http://holdout.test:port", "not a server's address"),
        ("HOLDOUT_TOKEN", "“token”", "Copy it again"),
    ],
)
def test_a_bad_environment_is_explained(site, monkeypatch, name, value, message):
    monkeypatch.setenv(name, value)
    assert message in holdout("list", status=1).err
