"""Whatever one team or one contest does, another team uploads and is scored."""

import errno
import io
import os
import selectors
import shutil
import socket
from contextlib import ExitStack
from pathlib import Path

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import RequestFactory

from competition import storage
from competition.http import receiving
from competition.models import Job
from competition.runtime import senders
from competition.server import scheduler
from competition.services.guards.errors import OverLimit, Refusal
from competition.services.queue import leases
from competition.services.results import reveal
from competition.services.setup import drafts, splitting
from competition.services.setup.plans import Plan
from competition.services.submissions import judging, quota
from competition.services.workers import job_runner
from harness.processes import wait_for
from tests import cast
from tests.live import Server

UPLOAD = "/api/v1/competitions/prize/submissions"


@pytest.fixture
def contest(db):
    return cast.competition()


def queued_split():
    olga = cast.user("olga", may_create=True)
    draft = drafts.create(olga, "next", "Next", cast.upload(cast.ratings_file().read_bytes()))
    cast.work()
    drafts.request_split(draft, olga, Plan())
    return draft.jobs.get(kind=Job.Kind.SPLIT)


def test_invalid_files_leave_only_their_receipts(contest, django_capture_on_commit_callbacks):
    ann, bob = cast.join(contest, "ann"), cast.join(contest, "bob")
    with django_capture_on_commit_callbacks(execute=True):
        junk = [cast.submit(contest, ann, content=f"junk {number}") for number in range(3)]
        good = cast.submit(contest, bob)
    assert [(row.status, row.size) for row in junk] == [("invalid", 6)] * 3 and good.quiz_score
    assert set(storage.sizes(f"{contest.folder}/submissions")) == {good.file, good.predictions_file}
    assert cast.send(contest, ann, "junk 0") == junk[0]


def test_a_team_is_bounded_in_the_queue_and_on_the_disk(contest, settings, monkeypatch):
    ann, bob, size = cast.join(contest, "ann"), cast.join(contest, "bob"), contest.split.submission_limit
    monkeypatch.setattr(quota, "_LEAST_QUEUED_BYTES", 0)
    for letter in "ab":
        cast.send(contest, ann, letter * size)
    with pytest.raises(OverLimit, match="too much waiting"):
        cast.send(contest, ann)
    first = cast.submit(contest, bob)
    settings.TEAM_STORAGE_BYTES = int(1.5 * first.size)
    with pytest.raises(OverLimit, match="that one team may store"):
        cast.send(contest, bob)
    assert first.quiz_score and cast.submit(contest, ann).quiz_score


@pytest.mark.live
def test_stalled_uploads_are_capped_for_each_user(tmp_path):
    def stall(token, length):
        line = stalled.enter_context(socket.create_connection(("127.0.0.1", server.port), timeout=30))
        headers = f"Authorization: Bearer {token}\r\nContent-Type: multipart/form-data; boundary=x\r\n"
        line.sendall(
            f"POST {UPLOAD} HTTP/1.1\r\nHost: localhost\r\n{headers}Content-Length: {length}\r\n\r\n".encode()
        )
        return line

    def first_answers(lines, count):
        with selectors.DefaultSelector() as watch:
            for line in lines:
                watch.register(line, selectors.EVENT_READ)
            wait_for(lambda: len(watch.select(0)) >= count, f"{count} answers", timeout=50)
            return {key.fileobj.recv(12) for key, _ in watch.select(0)}

    with Server(tmp_path) as server, ExitStack() as stalled:
        server.manage_all(["create_competition", "prize", cast.ratings_file()], users=["ann", "bob"])
        second_token = server.manage("issue_token", "ann").stdout.split()[-1]
        ann, bob = (server.start().client("ann"), server.client("bob"))
        for client in (ann, bob):
            client.post("/api/v1/competitions/prize/join").raise_for_status()
        # The server takes these in any order, so any one of them can be the one too many.
        tokens = [*[server.token("ann")] * senders.MOST_AT_ONCE, second_token]
        assert first_answers([stall(token, 100_000) for token in tokens], 1) == {b"HTTP/1.1 429"}
        # More than the process has threads. One may take the place that the refusal above left to this token.
        assert first_answers([stall(server.token("ann"), 100) for _ in range(600)], 599) == {b"HTTP/1.1 429"}
        sample = bob.get("/api/v1/competitions/prize/files/sample_submission.csv").content
        assert server.scored(bob, server.submit(bob, "prize", sample))["quiz_score"]


def test_a_reveal_goes_first_and_does_not_wait_for_a_running_split(contest):
    other = cast.competition("other")
    cast.submit(contest, cast.join(contest, "ann"))
    split = queued_split()
    reveal.start(cast.close(contest), "olga")
    assert [job.kind for job in job_runner.waiting()] == ["reveal", "split"]
    assert job_runner.held_up_reveal() is None
    leases.claim_first(Job.objects.filter(pk=split.pk))
    scheduler._run_held_up_reveal()
    sent = cast.send(other, cast.join(other, "bob"))
    judging.score_next()
    assert (
        cast.fresh(contest).revealed_at
        and cast.fresh(sent).quiz_score
        and cast.fresh(split).status == "running"
    )


def test_a_split_that_fills_the_disk_is_named_and_not_tried_again(contest, monkeypatch):
    def fill(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    split = queued_split()
    monkeypatch.setattr(splitting, "_compress", fill)
    assert cast.submit(contest, cast.join(contest, "ann")).quiz_score
    assert (cast.fresh(split).status, "disk is too full" in cast.fresh(split).error) == ("failed", True)


def test_the_last_of_the_disk_is_left_to_the_database(contest, monkeypatch):
    ann, split = cast.join(contest, "ann"), queued_split()
    accepted, nearly_full = cast.send(contest, ann), shutil.disk_usage("/")._replace(free=100 * 2**20)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: nearly_full)
    cast.work()
    refusal = cast.api(ann).post(UPLOAD, {"file": SimpleUploadedFile("p.csv", b"x")})
    assert (refusal.status_code, "disk is full" in refusal.text) == (503, True)
    assert cast.fresh(accepted).quiz_score and "disk is too full" in cast.fresh(split).error
    assert "disk is full" in cast.browser(cast.user("root", is_superuser=True)).get("/c/prize/manage/").text


def test_organisers_are_warned_once_a_legal_upload_would_not_fit(contest, monkeypatch):
    usage, root = shutil.disk_usage("/"), cast.browser(cast.user("root", is_superuser=True))
    for spare, is_warned in ((0, False), (-1, True)):
        left = usage._replace(free=128 * 2**20 + contest.split.submission_limit + spare)
        monkeypatch.setattr(shutil, "disk_usage", lambda _, left=left: left)
        assert ("disk is nearly full" in root.get("/c/prize/manage/").text) == is_warned


def test_an_upload_whose_line_breaks_leaves_no_bytes(db):
    class Breaking(io.BytesIO):
        def read(self, size):
            if data := super().read(size):
                return data
            raise ConnectionResetError

    start = b'--x\r\nContent-Disposition: form-data; name="file"; filename="p.csv"\r\n\r\n' + b"1" * 100_000
    request = RequestFactory().post(UPLOAD, start * 2, "multipart/form-data; boundary=x")
    request._stream, request.user = Breaking(start), cast.user("ann")
    with pytest.raises(Refusal, match="cut off"):
        receiving.read_body(request, 10**6)
    assert not Path(request.upload_handlers[0].file.temporary_file_path()).exists()
