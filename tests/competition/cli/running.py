"""The `holdout` command, for tests to run."""

import io
import json
import os
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path

from competition.cli import main

ROOT = Path(__file__).resolve().parents[3]
RATINGS = ROOT / "fixtures" / "synthetic-ratings.csv"


@dataclass
class Ran:
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out, parse_constant=_not_json)


def _not_json(constant):
    raise ValueError(f"{constant} is not JSON")


def holdout(*arguments, status=0):
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err:
        try:
            found = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            found = stop.code
    assert found == status, out.getvalue() + err.getvalue()
    return Ran(out.getvalue(), err.getvalue())


def imported_by(code, cwd):
    """The modules that a fresh process holds after running code that calls `main`."""
    script = f"from competition.cli import main\n{code}\nimport sys\nprint(*sys.modules)"
    env = os.environ | {"PYTHONPATH": str(ROOT)}
    ran = subprocess.run([sys.executable, "-c", script], cwd=cwd, env=env, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    return set(ran.stdout.splitlines()[-1].split())
