"""Holdout as users install it, at both ends of what it supports, run from `holdout demo` to a score.

These download packages, so they run only when named: `./run test tests/installation.py`.
"""

import os
import re
import subprocess
import sys
import tomllib
import zipfile

import pytest
from packaging.requirements import Requirement
from uv import find_uv_bin

from harness import ROOT
from harness.processes import wait_for
from harness.servers import Server
from tests.programs import find_program

pytestmark = [pytest.mark.live, pytest.mark.timeout(900)]

DEMO = "/api/v1/competitions/demo"
PYTHONS = ["3.11", "3.12", "3.13", "3.14", "3.15"]
# What the demo leaves out: workbooks, pandas, Markdown, S3 and SOCKS.
TESTS_OF_OTHER_LIBRARIES = [
    "tests/scoring/tasks/test_forms.py",
    "tests/scoring/api/test_predictions.py",
    "tests/competition/web/test_prose.py",
    "tests/competition/storage/test_strict_bucket.py",
    "tests/client/test_network.py",
]

FIVE_LINES = """from holdout_client import Competition
contest = Competition("own")
contest.join()
pairs = contest.load("qualifying")
print(contest.submit(pairs.assign(prediction=[1 if user == "007" else 3 for user in pairs.user])).quiz_score)"""


def uv(*arguments):
    subprocess.run([find_uv_bin(), "--quiet", *arguments], check=True, stdout=subprocess.DEVNULL)


def floors():
    """Yield each dependency of pyproject.toml, held at its lower bound."""
    for line in tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]:
        requirement = Requirement(line)
        (floor,) = (bound.version for bound in requirement.specifier if bound.operator == ">=")
        yield f"{requirement.name}=={floor}"


@pytest.fixture(scope="module")
def oldest(tmp_path_factory):
    """Return the programs of an environment that has Holdout's wheel, and every dependency at its floor."""
    if sys.version_info >= (3, 13):
        pytest.skip("some of the floors have no wheels for this Python")
    folder = tmp_path_factory.mktemp("oldest")
    # As constraints, the floors add no package, so a dependency that pyproject.toml forgets is missed here.
    (folder / "floors.txt").write_text("\n".join(floors()))
    uv("build", "--wheel", "--out-dir", folder, ROOT)
    uv("venv", "--python", sys.executable, folder / "venv")
    programs = folder / "venv/bin"
    constrained = ["--python", programs / "python", "--constraint", folder / "floors.txt"]
    uv("pip", "install", "--only-binary", ":all:", *constrained, *folder.glob("*.whl"))
    return programs


def play_the_demo(server):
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


@pytest.mark.parametrize(
    "platform", ["x86_64-manylinux_2_28", "aarch64-manylinux_2_28", "aarch64-apple-darwin"]
)
@pytest.mark.parametrize("python", PYTHONS)
def test_every_package_is_pinned_and_has_a_wheel(python, platform, tmp_path, monkeypatch):
    monkeypatch.setenv("MACOSX_DEPLOYMENT_TARGET", "14.0")
    target = ["--python-version", python, "--python-platform", platform, "--only-binary", ":all:"]
    sources = [ROOT / "requirements.txt", ROOT / "pyproject.toml"]
    output = tmp_path / "needed.txt"
    uv("pip", "compile", "--python", sys.executable, *target, *sources, "--output-file", output)
    needed, pinned = (
        set(re.findall(r"^[\w-]+==[\w.]+", path.read_text(), re.MULTILINE)) for path in (output, sources[0])
    )
    assert needed - pinned == set()


def test_the_wheel_holds_the_three_packages_and_the_image_is_built_from_them(oldest):
    with zipfile.ZipFile(next(oldest.parents[1].glob("*.whl"))) as wheel:
        packages = {name.partition("/")[0] for name in wheel.namelist() if name.endswith(".py")}
    assert packages == {"competition", "holdout_client", "scoring"}
    assert {f"!{name}" for name in packages} <= set((ROOT / ".dockerignore").read_text().split())


def test_the_wheel_serves_and_scores_at_the_floors(oldest, tmp_path):
    with Server(tmp_path, holdout=[oldest / "holdout"], env={"PYTHONPATH": ""}).start("demo") as server:
        assert str(ROOT) not in server.shell("import competition, psycopg; print(competition.__file__)")
        play_the_demo(server)


def test_the_other_libraries_work_at_their_floors(oldest):
    pins = (ROOT / "requirements-dev.txt").read_text()
    tools = re.findall(r"^(?:pytest|pytest-django|pytest-timeout|psutil|openpyxl)==\S+", pins, re.MULTILINE)
    uv("pip", "install", "--python", oldest / "python", *tools)
    command = [oldest / "pytest", "--quiet", "-p", "no:cacheprovider", *TESTS_OF_OTHER_LIBRARIES]
    subprocess.run(command, cwd=ROOT, check=True)


def test_run_demo_works_in_a_fresh_clone_on_the_newest_python(tmp_path):
    """The clone is of the last commit."""
    name = f"python{PYTHONS[-1]}"
    find_program(name)
    clone = tmp_path / "clone"
    subprocess.run(["git", "clone", "--quiet", ROOT, clone], check=True)
    with Server(
        tmp_path / "elsewhere", holdout=[clone / "run"], env={"PYTHON": name, "PYTHONPATH": ""}
    ) as server:
        server.start("demo", timeout=600)
        assert (clone / ".venv/lib" / name).is_dir()
        play_the_demo(server)


def test_the_sites_wheel_is_light_and_takes_a_newcomer_to_a_score(tmp_path):
    def size():
        return sum(path.stat().st_size for path in (tmp_path / "venv").rglob("*") if path.is_file())

    def run(program, *arguments):
        account = {"HOLDOUT_URL": server.url, "HOLDOUT_TOKEN": server.token("ann"), "HOME": str(tmp_path)}
        env = os.environ | account | {"PYTHONPATH": "", "XDG_CACHE_HOME": "", "XDG_CONFIG_HOME": ""}
        env["PATH"] = f"{python.parent}{os.pathsep}{env['PATH']}"
        return subprocess.check_output(
            [python.parent / program, *arguments], cwd=tmp_path, env=env, text=True
        )

    python, answers = tmp_path / "venv/bin/python", tmp_path / "answers.csv"
    uv("venv", "--python", sys.executable, tmp_path / "venv")
    uv("pip", "install", "--python", python, "pandas", "pip")
    answers.write_text(
        "user,item,rating,Usage\n007,1,1,Public\n7,1,3,Public\n08,1,2,Private\n09,1,2,Private\n"
    )
    with Server(tmp_path / "site").start() as server:
        server.run("import", answers, "--out", tmp_path / "split", "--task", "rating")
        server.manage("create_competition", "own", tmp_path / "split")
        before = size()
        run(
            "python", "-m", "pip", "install", "--quiet", server.client().get("/api/v1/client").json()["wheel"]
        )
        assert size() - before < 20e6
        assert run("python", "-c", FIVE_LINES) == "0.0\n"
        assert "scored" in run("holdout", "submissions", "own")

        uv("pip", "install", "--python", python, "nbclient", "ipykernel")
        browser = server.client()
        browser.cookies["sessionid"] = server.call("inside.session", "ann")
        (tmp_path / "starter.ipynb").write_bytes(
            browser.get("/c/own/starter.ipynb").raise_for_status().content
        )
        run("jupyter", "execute", "--inplace", "starter.ipynb")
        assert (
            "<strong>Submission 3 of team ann is scored</strong>" in (tmp_path / "starter.ipynb").read_text()
        )
