"""A release's backup is restored whole, through every later migration, and people see what they saw."""

import json
import zipfile

import pytest

from tests.live import Server
from tests.releases.observing import RELEASES, about, recorded, within
from tests.releases.visiting import LAST_BACKUP, visit


def flat(record):
    """Join the two top levels of keys, so that a failure names each view that differs."""
    return {f"{part}: {name}": value for part, views in record.items() for name, value in views.items()}


def members(path, folder):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist() if name.startswith(folder)}


@pytest.mark.live
@pytest.mark.services
@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_people_see_after_a_restore_what_they_saw_in_the_release(release, tmp_path):
    with Server(tmp_path) as server:
        server.manage("restore", release / "backup.zip")
        seen = visit(server.start())
    expected = recorded(release, "backup.json")
    for slug in ("course", "league"):
        # A later version may log more, such as what it decides on upgrading.
        lines = expected[slug]["log"]
        seen[slug]["log"] = [line for line in seen[slug]["log"] if within(line, lines[0]) in lines]
    assert flat(within(seen, expected)) == about(flat(expected))
    stored, kept = members(release / "backup.zip", "files/"), members(tmp_path / LAST_BACKUP, "files/")
    assert stored
    assert [name for name in stored if kept.get(name) != stored[name]] == []


@pytest.mark.parametrize(
    "backup",
    [path for release in RELEASES for path in sorted(release.glob("backup*.zip"))],
    ids=lambda path: f"{path.parent.name}-{path.name}",
)
def test_a_pinned_backup_holds_no_way_to_sign_in(backup):
    files = members(backup, "")
    tables = json.loads(files["backup.json"])["tables"]
    column = tables["competition.user"]["fields"].index("password")
    users = files["tables/competition.user.jsonl"].splitlines()
    assert {json.loads(user)[column][0] for user in users} == {"!"}
    assert files["tables/competition.token.jsonl"] == b""
