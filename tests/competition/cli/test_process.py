"""What only a process of its own shows: imports, pipes and signals."""

import io
import os
import subprocess
import sys
import tomllib

from competition.cli import main
from competition.cli.offline import ratings_commands
from tests.competition.cli.running import RATINGS, ROOT, holdout, imported_by


def test_help_imports_no_heavy_library(tmp_path):
    found = imported_by("try: main(['--help'])\nexcept SystemExit: pass", tmp_path)
    assert "competition.cli.offline.parsers" in found
    assert not found & {"django", "celery", "pandas", "polars", "numpy", "httpx"}


def test_offline_commands_import_neither_django_nor_pandas(tmp_path):
    commands = [
        ["inspect", str(RATINGS)],
        ["split", str(RATINGS), "--out", "s"],
        ["baseline", "s", "--model", "mf", "--on", "probe", "--out", "p.csv"],
        ["check", "s", "p.csv", "--on", "probe"],
        ["score", "s", "p.csv", "--on", "probe", "--metric", "all"],
        ["compare", "s", "p.csv", "p.csv"],
        ["evaluate", "--truth", "s/public/probe.csv", "--predictions", "p.csv"],
        ["crossval", str(RATINGS), "--model", "bias"],
    ]
    code = f"assert not any(map(main, {commands}))\nassert main(['verify', 'p.csv']) == 1"
    found = imported_by(code, tmp_path)
    assert {"polars", "scoring.results.bundle"} <= found
    assert not found & {"django", "celery", "pandas"}


def test_a_closed_pipe_ends_the_command_quietly():
    reading, writing = os.pipe()
    os.close(reading)
    command = [sys.executable, "-m", "competition", "inspect", RATINGS]
    ran = subprocess.run(command, cwd=ROOT, stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (ran.returncode, ran.stderr) == (141, b"")


def test_ctrl_c_ends_the_command_without_a_traceback(monkeypatch):
    def interrupted(options):
        raise KeyboardInterrupt

    monkeypatch.setattr(ratings_commands, "inspect", interrupted)
    assert holdout("inspect", RATINGS, status=130).err.strip() == "Interrupted."


def test_a_terminal_that_cannot_spell_a_name_gets_it_escaped(monkeypatch):
    terminal = io.TextIOWrapper(io.BytesIO(), "ascii")
    monkeypatch.setattr(sys, "stdout", terminal)
    monkeypatch.setattr(ratings_commands, "inspect", lambda options: print("Zoë"))
    assert main(["inspect", "r"]) == 0
    assert terminal.buffer.getvalue() == b"Zo\\xeb\n"


def test_the_version_is_the_projects():
    stated = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert holdout("--version").out == f"holdout {stated}\n"
