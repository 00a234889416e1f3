"""The queue. It only wakes workers: what there is to do is in the database."""

import logging
import os
import time

from celery import Celery
from django.conf import settings
from django.db import transaction

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "competition.settings")
# Celery puts its own variables, which are meant for some other application, above any configuration.
for _name in [name for name in os.environ if name.startswith("CELERY_")]:
    del os.environ[_name]

SCORES = "scores"
JOBS = "jobs"
MAIL = "mail"

_SEND_TIMEOUT = 1.0
_REST_AFTER_FAILURE = 3.0

log = logging.getLogger(__name__)
app = Celery("holdout", include=["competition.tasks"])
app.conf.update(
    task_ignore_result=True,
    # A message is acknowledged before its task runs; leases and the sweep are what survive a crash. Late
    # acknowledgement would add nothing: Redis returns such a message only after its visibility timeout,
    # an hour by default, and the filesystem transport never does.
    task_acks_late=False,
    # No limit: a worker reads one message at a time anyway. With a limit, an acknowledgement that fails while
    # Redis is down keeps its place for ever, and the worker never asks for another message.
    worker_prefetch_multiplier=0,
    worker_enable_remote_control=False,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
)

if settings.REDIS_URL:
    app.conf.broker_url = settings.REDIS_URL
    # Without a socket timeout, kombu waits for ever on a connection that died without being closed.
    app.conf.broker_transport_options = {
        "socket_timeout": 10,
        "socket_connect_timeout": 5,
        **settings.REDIS_OPTIONS,
    }
else:
    app.conf.broker_url = "filesystem://localhost"
    app.conf.broker_transport = "competition.runtime.file_queue:Transport"
    app.conf.broker_transport_options = {"folder": str(settings.DATA_DIR / "queue"), "polling_interval": 0.05}

_resting_until = 0.0


def wake(queue: str) -> None:
    """Tell a worker to look at the database. If the message is lost, the sweep sends another.

    An upload waits for this, so it tries once, briefly, and after a failure not at all for a while.
    A connection of its own is never stale after a restart of Redis, nor shared across a fork.
    """
    global _resting_until
    if time.monotonic() < _resting_until:
        return
    hasty = {"socket_timeout": _SEND_TIMEOUT, "socket_connect_timeout": _SEND_TIMEOUT, "max_retries": 0}
    try:
        with app.connection_for_write(transport_options=hasty) as connection:
            app.send_task(f"holdout.{queue}", queue=queue, connection=connection, retry=False)
    except Exception as error:
        _resting_until = time.monotonic() + _REST_AFTER_FAILURE
        log.warning("could not wake the %s queue: %s", queue, error)


def wake_on_commit(queue: str) -> None:
    transaction.on_commit(lambda: wake(queue))
