"""A fault of the machine is never charged to the file."""

import errno
import gzip
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

import polars as pl
import pytest

from scoring.data.errors import InputError
from scoring.tables import decoder
from tests.scoring.tables.samples import CLEAN, parquet, read, workbook, zipped

PARQUET = parquet(pl.DataFrame({"user": [1], "item": [2]}))
WORKBOOK = workbook(Data=[["user", "item"], [1, 2]])
STARTED = "import os, signal, time; os.write(1, b'J\\2' + bytes(7) + b'{}')"


@pytest.fixture
def decoding(tmp_path, monkeypatch):
    """Run this source in place of the decoder's."""

    def replace(source):
        (tmp_path / "decoder.py").write_text(source)
        monkeypatch.setattr(decoder, "__file__", str(tmp_path / "decoder.py"))

    return replace


@pytest.mark.parametrize(
    ("content", "stop"), [(PARQUET, "SIGKILL"), (WORKBOOK, "SIGTERM")], ids=["killed", "terminated"]
)
def test_a_decoder_that_is_stopped_is_our_fault(tmp_path, decoding, content, stop):
    decoding(f"{STARTED}; signal.raise_signal(signal.{stop})")
    with pytest.raises(ChildProcessError, match="no fault of the file"):
        read(tmp_path, content)


def test_a_decoder_that_is_interrupted_at_work_is_our_fault(tmp_path, decoding):
    work = "def _parquet(file):\n    raise KeyboardInterrupt\n"
    decoding(Path(decoder.__file__).read_text().replace("if __name__", work + "if __name__"))
    with pytest.raises(ChildProcessError, match="no fault of the file"):
        read(tmp_path, PARQUET)


def test_a_decoder_that_cannot_start_is_our_fault(tmp_path, monkeypatch):
    monkeypatch.setattr(decoder, "__file__", str(tmp_path / "absent.py"))
    with pytest.raises(ChildProcessError):
        read(tmp_path, PARQUET)


def test_a_decoder_that_crashes_on_the_file_is_the_fault_of_the_file(tmp_path, decoding):
    decoding(f"{STARTED}; os.abort()")
    with pytest.raises(InputError, match="damaged"):
        read(tmp_path, PARQUET)


def test_a_file_that_outlasts_the_limit_is_told_the_limit(tmp_path, monkeypatch, decoding):
    decoding(f"{STARTED}; time.sleep(60)")
    # The wait for the first message is the real one, and that for the second runs out at once.
    timer, shares = threading.Timer, iter([1, 0])
    monkeypatch.setattr(threading, "Timer", lambda seconds, act: timer(seconds * next(shares), act))
    with pytest.raises(InputError, match="limit of 120 seconds"):
        read(tmp_path, PARQUET)


def test_a_failing_disk_is_not_a_damaged_file(tmp_path, monkeypatch):
    def fail(*_):
        raise OSError(errno.EIO, "Input/output error")

    monkeypatch.setattr(gzip.GzipFile, "read", fail)
    with pytest.raises(OSError, match="Input/output"):
        read(tmp_path, gzip.compress(CLEAN))


@pytest.mark.parametrize("content", [PARQUET, WORKBOOK], ids=["parquet", "xlsx"])
def test_a_packed_file_is_decoded_under_the_rules_of_windows(tmp_path, monkeypatch, content):
    """There, no other process can open a file that is to be deleted when it is closed."""
    locked, named, popen = [], tempfile.NamedTemporaryFile, subprocess.Popen

    def lock(**options):
        file = named(**options)
        locked.append(file.name)
        return file

    def start(command, **options):
        refused = any(name in command for name in locked)
        return popen([sys.executable, "-c", "raise PermissionError"] if refused else command, **options)

    (tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temporary"))
    monkeypatch.setattr(tempfile, "NamedTemporaryFile", lock)
    monkeypatch.setattr(subprocess, "Popen", start)
    assert read(tmp_path, zipped({"ratings": content}))[0] == [("1", "2", None, None)]
    assert not list((tmp_path / "temporary").iterdir())
