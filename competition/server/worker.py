"""A Celery worker for one queue.

It runs tasks in its own process (the solo pool). Nothing is forked, so neither Polars' threads nor a
connection is ever inherited, and parsed answer keys stay in memory from one task to the next. If a task
kills the process, the supervisor starts another. Celery closes the database connection around each task,
which is also what reconnects after a restart of PostgreSQL.
"""

import faulthandler
import os
import signal
import socket
import sys
import warnings

from celery import signals
from celery.exceptions import CPendingDeprecationWarning, SecurityWarning
from celery.worker import state
from celery.worker.consumer import Consumer
from django.db import Error as DatabaseError
from kombu import Connection

from competition.celery import JOBS, MAIL, SCORES, app
from competition.models import Job
from competition.services.queue import mail_delivery
from competition.services.submissions import judging
from competition.services.workers import job_runner
from scoring.data.memory import peak_memory_mib

# A hung task loses its lease at the time limit. A little later it must also let go of the worker.
_TIME_LIMITS = {SCORES: judging.TIME_LIMIT, JOBS: job_runner.TIME_LIMIT, MAIL: mail_delivery.TIME_LIMIT}
_GRACE_SECONDS = 30
_LARGE_MIB = 1024


class _PromptConsumer(Consumer):
    def ensure_connected(self, conn: Connection) -> Connection:
        """Try the broker every second. Celery's own pause grows to half a minute, and no setting shortens it."""
        signal.signal(signal.SIGTERM, _stop)  # by now Celery has installed its own
        # Each failure goes unlogged: the scheduler and the site report a broker that is down.
        conn.ensure_connection(
            interval_start=1, interval_step=0, interval_max=1, callback=state.maybe_shutdown
        )
        return super().ensure_connected(conn)


def _has_reports_to_write() -> bool:
    """Say whether the memory is still of use: reports share what the first has worked out from training."""
    try:
        return Job.objects.pending(Job.Kind.REPORTS).exists()
    except DatabaseError:
        return False


def _stop(*_: object) -> None:
    """Stop after the present task, as Celery does, but without waiting for an idle worker's poll to end."""
    if not state.active_requests:
        os._exit(0)
    state.should_stop = 0


def run(queue: str) -> None:
    """Work on one queue until told to stop."""

    @signals.setup_logging.connect(weak=False)
    def keep_our_logging(**_: object) -> None:
        """Celery leaves logging alone when this signal has a receiver."""

    @signals.task_prerun.connect(weak=False)
    def before(**_: object) -> None:
        # The solo pool has no time limits. This watchdog works even if the task never releases the GIL.
        faulthandler.dump_traceback_later(_TIME_LIMITS[queue] + _GRACE_SECONDS, exit=True)

    @signals.task_postrun.connect(weak=False)
    def after(**_: object) -> None:
        faulthandler.cancel_dump_traceback_later()
        if queue == JOBS and (peak_memory_mib() or 0) > _LARGE_MIB and not _has_reports_to_write():
            os._exit(0)  # a fresh process is the one sure way to return a large split's memory

    # Its warning to root is about pickled messages. Ours are JSON, with no arguments.
    warnings.simplefilter("ignore", SecurityWarning)
    warnings.simplefilter("ignore", CPendingDeprecationWarning)  # of late acknowledgement, at each outage
    os.environ["CELERY_SKIP_CHECKS"] = "1"  # Django's checks would import the whole site
    worker = app.Worker(
        hostname=f"{queue}-{os.getpid()}@{socket.gethostname()}",
        queues=[queue],
        consumer_cls=_PromptConsumer,
        pool_cls="solo",
        concurrency=1,
        quiet=True,
        redirect_stdouts=False,
        without_mingle=True,
        without_gossip=True,
        without_heartbeat=True,
    )
    worker.start()
    sys.exit(worker.exitcode)
