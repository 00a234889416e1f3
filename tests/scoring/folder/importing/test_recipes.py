"""Every command of docs/recipes.md, as a shell reads it, on made-up data of its contest's shape."""

import random
import re
import subprocess

import pytest

from harness import ROOT
from tests.competition.cli.running import holdout
from tests.own_splits import SEED, install_example_package
from tests.scoring.folder.importing import contests

RECIPES = {
    re.search(r"--out (\S+)", block)[1]: block
    for block in re.findall(r"```sh\n(.*?)```", (ROOT / "docs/recipes.md").read_text(), re.DOTALL)
}


def arguments_of(block):
    script = f"holdout() {{ printf '%s\\0' \"$@\"; }}\n{block}"
    return subprocess.run(["sh", "-c", script], capture_output=True, text=True, check=True).stdout.split(
        "\0"
    )[:-1]


def test_there_is_a_recipe_for_each_of_the_25_contests():
    assert len(RECIPES) == 25


@pytest.mark.parametrize("name", RECIPES)
def test_a_recipe_agrees_with_a_plain_calculation(name, desk, monkeypatch):
    files, submission, expected = getattr(contests, name.replace("-", "_"))(random.Random(name))
    for file, text in files.items():
        desk.file(file, text)
    monkeypatch.chdir(desk.path)
    install_example_package(desk.path, monkeypatch)
    imported = holdout(*arguments_of(RECIPES[name]), "--seed", SEED, "--json").json
    desk.out = desk.path / name
    assert imported["audit"] == []
    assert desk.values(submission, *imported["metrics"]) == pytest.approx(list(expected), abs=1e-9)
    assert desk.values(submission) == pytest.approx(list(expected[:1]), abs=1e-9)
    holdout("check", desk.out, desk.out / "public/sample_submission.csv")
