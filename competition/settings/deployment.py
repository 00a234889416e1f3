"""Where Holdout keeps its state, and which hosts it answers."""

import re
import secrets
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ
from filelock import FileLock

from competition.runtime import env, logs
from competition.settings import redis_url
from scoring.data.errors import InputError

DATA_DIR = Path(env.text("HOLDOUT_DATA_DIR") or "holdout-data").expanduser().resolve()
DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
# Work in progress stays on the data directory's disk, so that storing it is a rename.
SCRATCH_DIR = DATA_DIR / "scratch"
SCRATCH_DIR.mkdir(mode=0o700, exist_ok=True)
FILE_UPLOAD_TEMP_DIR = SCRATCH_DIR
# The directory may have been made by someone else, open to all, and it holds the answers.
FILES_DIR = DATA_DIR / "files"
FILES_DIR.mkdir(mode=0o700, exist_ok=True)


def _secret_key() -> str:
    path = DATA_DIR / "secret-key"
    with FileLock(DATA_DIR / "secret-key.lock"):
        if not path.exists() or not path.stat().st_size:
            path.touch(mode=0o600)
            path.write_text(secrets.token_urlsafe(50))
    return path.read_text().strip()


def _sqlite(path: Path) -> dict[str, Any]:
    # Only when it is new: closing any descriptor of a database drops this process's locks on it.
    if not path.exists():
        path.touch(mode=0o600)
    return {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": path,
        "OPTIONS": {
            # A deferred transaction that reads and then writes fails at once when another writer came
            # between, whatever the timeout. An immediate one waits its turn at the start.
            "transaction_mode": "IMMEDIATE",
            "timeout": 60,
            # WAL lets readers and the writer pass each other; FULL keeps a commit through a power cut,
            # on macOS only with fullfsync.
            "init_command": "PRAGMA fullfsync=ON; PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
        },
    }


def _database() -> dict[str, Any]:
    url = env.url("DATABASE_URL", ("postgres", "postgresql", "sqlite"), "postgres://USER:PASSWORD@HOST/NAME")
    if not url:
        return _sqlite(DATA_DIR / "holdout.sqlite3")
    database = environ.Env.db_url_config(url)
    if url.startswith("sqlite"):
        return _sqlite(Path(database["NAME"]))
    # libpq would otherwise wait for hours on a server that vanished without closing the connection.
    timeouts = {"connect_timeout": 5, "keepalives_idle": 20, "keepalives_interval": 5, "keepalives_count": 4}
    return database | {"OPTIONS": timeouts | database.get("OPTIONS", {})}


def _public_url() -> str:
    url = env.url("HOLDOUT_PUBLIC_URL", ("http", "https"), "https://holdout.example.org")
    parts = urlsplit(url)
    if not url:
        return ""
    if not parts.hostname or parts.path.strip("/") or parts.query or parts.username:
        raise InputError("HOLDOUT_PUBLIC_URL must be a host with no path, like https://holdout.example.org")
    # As a browser writes it in the Origin header.
    default_port = ":443" if parts.scheme == "https" else ":80"
    return f"{parts.scheme}://{parts.netloc.lower().removesuffix(default_port)}"


def _published_url() -> str:
    """Return a container's address on its host, from Docker's `[ADDRESS:]PORT`. Empty outside a container."""
    published = env.text("HOLDOUT_PUBLISHED_AT")
    if not published:
        return ""
    host, _, port = published.rpartition(":")
    if host in ("", "0.0.0.0", "::", "[::]"):
        host = "127.0.0.1"
    elif ":" in host:
        host = f"[{host.strip('[]')}]"
    return f"http://{host}:{port or 'PORT'}"  # with none, Docker chooses it


DEBUG = False
SECRET_KEY = env.text("HOLDOUT_SECRET_KEY") or _secret_key()
LOGGING = logs.configuration()

PUBLIC_URL = _public_url()
# Set by `serve` when it listens on the network with no public address.
NETWORK_URL = env.text("HOLDOUT_NETWORK_URL")
ALLOWED_HOSTS = [
    "localhost",
    "127.0.0.1",
    "[::1]",
    *env.text("HOLDOUT_ALLOWED_HOSTS").replace(",", " ").split(),
]
PUBLISHED_URL = _published_url()
if PUBLISHED_URL:
    # `serve` has found the container's own address, which nobody outside can reach.
    NETWORK_URL = ""
    ALLOWED_HOSTS.append(PUBLISHED_URL.removeprefix("http://").rpartition(":")[0])
if PUBLIC_URL:
    ALLOWED_HOSTS.append(re.sub(r":\d*$", "", urlsplit(PUBLIC_URL).netloc))
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]

if PUBLIC_URL.startswith("https:"):
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_SSL_HOST = urlsplit(PUBLIC_URL).netloc
    # Health checks and Prometheus come from behind the proxy.
    SECURE_REDIRECT_EXEMPT = [r"^healthz$", r"^metrics$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 60 * 60
    # HSTS for subdomains, and preloading, bind other sites of the domain for good. Its owner decides.
    SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]

DATABASES: dict[str, dict[str, Any]] = {"default": _database()}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

S3_URL = env.url("HOLDOUT_S3_URL", ("s3", "http", "https"), "https://KEY:SECRET@HOST/BUCKET or s3://BUCKET")
CACHE_BYTES = int(env.positive("HOLDOUT_CACHE_BYTES", 10 * 2**30))

REDIS_URL, REDIS_OPTIONS = redis_url.for_celery(
    env.url("REDIS_URL", ("redis", "rediss", "redis+socket"), "redis://HOST:6379/0")
)
METRICS_TOKEN = env.text("HOLDOUT_METRICS_TOKEN")
HEARTBEAT_FILE = env.text("HOLDOUT_HEARTBEAT_FILE")
LEASE_SECONDS = env.positive("HOLDOUT_LEASE_SECONDS", 20)
MAX_RATINGS_BYTES = int(env.positive("HOLDOUT_MAX_RATINGS_BYTES", 20 * 2**30))
INVALID_UPLOAD_LIMIT = int(env.positive("HOLDOUT_INVALID_UPLOAD_LIMIT", 60))
TEAM_STORAGE_BYTES = int(env.positive("HOLDOUT_TEAM_STORAGE_BYTES", 20 * 2**30))
