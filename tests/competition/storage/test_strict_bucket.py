"""A bucket that limits its keys and its request rate as Amazon's does, played by a stub."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest
from django.core.management import call_command

from competition import backups, storage
from competition.storage import bucket
from tests import cast


class Handler(BaseHTTPRequestHandler):
    """The key may do anything under `cup/` in the bucket `shared`, and list only that."""

    protocol_version = "HTTP/1.1"

    def log_message(self, *_):
        pass

    def answer(self):
        content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        status, body = self.act(content)
        if status >= 400:
            body = f"<Error><Code>{body}</Code><Message>No</Message></Error>".encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    do_GET = do_HEAD = do_PUT = do_DELETE = answer

    def act(self, content):
        stub, url = self.server, urlsplit(self.path)
        name, _, key = url.path[1:].partition("/")
        prefix = parse_qs(url.query).get("prefix", [""])[0]
        if stub.slow_downs:
            stub.slow_downs -= 1
            return 503, "SlowDown"
        if self.command == "PUT" and not key:
            return 403, "AccessDenied"
        if name != "shared":
            return 404, "NoSuchBucket"
        if not (key or prefix).startswith("cup/"):
            return 403, "AccessDenied"
        if not key:
            listed = "".join(
                f"<Contents><Key>{each}</Key><Size>{len(stub.files[each])}</Size></Contents>"
                for each in sorted(stub.files)
                if each.startswith(prefix)
            )
            return 200, f"<ListBucketResult>{listed}</ListBucketResult>".encode()
        if self.command == "PUT":
            stub.files[key] = content
            return 200, b""
        if self.command == "DELETE":
            stub.files.pop(key, None)
            return 204, b""
        if key not in stub.files or key in stub.unreadable:
            return 403, "AccessDenied"  # only a key that can list the whole bucket is told what is missing
        return 200, stub.files[key]


@pytest.fixture
def stub(settings, monkeypatch):
    monkeypatch.setattr(bucket, "_FIRST_PAUSE", 0.001, raising=False)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.unreadable, server.slow_downs = {}, set(), 0
        server.url = f"http://key:secret@127.0.0.1:{server.server_port}"
        settings.S3_URL = f"{server.url}/shared/cup"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def store(name):
    with storage.scratch() as scratch:
        (scratch / "file").write_bytes(b"content")
        storage.store(name, scratch / "file")


def test_a_key_for_the_prefix_alone_is_enough(stub):
    storage.prepare()
    storage.check()
    store("limited/file")
    assert storage.sizes("limited") == {"limited/file": 7}
    assert storage.local_path("limited/file").read_bytes() == b"content"
    storage.discard("limited")
    assert stub.files == {}


@pytest.mark.parametrize("read", [storage.local_path, lambda name: next(storage.read_range(name, 0, 1))])
def test_a_missing_file_is_told_from_a_forbidden_one(stub, read):
    store("forbidden")
    stub.unreadable.add("cup/forbidden")
    with pytest.raises(FileNotFoundError):
        read("for")
    with pytest.raises(PermissionError):
        read("forbidden")


def test_a_key_for_another_prefix_stops_the_start(stub, settings):
    settings.S3_URL = f"{stub.url}/shared/league"
    with pytest.raises(OSError, match="AccessDenied"):
        storage.prepare()


def test_a_bucket_that_may_not_be_made_is_named_with_the_refusal(stub, settings):
    settings.S3_URL = f"{stub.url}/mistyped/cup"
    with pytest.raises(OSError, match=r"no bucket 'mistyped'.*AccessDenied.*CreateBucket.*Make it"):
        storage.prepare()


def test_requests_outlast_a_run_of_slow_downs(stub):
    stub.slow_downs = 5
    store("busy")
    stub.slow_downs = 5
    assert b"".join(storage.read_range("busy", 0, 7)) == b"content"


def test_a_server_that_stays_busy_is_given_up_on(stub):
    stub.slow_downs = 100
    with pytest.raises(OSError, match="SlowDown"):
        store("busy")
    assert stub.slow_downs == 92


def test_a_host_name_that_boto3_refuses_is_an_os_error(settings):
    settings.S3_URL = "http://key:secret@my_s3.invalid:9000/shared"
    with pytest.raises(OSError, match=r"HOLDOUT_S3_URL.*my_s3"):
        storage.prepare()


@pytest.mark.django_db(transaction=True)
def test_backups_carry_files_from_a_folder_into_a_bucket_and_out_again(stub, settings, tmp_path):
    settings.S3_URL = ""
    contest = cast.competition()
    original = {name: storage.local_path(name).read_bytes() for name in storage.sizes(contest.folder)}
    for url in (f"{stub.url}/shared/cup", ""):
        backups.back_up(tmp_path / "backup.zip", "test")
        storage.discard(contest.folder)
        call_command("flush", interactive=False, verbosity=0)
        settings.S3_URL = url
        backups.restore(tmp_path / "backup.zip")
        assert {name: storage.local_path(name).read_bytes() for name in original} == original != {}
