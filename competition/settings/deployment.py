"""Where Holdout keeps its state, and which hosts it answers."""

import secrets
from pathlib import Path
from typing import Any

import environ
from filelock import FileLock

env = environ.Env()

DATA_DIR = Path(env.str("HOLDOUT_DATA_DIR", "") or "holdout-data").expanduser().resolve()
DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
# Work in progress stays on the data directory's disk, so that storing it is a rename.
SCRATCH_DIR = DATA_DIR / "scratch"
SCRATCH_DIR.mkdir(exist_ok=True)
FILE_UPLOAD_TEMP_DIR = SCRATCH_DIR


def _secret_key() -> str:
    path = DATA_DIR / "secret-key"
    with FileLock(DATA_DIR / "secret-key.lock"):
        if not path.exists() or not path.stat().st_size:
            path.touch(mode=0o600)
            path.write_text(secrets.token_urlsafe(50))
    return path.read_text().strip()


DEBUG = False
SECRET_KEY = env.str("HOLDOUT_SECRET_KEY", "") or _secret_key()
PUBLIC_URL = env.str("HOLDOUT_PUBLIC_URL", "").rstrip("/")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]

DATABASES: dict[str, dict[str, Any]] = {
    "default": env.db_url("DATABASE_URL")
    if env.str("DATABASE_URL", "")
    else {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": DATA_DIR / "holdout.sqlite3",
        "OPTIONS": {
            "transaction_mode": "IMMEDIATE",
            "timeout": 60,
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
        },
    }
}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

STORAGES: dict[str, dict[str, Any]] = {
    "default": {
        "BACKEND": "django.core.files.storage.FileSystemStorage",
        "OPTIONS": {"location": DATA_DIR / "files"},
    },
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}

REDIS_URL = env.str("REDIS_URL", "")
LEASE_SECONDS = env.float("HOLDOUT_LEASE_SECONDS", 20.0)
MAX_RATINGS_BYTES = env.int("HOLDOUT_MAX_RATINGS_BYTES", 20 * 2**30)
INVALID_UPLOAD_LIMIT = env.int("HOLDOUT_INVALID_UPLOAD_LIMIT", 60)
