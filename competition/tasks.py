"""Celery's tasks. They take no arguments: a message only says that the database may hold work."""

import time
from collections.abc import Callable

from competition.celery import JOBS, SCORES, app, wake
from competition.services.queue import mail, mail_delivery
from competition.services.submissions import judging
from competition.services.workers import work

# A worker that is asked to stop finishes its task first, so no task drains a long queue in one go.
_TURN_SECONDS = 2


def _drain(queue: str, step: Callable[[], bool]) -> None:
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
    _drain(JOBS, work.run_next)


@app.task(name=f"holdout.{mail.QUEUE}")
def deliver_mail() -> None:
    _drain(mail.QUEUE, mail_delivery.deliver_next)
