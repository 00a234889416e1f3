"""Prometheus metrics. They are read from the database, so any web process answers for the whole server."""

from collections.abc import Iterator
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db.models import Count, F, Min, Q, Sum
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from prometheus_client import generate_latest
from prometheus_client.core import GaugeMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.registry import Collector

from competition.celery import JOBS, MAIL, SCORES
from competition.models import Job, OutgoingMail, Submission

_BUCKETS = (0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, 30.0, 120.0)
_GAUGES = {
    "depth": "Work that waits for a worker",
    "active": "Work that a worker holds",
    "failed": "Work that the server gave up on",
    "oldest_wait_seconds": "Age of the oldest work that waits",
}


def _leased(model: type[Submission] | type[Job]) -> dict[str, Any]:
    return model.objects.filter(status__in=(*model.PENDING, "failed")).aggregate(
        depth=Count("pk", filter=Q(status="queued")),
        active=Count("pk", filter=Q(status=model.ACTIVE)),
        failed=Count("pk", filter=Q(status="failed")),
        oldest=Min("created_at", filter=Q(status="queued")),
    )


def _outbox() -> dict[str, Any]:
    unsent = Q(next_attempt_at__isnull=False)
    held = Q(sending=True, next_attempt_at__gt=timezone.now())
    return OutgoingMail.objects.aggregate(
        depth=Count("pk", filter=unsent & ~held),
        active=Count("pk", filter=held),
        failed=Count("pk", filter=~unsent),
        # With the one being tried, or a hanging server would hide it.
        oldest=Min("created_at", filter=unsent),
    )


def _queues() -> Iterator[Metric]:
    queues, now = {SCORES: _leased(Submission), JOBS: _leased(Job), MAIL: _outbox()}, timezone.now()
    for figures in queues.values():
        figures["oldest_wait_seconds"] = (now - (figures["oldest"] or now)).total_seconds()
    for name, meaning in _GAUGES.items():
        gauge = GaugeMetricFamily(f"holdout_queue_{name}", meaning, labels=["queue"])
        for queue, figures in queues.items():
            gauge.add_metric([queue], figures[name])
        yield gauge


def _scoring_time() -> Metric:
    scored = Submission.objects.filter(status=Submission.Status.SCORED, started_at__isnull=False)
    took = F("finished_at") - F("started_at")
    within = {
        f"bucket{index}": Count("pk", filter=Q(took__lte=timedelta(seconds=bound)))
        for index, bound in enumerate(_BUCKETS)
    }
    found = scored.alias(took=took).aggregate(all=Count("pk"), total=Sum(took), **within)
    buckets = [(str(bound), found[name]) for bound, name in zip(_BUCKETS, within, strict=True)]
    return HistogramMetricFamily(
        "holdout_scoring_seconds",
        "Time from a worker's claim to the score",
        buckets=[*buckets, ("+Inf", found["all"])],
        sum_value=(found["total"] or timedelta()).total_seconds(),
    )


class _Database(Collector):
    def collect(self) -> Iterator[Metric]:
        yield from _queues()
        yield _scoring_time()


@require_safe
@never_cache
def metrics(request: HttpRequest) -> HttpResponse:
    if not settings.METRICS_TOKEN:
        return HttpResponse("Set HOLDOUT_METRICS_TOKEN to turn the metrics on.\n", "text/plain", status=404)
    sent = request.headers.get("Authorization", "")
    if not constant_time_compare(sent, f"Bearer {settings.METRICS_TOKEN}"):
        message = "Send the metrics token as a bearer token.\n"
        return HttpResponse(message, "text/plain", status=401, headers={"WWW-Authenticate": "Bearer"})
    return HttpResponse(generate_latest(_Database()), "text/plain; version=0.0.4; charset=utf-8")
