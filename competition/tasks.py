"""Celery's tasks. They take no arguments: a message only says that the database may hold work."""

import time
from collections.abc import Callable

from competition.celery import JOBS, MAIL, SCORES, app, wake
from competition.services.queue import mail_delivery
from competition.services.submissions import judging
from competition.services.workers import job_runner

# A worker that is asked to stop finishes its task first, so no task drains a long queue in one go.
_TURN_SECONDS = 2


def _drain(queue: str, step: Callable[[], bool]) -> None:
    """Take steps until the queue is empty or the turn is over."""
    end = time.monotonic() + _TURN_SECONDS
    while step():
        if time.monotonic() > end:
            wake(queue)
            return


@app.task(name=f"holdout.{SCORES}")
def score_submissions() -> None:
    _drain(SCORES, judging.score_next)


@app.task(name=f"holdout.{JOBS}")
def run_jobs() -> None:
    _drain(JOBS, job_runner.run_next)


@app.task(name=f"holdout.{MAIL}")
def deliver_mail() -> None:
    _drain(MAIL, mail_delivery.deliver_next)
