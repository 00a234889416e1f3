"""A bundle that a release published is still verified, with the same board."""

import zipfile

import pytest

from tests.releases.observing import about, cases, holdout, recorded, run, within


@pytest.mark.parametrize(("release", "name"), cases("bundles.json"))
def test_it_is_verified_with_the_same_board(release, name):
    expected = recorded(release, "bundles.json")[name]
    found = holdout("verify", release / "bundles" / name, "--commitment", expected["commitment"])
    assert within(found, expected) == about(expected)


@pytest.mark.parametrize(("release", "name"), cases("bundles.json"))
def test_it_is_refused_once_an_answer_is_taken_out(release, name, tmp_path):
    with zipfile.ZipFile(release / "bundles" / name) as archive:
        archive.extractall(tmp_path)
    key = tmp_path / "secret/test.csv"
    key.write_bytes(b"".join(key.read_bytes().splitlines(keepends=True)[:-1]))
    status, _, errors = run("verify", tmp_path)
    assert status == 1
    assert "secret/test.csv" in errors
