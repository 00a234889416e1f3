"""The product's settings, with a throw-away data directory and a quick password hash."""

# ruff: noqa: E402, F403

import atexit
import gc
import os
import shutil
import sys
import tempfile

from harness import HOOKED_PATH

# This is the first of our modules that pytest imports, so what speeds up later imports is set here too.
gc.set_threshold(200_000)
os.environ |= {"HARNESS_COLLECT_RARELY": "1", "PYTHONPATH": HOOKED_PATH}
os.environ["HARNESS_FORK"] = "1" if sys.platform == "linux" else ""
# The other cores are busy with other tests, and idle BLAS threads spin.
os.environ |= {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
os.environ["HOLDOUT_DATA_DIR"] = tempfile.mkdtemp(prefix="holdout-tests-")
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
atexit.register(shutil.rmtree, os.environ["HOLDOUT_DATA_DIR"], ignore_errors=True)

from competition.settings import *
from competition.settings import DATA_DIR, DATABASES

if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # On disk, so that threads and child processes meet SQLite's real locks.
    DATABASES["default"]["TEST"] = {"NAME": str(DATA_DIR / "test.sqlite3")}
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"
# No test cuts the power, so none waits for the disk. Live servers do.
os.fsync = lambda descriptor: None
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# Otherwise every new test client lists all static files. Live servers still do.
WHITENOISE_AUTOREFRESH = True
