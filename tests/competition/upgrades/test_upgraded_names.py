"""Names that SQLite took for different under 0.1.0 survive an upgrade, and a move to PostgreSQL."""

import json

import pytest

from tests.live import ROOT, Server

EMBEDDED = {"DATABASE_URL": "", "REDIS_URL": "", "HOLDOUT_S3_URL": ""}
LOOK = """
import json
from competition.models import Membership, Notice
print(json.dumps([
    list(Membership.objects.order_by("pk").values_list("user__username", "team__name")),
    list(Notice.objects.values_list("user__username", flat=True)),
]))
"""


@pytest.mark.live
@pytest.mark.services
@pytest.mark.parametrize("upgraded_first", [False, True])
def test_a_backup_from_sqlite_with_namesakes_is_restored_and_the_later_team_is_numbered(
    tmp_path, upgraded_first
):
    backup = ROOT / "fixtures/releases/0.1.0/backup-names.zip"
    with Server(tmp_path) as server:
        if upgraded_first:
            on_sqlite = EMBEDDED | {"HOLDOUT_DATA_DIR": str(tmp_path / "old")}
            server.manage("restore", backup, env=on_sqlite)
            server.manage("backup", backup := tmp_path / "upgraded.zip", env=on_sqlite)
        server.manage("restore", backup)
        teams, told = json.loads(server.shell(LOOK))
    assert (teams, told) == ([["Émile", "Équipe 1"], ["émile", "équipe 1 2"]], ["émile"])
