"""The harness's `Server`, made quick to start for tests.

The fixtures `server` (one a test) and `module_server` (one a module) are started already.
"""

import hashlib
import shutil
import sqlite3
import tempfile
from contextlib import closing
from functools import cache
from importlib.metadata import version

import pytest
from filelock import FileLock

from harness import HOOKED_PATH, ROOT, servers
from harness.isolation import EMBEDDED

# For tests of how the processes start: each then begins in a new interpreter, as it does for users.
UNFORKED = {"HARNESS_FORK": ""}


@cache
def migrated_database():
    """Return a SQLite file that the product has migrated. It is kept until a migration or its library changes."""
    sources = [path.read_text() for path in sorted(ROOT.glob("competition/migrations/*.py"))]
    key = hashlib.sha256(repr([sources, version("django"), version("django-allauth")]).encode()).hexdigest()
    path = ROOT / ".pytest_cache" / f"migrated-{key[:16]}.sqlite3"
    with FileLock(path.with_suffix(".lock")):
        if not path.exists():
            with tempfile.TemporaryDirectory() as folder, servers.Server(folder, env=EMBEDDED) as server:
                server.manage("migrate")
                with closing(sqlite3.connect(server.data_dir / "holdout.sqlite3")) as database:
                    database.execute("VACUUM INTO ?", [str(path.with_suffix(".part"))])
            path.with_suffix(".part").rename(path)
    return path


def put_migrated_database(data_dir):
    """Give a data directory a migrated database, unless it has one."""
    if not (database := data_dir / "holdout.sqlite3").exists():
        data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        shutil.copyfile(migrated_database(), database)


class Server(servers.Server):
    """A server whose SQLite database begins as a migrated copy, since migrating takes seconds.

    The copy is made by `start` and `manage_all`. After any other first command, such as a restore, or with
    `migrated=False`, the product makes the database itself.
    """

    def __init__(self, folder, *, env=None, holdout=servers.HOLDOUT, migrated=True):
        super().__init__(folder, env={"PYTHONPATH": HOOKED_PATH, **(env or {})}, holdout=holdout)
        self._migrated = migrated

    def _copy_database(self):
        if self._migrated and not self.env.get("DATABASE_URL"):
            put_migrated_database(self.data_dir)

    def start(self, *arguments, **options):
        self._copy_database()
        return super().start(*arguments, **options)

    def manage_all(self, *commands, users=()):
        self._copy_database()
        return super().manage_all(*commands, users=users)


@pytest.fixture
def server(tmp_path):
    with Server(tmp_path / "server").start() as running:
        yield running
        print(running.log())  # pytest shows it if the test failed


@pytest.fixture(scope="module")
def module_server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("server")).start() as running:
        yield running
        print(running.log())
