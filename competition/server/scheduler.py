"""The scheduler: the sweep, housekeeping, and a reveal that no worker is free for. Several may run at once."""

import logging
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from django.conf import settings
from django.core.management import call_command
from django.db import InterfaceError, OperationalError, connection

from competition import storage
from competition.services.accounts import rate_limits
from competition.services.queue import mail_delivery
from competition.services.workers import job_runner, sweep

log = logging.getLogger(__name__)


@dataclass
class Chore:
    """An action that is repeated every `interval` seconds."""

    name: str
    action: Callable[[], None]
    interval: float
    due: float = float("-inf")
    failing: bool = False

    def run_if_due(self) -> None:
        """Run the action, and never raise. An outage is logged when it begins and ends, not at every attempt."""
        if time.monotonic() < self.due:
            return
        try:
            self.action()
        except Exception as error:
            if not self.failing:
                outage = isinstance(error, OperationalError | InterfaceError)
                log.error("%s failed, and will be tried again: %s", self.name, error, exc_info=not outage)
            self.failing = True
            connection.close()
        else:
            if self.failing:
                log.warning("%s works again", self.name)
            self.failing = False
        self.due = time.monotonic() + self.interval


def _sweep() -> None:
    sweep.sweep()
    if settings.HEARTBEAT_FILE:  # a worker has no port for a health check to ask
        Path(settings.HEARTBEAT_FILE).touch()


def _run_held_up_reveal() -> None:
    if job := job_runner.held_up_reveal():
        job_runner.run_next(job)


def delete_expired_data() -> None:
    storage.clear_stale_scratch()
    call_command("clearsessions")
    rate_limits.delete_expired()


def run() -> None:
    # In a thread, since a reveal can take minutes. A worker of its own would be idle nearly always.
    reveals = Chore("a reveal beside another job", _run_held_up_reveal, sweep.INTERVAL_SECONDS)
    threading.Thread(target=_repeat, args=[[reveals]], daemon=True).start()
    chores = [
        Chore("the sweep", _sweep, sweep.INTERVAL_SECONDS),
        Chore("the sweep of the outbox", mail_delivery.sweep, sweep.INTERVAL_SECONDS),
        Chore("housekeeping", delete_expired_data, 3600),
    ]
    _repeat(chores)


def _repeat(chores: list[Chore]) -> None:
    while True:
        for chore in chores:
            chore.run_if_due()
        time.sleep(max(min(chore.due for chore in chores) - time.monotonic(), 0))
