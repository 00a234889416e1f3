"""Names that SQLite took for different under 0.1.0 survive an upgrade, and a move to PostgreSQL."""

import pytest
from django.core.management import call_command
from django.db import connection

from competition import backups, storage
from competition.models import Membership, Notice
from harness import ROOT
from harness.isolation import EMBEDDED
from tests.live import Server

pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.services]

BACKUP = ROOT / "fixtures/releases/0.1.0/backup-names.zip"


def check_restoring(backup):
    backups.restore(backup)
    teams = list(Membership.objects.order_by("pk").values_list("user__username", "team__name"))
    assert teams == [("Émile", "Équipe 1"), ("émile", "équipe 1 2")]
    assert [notice.user.username for notice in Notice.objects.all()] == ["émile"]


def test_namesakes_are_restored_with_the_later_team_numbered_whether_or_not_sqlite_upgraded_them_first(
    tmp_path,
):
    check_restoring(BACKUP)
    upgraded = tmp_path / "upgraded.zip"
    if connection.vendor == "sqlite":
        backups.back_up(upgraded, "test")
    else:
        with Server(tmp_path, env=EMBEDDED) as on_sqlite:
            on_sqlite.manage_all(("restore", BACKUP), ("backup", upgraded))
    storage.discard("competitions")
    call_command("flush", interactive=False, verbosity=0)
    check_restoring(upgraded)
