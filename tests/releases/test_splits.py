"""A seed makes the split that it made in each release, and a release's split folders score as they did."""

import shutil

import pytest

from tests.releases.observing import about, cases, recorded, scores, split_checksums


@pytest.mark.parametrize(("release", "case"), cases("splits.json"))
def test_a_seed_gives_the_same_files(release, case, tmp_path):
    pin = recorded(release, "splits.json")[case]
    assert split_checksums(release, pin["arguments"], tmp_path / "split") == pin["checksums"]


@pytest.mark.parametrize(("release", "case"), cases("folders.json"))
def test_a_stored_folder_gives_the_same_value_of_every_metric(release, case):
    pin = recorded(release, "folders.json")[case]
    found = scores(release / pin["folder"], release / pin["upload"], pin["on"], pin["metrics"])
    assert found == about(pin["scores"])


@pytest.mark.parametrize(("release", "case"), [c for c in cases("folders.json") if c.id.endswith("probe")])
def test_its_public_files_alone_score_probe(release, case, tmp_path):
    pin = recorded(release, "folders.json")[case]
    download = shutil.copytree(release / pin["folder"] / "public", tmp_path / "download")
    found = scores(download, release / pin["upload"], "probe", pin["metrics"])
    assert found == about(pin["scores"])
