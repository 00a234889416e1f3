"""An upload that a release accepted is read as the same predictions, since stored finals are read again."""

import zipfile

import pytest

from tests.releases.observing import about, cases, reading, recorded, scores


def unpack(release, form, work):
    """Return a form's split folder, its file, under a name that tells nothing, and the set that it predicts."""
    pin = recorded(release, "uploads.json")[form]
    with zipfile.ZipFile(release / "uploads.zip") as archive:
        (work / "upload").write_bytes(archive.read(form))
    return release / pin["folder"], work / "upload", pin["on"]


@pytest.mark.parametrize(("release", "form"), cases("uploads.json"))
def test_a_form_gives_the_same_predictions(release, form, tmp_path):
    pin = recorded(release, "uploads.json")[form]
    found, note = reading(*unpack(release, form, tmp_path))
    assert found == recorded(release, "readings.json")[pin["reading"]]["predictions"]
    # A note may be added or reworded, but not dropped.
    assert note or not pin["note"]


@pytest.mark.parametrize(("release", "form"), cases("readings.json"))
def test_the_same_predictions_get_the_same_scores(release, form, tmp_path):
    assert scores(*unpack(release, form, tmp_path)) == about(
        recorded(release, "readings.json")[form]["scores"]
    )
