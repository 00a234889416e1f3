"""What differs on macOS and Windows, played by stubs."""

import errno
import fcntl
import os
import subprocess
import sys

import pytest
from django.db import connection

from competition import backups, storage
from harness import ROOT

FULL_SYNC = 51
AS_ON_WINDOWS = """
import sys
from competition.cli import main
import httpx, tqdm, zoneinfo, polars  # they choose their own code by the platform
sys.platform = "win32"
sys.modules.update(dict.fromkeys(["fcntl", "resource", "pwd", "grp"]))
import holdout_client.competition_commands, holdout_client.submission_commands
print([main([command]) for command in ("serve", "demo", "web", "worker", "manage")])
"""


@pytest.fixture
def fully_synced(monkeypatch):
    """The inodes on which F_FULLFSYNC has been called."""
    inodes = set()

    def control(descriptor, command):
        assert command == FULL_SYNC
        inodes.add(os.fstat(descriptor).st_ino)

    monkeypatch.setattr(fcntl, "F_FULLFSYNC", FULL_SYNC, raising=False)
    monkeypatch.setattr(fcntl, "fcntl", control)
    return inodes


def store(name):
    with storage.scratch() as scratch:
        (scratch / "file").write_bytes(b"content")
        storage.store(name, scratch / "file")
    return storage.local_path(name)


def fail_with(number):
    def fail(*_):
        raise OSError(number, os.strerror(number))

    return fail


def test_on_macos_a_stored_file_and_its_name_reach_the_disk(fully_synced):
    path = store("macos/file")
    assert fully_synced >= {path.stat().st_ino, path.parent.stat().st_ino}


@pytest.mark.django_db(transaction=True)
def test_on_macos_a_backup_and_its_name_reach_the_disk(fully_synced, tmp_path):
    backups.back_up(tmp_path / "backup.zip", "test")
    assert fully_synced == {(tmp_path / "backup.zip").stat().st_ino, tmp_path.stat().st_ino}


def test_a_file_system_without_the_full_sync_gets_the_plain_one(fully_synced, monkeypatch):
    synced = []
    monkeypatch.setattr(fcntl, "fcntl", fail_with(errno.ENOTSUP))
    monkeypatch.setattr(os, "fsync", lambda descriptor: synced.append(os.fstat(descriptor).st_ino))
    assert store("share/file").stat().st_ino in synced


def test_a_full_sync_that_fails_is_not_passed_over(fully_synced, monkeypatch):
    monkeypatch.setattr(fcntl, "fcntl", fail_with(errno.EIO))
    with pytest.raises(OSError, match=os.strerror(errno.EIO)):
        store("failing/file")


@pytest.mark.django_db
@pytest.mark.skipif(connection.vendor != "sqlite", reason="a setting of SQLite")
def test_sqlite_is_told_to_use_the_full_sync():
    with connection.cursor() as cursor:
        assert cursor.execute("PRAGMA fullfsync").fetchone() == (1,)


def test_on_windows_each_server_command_says_what_it_needs(tmp_path):
    env = os.environ | {"PYTHONPATH": str(ROOT)}
    command = [sys.executable, "-c", AS_ON_WINDOWS]
    ran = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
    assert ran.stdout == "[1, 1, 1, 1, 1]\n", ran.stderr
    assert ran.stderr.count("holdout: the server needs Linux or macOS.") == ran.stderr.count("\n") == 5
