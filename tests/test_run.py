"""Which Python `./run` chooses, among stubs that only say their version."""

import shutil
import subprocess

import pytest

from harness import ROOT

STUB = """#!/bin/sh
case $1$2 in
    -V) echo "Python 3.{minor}.0" ;;
    -c*'<= (3, 15)'*) [ {minor} -ge 11 ] && [ {minor} -le 15 ] ;;
    -c*) [ {minor} -ge 11 ] ;;
    -mvenv) rm -rf "$4"; mkdir -p "$4/bin"; cp "$0" "$4/bin/python" ;;
    -P-m) echo "3.{minor}" ;;
esac
"""


@pytest.fixture
def run(tmp_path):
    programs = tmp_path / "my programs"
    programs.mkdir()
    for name in ("run", "pyproject.toml", "requirements.txt"):
        shutil.copy(ROOT / name, tmp_path)
    for name in ("cat", "cksum", "cp", "dirname", "mkdir", "rm"):
        (programs / name).symlink_to(shutil.which(name))

    def run_with(pythons, chosen=None):
        for name, minor in pythons.items():
            (programs / name).write_text(STUB.format(minor=minor))
            (programs / name).chmod(0o755)
        env = {"PATH": programs} | ({"PYTHON": programs / chosen} if chosen else {})
        ran = subprocess.run([tmp_path / "run", "demo"], env=env, capture_output=True, text=True)
        return ran.stdout.strip() or ran.stderr

    return run_with


@pytest.mark.parametrize(
    ("pythons", "expected"),
    [
        ({"python3": 9, "python3.15": 15}, "3.15"),
        ({"python3": 12, "python3.15": 15}, "3.12"),
        ({"python3": 16, "python3.14": 14}, "3.14"),
        ({"python3": 16}, "3.16"),
        ({"python3": 10}, "needs Python 3.11 or later"),
    ],
)
def test_a_python_that_the_pins_suit_comes_first(run, pythons, expected):
    assert expected in run(pythons)


def test_naming_another_python_replaces_the_environment(run):
    pythons = {"python3": 15, "older": 13}
    assert [run(pythons), run(pythons, "older"), run(pythons)] == ["3.15", "3.13", "3.13"]
