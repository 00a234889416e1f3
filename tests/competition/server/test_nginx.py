"""The nginx example of docs/deployment.md, in front of a real server.

Only its ports and certificate are changed. The limits that it must override, nginx's defaults and Holdout's
patience with a silent client, are scaled down so that they are met in seconds.
"""

import re
import ssl
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import httpx
import pytest

from harness import RATINGS, ROOT
from harness.backing import Nginx
from harness.processes import paused, wait_for
from harness.servers import bearer
from tests.cast import PASSWORD
from tests.live import Server
from tests.programs import installed

pytestmark = pytest.mark.live

CUP = "/api/v1/competitions/cup"
MIB = 2**20
SIZE = 100 * MIB
PATIENCE = 4  # for 60 s
DEFAULTS = "proxy_max_temp_file_size 64m; proxy_read_timeout 2s; proxy_send_timeout 2s;"  # for 1 GiB and 60 s
IMPATIENT_HOLDOUT = (
    "import sys; from competition.cli import main; from competition.server import listening\n"
    f"listening._IDLE_SECONDS = {PATIENCE}; sys.exit(main())"
)
ENLARGE_TRAINING = f"""
import os
from competition import storage
from competition.models import Split
split = Split.objects.get()
os.truncate(storage.local_path(f"{{split.folder}}/public/training.csv"), {SIZE})
Split.objects.update(sizes=split.sizes | {{"training.csv": {SIZE}}})
"""


def example(nginx, site):
    (text,) = re.findall(r"```nginx\n(.*?)```", (ROOT / "docs/deployment.md").read_text(), re.DOTALL)
    for old, new in {
        "listen 443": f"listen 127.0.0.1:{nginx.port}",
        "127.0.0.1:8000": f"127.0.0.1:{site.port}",
        "/etc/ssl/holdout/": f"{nginx.folder}/",
    }.items():
        assert old in text
        text = text.replace(old, new)
    return text


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    nginx = installed(Nginx)
    url = f"https://127.0.0.1:{nginx.port}"
    env = {"HOLDOUT_PUBLIC_URL": url, "HOLDOUT_TRUSTED_PROXIES": 1, "HOLDOUT_S3_URL": ""}
    holdout = (sys.executable, "-c", IMPATIENT_HOLDOUT)
    with ExitStack() as running:
        site = running.enter_context(Server(tmp_path_factory.mktemp("nginx"), env=env, holdout=holdout))
        site.manage_all(
            ("create_competition", "cup", RATINGS), ("shell", "-c", ENLARGE_TRAINING), users=["ann"]
        )
        site.start("web")
        nginx.http = lambda: DEFAULTS + example(nginx, site)
        running.enter_context(nginx)
        trusted = ssl.create_default_context(cafile=nginx.folder / "fullchain.pem")
        headers = bearer(site.token("ann")) | {"Accept-Encoding": "identity"}
        ann = httpx.Client(base_url=url, headers=headers, verify=trusted, trust_env=False, timeout=60)
        running.enter_context(ann).post(f"{CUP}/join").raise_for_status()
        yield site, ann
        print(site.log(), (nginx.folder / "log").read_text())


def test_a_form_is_accepted_through_the_proxy(stack):
    site, browser = stack
    path = re.search(r"/setup/\S+", site.greeting)[0]
    token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', browser.get(path).text)[1]
    fields = {"csrfmiddlewaretoken": token, "username": "root", "password1": PASSWORD, "password2": PASSWORD}
    origin = {"Origin": site.env["HOLDOUT_PUBLIC_URL"]}
    assert browser.post(path, data=fields, headers=origin).status_code == 302


def test_a_download_that_keeps_stalling_arrives_whole(stack):
    """With a temporary file, nginx would fill it, then read nothing from Holdout until the client had caught up."""
    _, ann = stack
    received = 0
    with ann.stream("GET", f"{CUP}/files/training.csv") as response:
        for chunk in response.iter_bytes(MIB):
            received += len(chunk)
            if received < 60 * MIB:
                time.sleep(PATIENCE / 24)
    assert received == SIZE


def test_a_large_upload_outlasts_a_server_that_is_slow_to_answer(stack):
    site, ann = stack
    sample = ann.get(f"{CUP}/files/sample_submission.csv").content
    content = sample + b"\n" * MIB  # over nginx's own limit
    with ThreadPoolExecutor() as pool:
        with paused(site.processes("web")[0].children()):
            upload = pool.submit(site.submit, ann, "cup", content)
            time.sleep(3)
        assert upload.result()


def test_head_gives_a_downloads_size_without_sending_it(stack):
    site, ann = stack
    answer = ann.head(f"{CUP}/files/training.csv")
    assert (answer.status_code, answer.headers["Content-Length"]) == (200, str(SIZE))
    assert ann.head("/healthz").status_code == 200
    assert "no-body response" not in site.log()


def test_a_client_that_stops_for_good_is_dropped_and_logged_and_can_resume(stack):
    site, ann = stack
    received = 0
    with ann.stream("GET", f"{CUP}/files/training.csv") as response:
        wait_for(lambda: "dropped a client" in site.log(), "Holdout to drop the download")
        with pytest.raises(httpx.RemoteProtocolError):
            for chunk in response.iter_raw():
                received += len(chunk)
    rest = ann.get(f"{CUP}/files/training.csv", headers={"Range": f"bytes={received}-"})
    assert (rest.status_code, received + len(rest.content)) == (206, SIZE)
