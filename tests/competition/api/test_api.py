import gzip
import hashlib
import io

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart

from competition.models import Submission
from competition.services.accounts import tokens
from competition.services.submissions import accepting
from tests import cast

pytestmark = pytest.mark.django_db
PRIZE = "/api/v1/competitions/prize"


@pytest.fixture
def contest():
    return cast.competition(daily_limit=2)


@pytest.fixture
def player(contest):
    return cast.join(contest, "player")


@pytest.fixture
def api(player):
    return cast.api(player)


def form(content, **fields):
    return {"file": SimpleUploadedFile("mine.csv", content.encode()), **fields}


def body(response):
    return b"".join(response.streaming_content)


def test_a_participant_goes_from_joining_to_the_final_board(contest):
    api = cast.api(cast.user("newcomer"))
    [listed] = api.get("/api/v1/competitions").json()
    assert listed == api.get(PRIZE).json()
    assert [listed[key] for key in ("slug", "state", "task", "metric", "closes_at", "commitment")] == [
        *("prize", "open", "rating", "rmse", None),
        contest.commitment,
    ]
    assert api.post(f"{PRIZE}/join").json() == {"status": "joined", "team": "newcomer"}
    content = cast.predictions(contest, 0.2)
    sent = api.post(f"{PRIZE}/submissions", form(content, message="first try"))
    receipt = sent.json()
    assert (sent.status_code, receipt["status"]) == (202, "queued")
    assert receipt["sha256"] == hashlib.sha256(content.encode()).hexdigest()
    cast.work()
    address = f"/api/v1/submissions/{receipt['id']}"
    scored = api.put(f"{address}/final").json()
    assert (scored["status"], scored["final"], scored["test_score"], scored["error"]) == (
        "scored",
        True,
        None,
        None,
    )
    assert api.get(f"{PRIZE}/team").json()["quota"]["left"] == 1
    board = api.get(f"{PRIZE}/leaderboard").json()
    assert (board["board"], board["rows"][0]["score"]) == ("quiz", scored["quiz_score"])
    rows = [(row["rank"], row["team"], row["baseline"]) for row in board["rows"]]
    assert rows == [(1, "newcomer", False), (None, "bias", True), (None, "mean", True)]
    cast.close_and_reveal(contest)
    board = api.get(f"{PRIZE}/leaderboard").json()
    assert (board["board"], board["rows"][0]["score"]) == ("test", api.get(address).json()["test_score"])


def test_each_refusal_of_an_upload_has_its_status_and_a_reason(contest, api):
    def send(content=None, **fields):
        response = api.post(f"{PRIZE}/submissions", form(content or cast.predictions(contest), **fields))
        return response.status_code, response.json().get("detail", "")

    assert api.post(f"{PRIZE}/submissions", {"message": "no file"}).status_code == 400
    assert send("1" * (accepting.size_limit(contest) + 100_000))[0] == 413
    assert send(message="m" * 501)[0] == 400
    assert send(late="perhaps")[0] == 400
    assert [send()[0], send()[0]] == [202, 202]
    status, reason = send()
    assert (status, "resets at" in reason) == (429, True)
    cast.close_and_reveal(contest)
    assert [send()[0], send(late="true")[0]] == [409, 202]


@pytest.mark.parametrize("missing", [10, 150, 3000])
def test_an_upload_that_is_cut_off_leaves_no_submission(contest, player, api, missing):
    whole = encode_multipart(BOUNDARY, form(cast.predictions(contest), message="m" * 200))
    cut = {"wsgi.input": io.BytesIO(whole[:-missing])}
    response = api.generic("POST", f"{PRIZE}/submissions", whole, MULTIPART_CONTENT, **cut)
    assert (response.status_code, "cut off" in response.json()["detail"]) == (400, True)
    assert not Submission.objects.filter(user=player).exists()


def test_a_file_is_sent_plain_compressed_or_in_part(contest, api):
    whole = cast.split_file(contest, "public/training.csv").read_bytes()
    address = f"{PRIZE}/files/training.csv"
    plain = api.get(address)
    assert body(plain) == whole
    assert gzip.decompress(body(api.get(f"{address}.gz"))) == whole
    assert gzip.decompress(body(api.get(address, headers={"Accept-Encoding": "gzip, br"}))) == whole
    assert body(api.get(address, headers={"Accept-Encoding": "gzip;q=0"})) == whole
    for asked, part in (("100-", whole[100:]), ("5-9", whole[5:10]), ("-7", whole[-7:])):
        headers = {"Range": f"bytes={asked}", "If-Range": plain["ETag"], "Accept-Encoding": "gzip"}
        response = api.get(address, headers=headers)
        assert (response.status_code, body(response)) == (206, part)
    assert body(api.get(address, headers={"Range": "bytes=5-", "If-Range": '"another file"'})) == whole
    assert api.get(address, headers={"Range": f"bytes={len(whole)}-"}).status_code == 416


@pytest.mark.parametrize(
    "name", ["test.csv", "quiz.csv", "seed.txt", "..%2Fsecret%2Ftest.csv", "../secret/test.csv"]
)
def test_no_file_name_reaches_a_secret(api, name):
    assert api.get(f"{PRIZE}/files/{name}").status_code == 404


def test_a_revoked_token_stops_working_and_none_is_stored_in_the_clear(player, client):
    secret = tokens.issue(player, "laptop")
    headers = {"Authorization": f"Bearer {secret}"}
    assert client.get("/api/v1/me", headers=headers).json() == {"username": "player"}
    assert secret not in str(list(player.tokens.values()))
    tokens.revoke(player, player.tokens.get().pk)
    assert [client.get(path, headers=headers).status_code for path in ("/api/v1/me", PRIZE)] == [401, 401]


def test_a_session_cookie_is_no_key_to_the_api(player):
    assert cast.browser(player).post(f"{PRIZE}/join").status_code == 401


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("/api/v1/nothing", 404),
        (f"{PRIZE}/join", 405),
        (f"{PRIZE}/leaderboard?limit=0", 422),
        ("/api/v1/submissions/x", 422),
    ],
)
def test_every_error_is_a_detail_in_words(api, path, status):
    response = api.get(path)
    assert (response.status_code, {key: type(value) for key, value in response.json().items()}) == (
        status,
        {"detail": str},
    )


@pytest.mark.parametrize("body", ["a=1&" * 2000, "user,item,prediction"])
def test_a_body_that_is_no_multipart_form_is_refused_in_words(api, body):
    response = api.post(f"{PRIZE}/submissions", body, "application/x-www-form-urlencoded; charset=latin-1")
    assert (response.status_code, "multipart" in response.json()["detail"]) == (400, True)


def test_the_board_is_compressed_and_costs_a_poll_no_body_until_it_changes(contest, player, api):
    packed = api.get(f"{PRIZE}/leaderboard", headers={"Accept-Encoding": "gzip"})
    assert gzip.decompress(packed.content) == api.get(f"{PRIZE}/leaderboard").content
    seen = {"Accept-Encoding": "gzip", "If-None-Match": packed["ETag"]}
    assert api.get(f"{PRIZE}/leaderboard", headers=seen).status_code == 304
    cast.submit(contest, player)
    assert api.get(f"{PRIZE}/leaderboard", headers=seen).status_code == 200
