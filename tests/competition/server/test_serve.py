"""One running `holdout serve --host 0.0.0.0`, used and abused."""

import re
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import httpx
import pytest

from harness import RATINGS
from harness.processes import is_running, wait_for
from tests.cast import PASSWORD
from tests.live import UNFORKED, Server

pytestmark = [pytest.mark.live, pytest.mark.services]

CUP = "/api/v1/competitions/cup"
LAN_NAME = "lecture-hall.example:8000"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("serve"), env=UNFORKED | {"HOLDOUT_LEASE_SECONDS": 5}) as server:
        server.manage_all(("create_competition", "cup", RATINGS, "--daily-limit", 0), users=["ann"])
        yield server.start("serve", "--host", "0.0.0.0")
        print(server.log())


@pytest.fixture(scope="module")
def ann(site):
    client = site.client("ann", limits=httpx.Limits(max_connections=None))
    client.post(f"{CUP}/join").raise_for_status()
    return client


@pytest.fixture(scope="module")
def constant(ann):
    pairs = [
        line.rpartition(",")[0] for line in ann.get(f"{CUP}/files/sample_submission.csv").text.split()[1:]
    ]
    return lambda value: "\n".join(["user,item,prediction", *(f"{pair},{value}" for pair in pairs)]).encode()


def test_the_printed_link_makes_the_administrator_by_any_name_over_plain_http(site):
    path = re.search(r"http://127\.0\.0\.1:\d+(/setup/\S+)", site.greeting)[1]
    browser = site.client(headers={"Host": LAN_NAME, "Origin": f"http://{LAN_NAME}"})
    form = browser.get(path)
    assert "secure" not in form.headers["Set-Cookie"].lower()
    token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', form.text)[1]
    fields = {"csrfmiddlewaretoken": token, "username": "root", "password1": PASSWORD, "password2": PASSWORD}
    cookie = {"Cookie": form.headers["Set-Cookie"].partition(";")[0]}
    assert browser.post(path, data=fields, headers=cookie).status_code == 302
    assert site.client().get(path).status_code == 404
    assert site.log().count(path) == 1


def test_the_supervisor_and_the_process_that_forks_have_not_loaded_polars(site):
    master = site.processes("web")[0]
    if not hasattr(master, "memory_maps"):
        pytest.skip("this system does not list a process's libraries")

    def has_polars(process):
        return any("polars" in region.path for region in process.memory_maps())

    assert [has_polars(each) for each in (master.parent(), master, *master.children())] == [
        False,
        False,
        True,
    ]


def test_a_second_server_on_the_port_is_told_so(site):
    result = site.run("serve", "--port", site.port, check=False)
    assert result.returncode == 1
    assert result.stderr == (
        f"holdout: port {site.port} is in use. Stop what is using it, or choose another with --port.\n"
    )


def test_stalled_uploads_do_not_starve_other_requests(site, ann, constant):
    head = (
        f"POST {CUP}/submissions HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {site.token('ann')}\r\n"
        "Content-Type: multipart/form-data; boundary=x\r\nContent-Length: {}\r\n\r\n--x\r\n"
    )
    with ExitStack() as stack:
        for length in [1_000, 100_000] * 60:
            stalled = stack.enter_context(socket.create_connection(("127.0.0.1", site.port)))
            stalled.sendall(head.format(length).encode())
        assert site.scored(ann, site.submit(ann, "cup", constant(3)))["status"] == "scored"


def test_an_upload_too_large_to_be_read_ahead_arrives_whole(site, ann, constant):
    padded = constant("3.25" + "0" * 60)
    assert len(padded) > 64 * 1024
    long, short = (site.scored(ann, site.submit(ann, "cup", each)) for each in (padded, constant(3.25)))
    assert long["quiz_score"] == short["quiz_score"] > 0


def test_simultaneous_uploads_and_readers_all_succeed(site, ann, constant):
    def request(number):
        if number % 2:
            return ann.get(f"{CUP}/leaderboard").status_code
        return ann.post(f"{CUP}/submissions", files={"file": constant(2 + number / 1000)}).status_code

    with ThreadPoolExecutor(120) as pool:
        assert list(pool.map(request, range(120))) == [202, 200] * 60
    wait_for(lambda: {row["status"] for row in ann.get(f"{CUP}/submissions").json()} == {"scored"})
    assert "locked" not in site.log()


def test_every_child_is_started_again_when_it_dies(site, constant):
    before = site.processes()
    for role in ("web", "scores", "jobs", "scheduler"):
        site.kill(role)
    wait_for(lambda: not any(map(is_running, before)), "gunicorn's worker to follow its master")
    ann = site.client("ann")  # a connection kept from before may still lead to the dying process
    assert site.scored(ann, site.submit(ann, "cup", constant(4)))["status"] == "scored"
    assert [len(site.processes(role)) for role in ("web", "scores", "jobs", "scheduler")] == [1, 1, 1, 1]


def test_killing_the_supervisor_leaves_no_orphan_and_a_restart_finds_everything(site, ann):
    board = ann.get(f"{CUP}/leaderboard").json()
    family = site.processes()
    assert len(family) == 5
    site.process.kill()
    wait_for(lambda: not any(map(is_running, family)), "the orphans to end", timeout=15)
    assert site.restart().client("ann").get(f"{CUP}/leaderboard").json() == board
    assert site.stop(signal.SIGINT) == 0
