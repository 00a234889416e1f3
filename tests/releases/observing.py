"""Describe what Holdout makes of a pinned input. A release's record and today's test use the same functions."""

import hashlib
import io
import json
from contextlib import chdir, redirect_stderr, redirect_stdout
from functools import cache
from pathlib import Path

import polars as pl
import pytest

from tests.releases import internals

RELEASES = sorted(
    path for path in (Path(__file__).parents[2] / "fixtures/releases").iterdir() if path.is_dir()
)


@cache
def recorded(release, name):
    return json.loads((release / name).read_text(encoding="utf-8"))


def cases(name):
    """List each release with each key of its record `name`, for `pytest.mark.parametrize`."""
    return [
        pytest.param(release, key, id=f"{release.name}-{key}")
        for release in RELEASES
        for key in recorded(release, name)
    ]


def run(*arguments):
    """Run the `holdout` command in this process, and return its status, output and errors."""
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err:
        status = internals.main([str(argument) for argument in arguments])
    return status, out.getvalue(), err.getvalue()


def holdout(*arguments):
    """Run a command that must succeed, and return its JSON."""
    status, out, err = run(*arguments, "--json")
    assert status == 0, err
    return json.loads(out)


def sha256(content):
    return hashlib.sha256(content).hexdigest()


def split_checksums(release, arguments, out):
    """Split one of the release's sources, and return the checksum of each file by its name.

    A Parquet file's bytes name the library that wrote it, so its contents are summed instead. That sum also
    stands in for the file's own in the manifest, where only the true checksum of its bytes is replaced.
    """
    with chdir(release / "sources"):
        holdout("split", *arguments.split(), "--out", out)
    files = {path: path.read_bytes() for path in sorted(out.rglob("*")) if path.is_file()}
    for path in [path for path in files if path.suffix == ".parquet"]:
        written, files[path] = files[path], _parquet_contents(path)
        manifest = path.with_name("manifest.json")
        sums = (f'"{path.name}": "{sha256(content)}"'.encode() for content in (written, files[path]))
        files[manifest] = files[manifest].replace(*sums)
    return {path.relative_to(out).as_posix(): sha256(content) for path, content in files.items()}


def _parquet_contents(path):
    table = pl.read_parquet(path)
    columns = [
        [name, kind.base_type().__name__, getattr(kind, "time_unit", None), getattr(kind, "time_zone", None)]
        for name, kind in table.schema.items()
    ]
    return json.dumps([columns, table.rows()], default=lambda moment: moment.isoformat()).encode()


def scores(folder, upload, on, metrics=()):
    """Score an upload on probe, or on both halves of qualifying, and return the values by set and metric."""
    asked = [word for metric in metrics for word in ("--metric", metric)]
    return {
        f"{part} {name}": value
        for part in (["probe"] if on == "probe" else ["quiz", "test"])
        for name, value in holdout("score", folder, upload, "--on", part, *asked)["metrics"].items()
    }


def reading(folder, upload, on):
    """Return an upload's digest with its parsed rows, as `user item score`, and whether it got a note."""
    digest, notes, rows = internals.parse_upload(folder, upload, on)
    lines = [f"{user} {item} {score + 0.0!r}" for user, item, score in rows]
    return {"digest": digest, "rows": lines}, bool(notes)


def about(record):
    """Make a record equal to one whose floats differ only as the order of a sum could make them."""
    if isinstance(record, dict):
        return {key: about(value) for key, value in record.items()}
    if isinstance(record, list):
        return [about(value) for value in record]
    return pytest.approx(record, rel=1e-9) if isinstance(record, float) else record


def within(found, record):
    """Leave out of an answer the fields that have been added since its record was made."""
    if isinstance(found, dict) and isinstance(record, dict):
        return {key: within(value, record[key]) for key, value in found.items() if key in record}
    if isinstance(found, list) and isinstance(record, list) and len(found) == len(record):
        return [within(*pair) for pair in zip(found, record, strict=True)]
    return found
