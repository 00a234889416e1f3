"""Holdout as users install it, run outside the checkout from `holdout demo` to a score.

These download packages, so they run only when named: `./run test tests/installation.py`.
The git install takes the last commit.
"""

import re
import subprocess
import sys

import pytest

from tests.live import ROOT, Server, wait_for

pytestmark = [pytest.mark.live, pytest.mark.timeout(900)]

DEMO = "/api/v1/competitions/demo"


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("environment")
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    return folder / "bin"


@pytest.fixture(params=["wheel", "git"])
def holdout(request, programs, tmp_path):
    def pip(*arguments):
        subprocess.run([programs / "pip", "--quiet", "--disable-pip-version-check", *arguments], check=True)

    source = f"git+{ROOT.as_uri()}"
    if request.param == "wheel":
        pip("wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT)
        (source,) = tmp_path.glob("*.whl")
    # As constraints, the pins add no package, so a dependency that pyproject.toml forgets is missed here.
    pip("install", "--constraint", ROOT / "requirements.txt", source)
    yield [programs / "holdout"]
    pip("uninstall", "--yes", "holdout")


def test_the_demo_serves_its_pages_and_scores_a_submission(holdout, tmp_path):
    with Server(tmp_path / "elsewhere", holdout=holdout, env={"PYTHONPATH": ""}).start("demo") as server:
        assert str(ROOT) not in server.shell("import competition; print(competition.__file__)")
        browser = server.client()
        page = browser.get("/c/demo/").raise_for_status().text
        assert "synthetic" in page
        assets = re.findall(r'"(/static/[^"]+)"', page)
        assert {browser.get(asset).status_code for asset in assets} == {200}

        form = browser.get("/accounts/login/").text
        login = {
            "csrfmiddlewaretoken": re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', form)[1],
            "login": re.search(r"Username: +(\S+)", server.greeting)[1],
            "password": re.search(r"Password: +(\S+)", server.greeting)[1],
        }
        assert browser.post("/accounts/login/", data=login).status_code == 302
        assert browser.get("/c/demo/manage/").status_code == 200

        ann = server.client("ann")
        account = {"HOLDOUT_URL": server.url, "HOLDOUT_TOKEN": server.token("ann")}
        server.run("join", "demo", env=account)
        server.run("download", "demo", "-p", "demo/public", env=account)
        server.run("baseline", "demo", "--model", "bias", "--out", "bias.csv")
        score = server.scored(ann, server.submit(ann, "demo", server.folder / "bias.csv"))["quiz_score"]

        def references():
            rows = ann.get(f"{DEMO}/leaderboard").json()["rows"]
            return [row["score"] for row in rows if row["baseline"]]

        wait_for(lambda: len(references()) == 4, "the reference models")
        assert score in references()
        assert server.stop() == 0
        assert "Traceback" not in server.log()
