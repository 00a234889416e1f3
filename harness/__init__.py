"""What the tests and the benchmarks share: real servers, made-up entrants, and faults. It is not in the wheel."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
HOOK = ROOT / "harness/hook/sitecustomize.py"
# As PYTHONPATH, this gives a process the checkout and the hook.
HOOKED_PATH = f"{ROOT}{os.pathsep}{HOOK.parent}"
RATINGS = ROOT / "fixtures/synthetic-ratings.csv"
