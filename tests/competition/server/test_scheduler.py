import os
from datetime import timedelta

import pytest
from django.contrib.sessions.models import Session
from django.db import OperationalError
from django.utils import timezone

from competition.server import scheduler


@pytest.mark.django_db(transaction=True)
def test_an_outage_is_survived_and_logged_once(caplog):
    outcomes = [OperationalError("down"), OperationalError("down"), None, None]

    def action():
        if error := outcomes.pop(0):
            raise error

    chore = scheduler.Chore("the sweep", action, 0)
    while outcomes:
        chore.run_if_due()
    assert caplog.messages == ["the sweep failed, and will be tried again: down", "the sweep works again"]


@pytest.mark.django_db
def test_housekeeping_removes_only_stale_scratch_and_expired_sessions(settings, tmp_path):
    settings.SCRATCH_DIR = tmp_path
    for name in ("stale", "fresh"):
        (tmp_path / f"{name}.upload").touch()
        (tmp_path / name / "split").mkdir(parents=True)
    for path in tmp_path.glob("stale*"):
        os.utime(path, (0, (timezone.now() - timedelta(days=2)).timestamp()))
    for key, days in (("expired", -1), ("current", 1)):
        Session.objects.create(session_key=key, expire_date=timezone.now() + timedelta(days=days))
    scheduler.delete_expired_data()
    assert {path.name for path in tmp_path.iterdir()} == {"fresh", "fresh.upload"}
    assert [session.pk for session in Session.objects.all()] == ["current"]
