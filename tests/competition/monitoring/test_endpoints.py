import shutil
from datetime import UTC, datetime, timedelta

import pytest
import time_machine
from prometheus_client.parser import text_string_to_metric_families

from competition.models import Competition, Job, Submission, Team

pytestmark = [pytest.mark.django_db, pytest.mark.services]

NOON = datetime(2026, 1, 1, 12, tzinfo=UTC)


def test_a_working_site_is_healthy(client):
    response = client.get("/healthz")
    assert (response.status_code, response.json()) == (200, {"database": "ok", "storage": "ok"})


def test_a_full_disk_is_unhealthy(client, monkeypatch):
    full = shutil.disk_usage("/")._replace(free=0)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: full)
    response = client.get("/healthz")
    assert (response.status_code, response.json()) == (
        503,
        {"database": "ok", "storage": "failing", "cause": "the disk is full"},
    )


@pytest.mark.parametrize(
    ("token", "sent", "status"),
    [("", "Bearer ", 404), ("right", "", 401), ("right", "Bearer wrong", 401), ("right", "Bearer é", 401)],
)
def test_metrics_need_the_token(client, settings, token, sent, status):
    settings.METRICS_TOKEN = token
    response = client.get("/metrics", headers={"Authorization": sent})
    assert response.status_code == status
    assert b"holdout_queue" not in response.content


def samples(client, settings):
    settings.METRICS_TOKEN = "right"
    text = client.get("/metrics", headers={"Authorization": "Bearer right"}).text
    families = text_string_to_metric_families(text)
    return {(s.name, *s.labels.values()): s.value for family in families for s in family.samples}


def test_metrics_of_a_new_server_are_zero(client, settings):
    assert set(samples(client, settings).values()) == {0}


@time_machine.travel(NOON, tick=False)
def test_metrics_give_depth_wait_and_scoring_time(client, settings):
    competition = Competition.objects.create(slug="cup")
    team = Team.objects.create(competition=competition, name="ann")

    def submission(status, *, age=0, took=None):
        finished = {"started_at": NOON - timedelta(seconds=took), "finished_at": NOON} if took else {}
        created_at = NOON - timedelta(seconds=age)
        Submission.objects.create(
            competition=competition, team=team, size=1, status=status, created_at=created_at, **finished
        )

    submission("queued", age=40)
    submission("queued", age=10)
    submission("scoring", age=90)
    submission("failed", age=500, took=100)
    submission("scored", took=0.2)
    submission("scored", took=3)
    Job.objects.create(competition=competition, kind="split", created_at=NOON - timedelta(seconds=7))
    expected = {
        ("holdout_queue_depth", "scores"): 2,
        ("holdout_queue_depth", "jobs"): 1,
        ("holdout_queue_active", "scores"): 1,
        ("holdout_queue_failed", "scores"): 1,
        ("holdout_queue_oldest_wait_seconds", "scores"): 40,
        ("holdout_queue_oldest_wait_seconds", "jobs"): 7,
        ("holdout_scoring_seconds_bucket", "0.1"): 0,
        ("holdout_scoring_seconds_bucket", "0.25"): 1,
        ("holdout_scoring_seconds_bucket", "5.0"): 2,
        ("holdout_scoring_seconds_count",): 2,
        ("holdout_scoring_seconds_sum",): 3.2,
    }
    found = samples(client, settings)
    assert {key: found[key] for key in expected} == expected
