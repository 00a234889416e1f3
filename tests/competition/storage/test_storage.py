"""The same behaviour from a folder and from a real S3 server."""

import csv
import io
import math
import random
import secrets
from urllib.parse import urlsplit

import httpx
import pytest

from competition import storage
from competition.storage.bucket import Location
from harness import RATINGS
from harness.backing import Postgres, Redis, Seaweed, free_port
from harness.isolation import run_on_postgres
from harness.processes import wait_for
from harness.servers import bearer
from tests.live import Server
from tests.programs import installed


@pytest.fixture(scope="module")
def seaweed():
    with installed(Seaweed) as running:
        yield running


@pytest.fixture(params=["folder", "bucket"])
def folder(request, settings):
    settings.S3_URL = (
        f"{request.getfixturevalue('seaweed').url}/a prefix" if request.param == "bucket" else ""
    )
    storage.prepare()
    return secrets.token_hex(4)


def store(name, content):
    with storage.scratch() as scratch:
        (scratch / "file").write_bytes(content)
        storage.store(name, scratch / "file")
        assert not (scratch / "file").exists()


# First, since SeaweedFS holds writes back for its first 15 seconds, and this test has servers to start meanwhile.
@pytest.mark.live
def test_a_site_and_a_worker_that_share_no_disk_score_and_reveal(seaweed, tmp_path):
    with installed(Postgres) as postgres, installed(Redis) as redis:
        shared = {
            "DATABASE_URL": postgres.url,
            "REDIS_URL": redis.url,
            "HOLDOUT_S3_URL": f"{seaweed.url}/apart",
        }
        shared["HOLDOUT_SECRET_KEY"] = secrets.token_urlsafe(50)
        web, worker, operator = (
            Server(tmp_path / name, env=shared) for name in ("web", "worker", "operator")
        )
        with operator, web.start("web"), worker.start("worker"):
            operator.manage_all(("create_competition", "cup", RATINGS, "--auto-reveal"), users=["ann"])
            ann, cup = web.client(headers=bearer(operator.token("ann"))), "/api/v1/competitions/cup"
            ann.post(f"{cup}/join").raise_for_status()
            pairs = csv.DictReader(io.StringIO(ann.get(f"{cup}/files/qualifying.csv").text))
            threes = "user,item,prediction\n" + "".join(f"{row['user']},{row['item']},3\n" for row in pairs)
            sent = web.submit(ann, "cup", threes.encode())
            web.scored(ann, sent)
            assert not list(tmp_path.rglob("test.csv"))
            run_on_postgres(postgres.url, "UPDATE competition_competition SET closes_at = now()")
            wait_for(lambda: ann.get(cup).json()["state"] == "revealed", interval=0.2)
            result = web.scored(ann, sent)
    for part in ("quiz", "test"):
        (key,) = worker.data_dir.rglob(f"{part}.csv")
        errors = [(float(row["rating"]) - 3) ** 2 for row in csv.DictReader(io.StringIO(key.read_text()))]
        assert result[f"{part}_score"] == pytest.approx(math.sqrt(sum(errors) / len(errors)), abs=5.1e-5)
    assert not list(web.data_dir.rglob("*.csv"))
    name = key.relative_to(worker.data_dir / "cache").as_posix()
    address = f"http://127.0.0.1:{seaweed.port}{urlsplit(seaweed.url).path}/apart/{name}"
    assert httpx.get(address, trust_env=False).status_code == 403
    assert seaweed.secret not in web.log() + worker.log()


@pytest.mark.parametrize("size", [0, 10, 9 * 2**20])  # boto3 sends the last in parts
def test_a_stored_file_comes_back_whole_and_in_ranges(folder, size):
    content = random.Random(size).randbytes(size)
    store(f"{folder}/file", content)
    assert storage.local_path(f"{folder}/file").read_bytes() == content
    start, length = size // 3, size // 2
    assert b"".join(storage.read_range(f"{folder}/file", start, length)) == content[start : start + length]


def test_a_missing_file_is_not_found(folder):
    with pytest.raises(FileNotFoundError):
        storage.local_path(f"{folder}/absent")
    with pytest.raises(FileNotFoundError):
        next(storage.read_range(f"{folder}/absent", 0, 1))


def test_discarding_takes_a_file_or_a_folder_with_its_copies_and_nothing_else(folder):
    for name in ("a/1", "a/b/2", "ab/3", "c", "cd"):
        store(f"{folder}/{name}", b"four")
    copy = storage.local_path(f"{folder}/a/1")
    for name in (f"{folder}/a", f"{folder}/c", f"{folder}/absent", ""):
        storage.discard(name)
    assert storage.sizes(folder) == {f"{folder}/ab/3": 4, f"{folder}/cd": 4}
    assert not copy.exists()


@pytest.mark.parametrize("fault", ["wrong secret", "no credentials", "down"])
def test_a_refusing_or_absent_server_is_an_os_error_without_the_secret(seaweed, settings, fault, monkeypatch):
    for name in ("AWS_ACCESS_KEY_ID", "AWS_PROFILE"):
        monkeypatch.delenv(name, raising=False)
    settings.S3_URL = {
        "wrong secret": seaweed.url.replace(seaweed.secret, f"{seaweed.secret}0"),
        "no credentials": f"http://127.0.0.1:{seaweed.port}/holdout",
        "down": seaweed.url.replace(f":{seaweed.port}", f":{free_port()}"),
    }[fault]
    with pytest.raises(OSError, match=r"S3: .*(403|Denied|SignatureDoesNotMatch|connect)") as raised:
        store("file", b"content")
    assert seaweed.secret not in str(raised.value)


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("s3://cup", Location(None, "cup", "", None, None, None)),
        ("s3://cup/a/b/?region=eu-west-2", Location(None, "cup", "a/b/", "eu-west-2", None, None)),
        ("s3://K:s@cup?endpoint_url=http://s3:9", Location("http://s3:9", "cup", "", None, "K", "s")),
        (
            "https://K:a%2Fb%40c@s3.example/cup/a",
            Location("https://s3.example", "cup", "a/", None, "K", "a/b@c"),
        ),
    ],
)
def test_both_forms_of_the_url_are_read(url, expected):
    assert Location.parse(url) == expected
