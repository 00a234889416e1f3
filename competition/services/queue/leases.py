"""Exactly-once work on rows: claim by a conditional update, renew while working, finish only if still ours."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import Any, TypeVar

from django.conf import settings
from django.db import Error as DatabaseError
from django.db import close_old_connections, connection
from django.db.models import F, Model, Q, QuerySet
from django.utils import timezone

from competition import storage
from competition.models import Competition, Job, Submission
from competition.services.guards.errors import NotFound
from competition.services.guards.locking import locked

MAX_LOST_LEASES = 3
# With the pause doubling from one second, these take about four minutes.
MAX_FAULTS = 9
_OUTAGE_PAUSE = 5
_GAVE_UP = "The server could not finish this. The fault is the server's; an organiser can run it again."

Row = TypeVar("Row", Submission, Job)
AnyRow = TypeVar("AnyRow", bound=Model)
log = logging.getLogger(__name__)


class LeaseLost(Exception):
    """The row was given to another worker, restarted or deleted. Drop the result."""


class NotYet(Exception):
    """The work cannot go on yet. Put it back without counting a fault."""


def _expiry() -> datetime:
    return timezone.now() + timedelta(seconds=settings.LEASE_SECONDS)


def ready(rows: QuerySet[Row]) -> QuerySet[Row]:
    """Return the queued rows that are not pausing after a fault."""
    return rows.filter(Q(not_before=None) | Q(not_before__lte=timezone.now()), status="queued")


def still_held(row: Row) -> QuerySet[Row]:
    """Select the row, unless it was claimed or restarted since. A lapsed lease that nobody took is still ours."""
    return type(row).objects.filter(pk=row.pk, claims=row.claims, status__in=row.PENDING)


def claim(candidates: QuerySet[AnyRow], changes_for: Callable[[AnyRow], dict[str, Any]]) -> AnyRow | None:
    """Change and return the first candidate in which no other worker changes the same fields first."""
    while batch := list(candidates[:8]):
        for row in batch:
            changes = changes_for(row)
            as_read = {name: getattr(row, name) for name in changes}
            if candidates.model._default_manager.filter(pk=row.pk, **as_read).update(**changes):
                vars(row).update(changes)
                return row
    return None


def claim_first(candidates: QuerySet[Row]) -> Row | None:
    """Take a lease on the first candidate that no other worker takes first."""
    return claim(candidates, _new_lease)


def _new_lease(row: Submission | Job) -> dict[str, Any]:
    return {
        "status": row.ACTIVE,
        "claims": row.claims + 1,
        "started_at": timezone.now(),
        "lease_until": _expiry(),
    }


@contextmanager
def finishing(row: Row, status: str, error: str = "") -> Iterator[Competition]:
    """Open the transaction that writes a result. It commits together with the row's last status, or not at all."""
    with locked(row.competition_id) as competition:
        if not still_held(row).update(
            status=status, error=error, lease_until=None, finished_at=timezone.now()
        ):
            raise LeaseLost
        row.status, row.error = status, error
        yield competition


def finish(row: Row, status: str, error: str = "") -> None:
    with finishing(row, status, error):
        pass


def restart(rows: QuerySet[Row], **fields: object) -> int:
    """Queue rows afresh. A worker that still holds one finds that it is no longer its own."""
    return rows.update(
        status="queued",
        error="",
        claims=F("claims") + 1,
        lost_leases=0,
        faults=0,
        lease_until=None,
        not_before=None,
        finished_at=None,
        **fields,
    )


def perform_next(candidates: QuerySet[Row], work: Callable[[Row], None], *, time_limit: float) -> bool:
    """Claim and work on one row, if there is one. Whatever goes wrong, it ends finished or queued again."""
    row = claim_first(candidates)
    if row is None:
        return False
    try:
        with _renewing(row, time_limit):
            work(row)
    except (LeaseLost, NotFound):
        log.info("%s %s is no longer this worker's", row._meta.model_name, row.pk)
    except NotYet:
        _put_back(row, 0.5)
    except Exception as error:
        if not connection.in_atomic_block:
            close_old_connections()
        _retry_or_fail(row, error)
    return True


def _retry_or_fail(row: Row, error: Exception) -> None:
    """Queue a row again after a fault, or give up. While storage is down, nothing counts against it."""
    try:
        storage.check()
    except OSError as outage:
        log.warning("%s %s waits for the storage: %s", row._meta.model_name, row.pk, outage)
        _put_back(row, _OUTAGE_PAUSE)
        return
    log.error("%s %s met a fault", row._meta.model_name, row.pk, exc_info=error)
    if row.faults + 1 >= MAX_FAULTS:
        _give_up(still_held(row))
    else:
        _put_back(row, 2**row.faults, new_faults=1)


def _give_up(rows: QuerySet[Row]) -> None:
    rows.update(status="failed", error=_GAVE_UP, lease_until=None, finished_at=timezone.now())


def _put_back(row: Row, pause: float, new_faults: int = 0) -> None:
    not_before = timezone.now() + timedelta(seconds=pause)
    still_held(row).update(
        status="queued", lease_until=None, not_before=not_before, faults=F("faults") + new_faults
    )


@contextmanager
def _renewing(row: Row, time_limit: float) -> Iterator[None]:
    """Renew the lease from a thread. Past the time limit the work counts as hung, and the lease lapses."""
    done = threading.Event()
    end = time.monotonic() + time_limit

    def renew() -> None:
        while not done.wait(settings.LEASE_SECONDS / 5) and time.monotonic() < end:
            try:
                still_held(row).update(status=row.ACTIVE, lease_until=_expiry())
            except DatabaseError:
                log.warning("could not renew the lease on %s %s", row._meta.model_name, row.pk)
            finally:
                connection.close()

    thread = threading.Thread(target=renew, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


def recover(model: type[Row]) -> None:
    """Queue again the rows whose worker has died, and give up on those that kill every worker."""
    lapsed = model.objects.filter(status=model.ACTIVE, lease_until__lt=timezone.now())
    if lapsed.exists():  # asking first spares SQLite a write lock at every sweep
        _give_up(lapsed.filter(lost_leases__gte=MAX_LOST_LEASES - 1))
        lapsed.update(status="queued", lease_until=None, lost_leases=F("lost_leases") + 1)
