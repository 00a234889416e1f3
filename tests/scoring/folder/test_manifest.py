import json

import pytest

from scoring.data.errors import InputError
from scoring.data.settings import MetricSettings, SplitSettings
from scoring.folder.manifest import Manifest

MANIFEST = Manifest(
    task="rating",
    protocol="temporal",
    settings=SplitSettings(protocol="temporal", cuts=("0.8", "0.9"), scale=(1.0, 5.0)),
    metric_settings=MetricSettings(relevant=4.0),
    scale=(1.0, 5.0),
    counts={"training": 8},
    checksums={"training.csv": "0" * 64},
)


def load(tmp_path, text):
    (tmp_path / "manifest.json").write_text(text)
    return Manifest.load(tmp_path / "manifest.json")


def test_a_manifest_survives_its_file(tmp_path):
    assert load(tmp_path, json.dumps(MANIFEST.to_json())) == MANIFEST


def test_a_newer_format_is_refused_whatever_else_it_holds(tmp_path):
    with pytest.raises(InputError, match=r"format version 3.*Upgrade"):
        load(tmp_path, '{"format_version": 3}')


@pytest.mark.parametrize(
    "text", ["", "[]", "{}", '{"format_version": 1}', json.dumps(MANIFEST.to_json() | {"counts": 3})]
)
def test_a_damaged_manifest_is_refused(tmp_path, text):
    with pytest.raises(InputError, match="Fetch it again"):
        load(tmp_path, text)


def test_a_folder_without_a_manifest_is_told_what_it_lacks(tmp_path):
    with pytest.raises(InputError, match=r"holds public/manifest\.json"):
        Manifest.load(tmp_path / "manifest.json")
