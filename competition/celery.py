"""The queue. It only wakes workers: what there is to do is in the database."""

import logging
import os

from celery import Celery
from django.conf import settings

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "competition.settings")

SCORES = "scores"
JOBS = "jobs"

log = logging.getLogger(__name__)
app = Celery("holdout", include=["competition.tasks"])
app.conf.update(task_ignore_result=True, worker_prefetch_multiplier=1, worker_enable_remote_control=False)

if settings.REDIS_URL:
    app.conf.broker_url = settings.REDIS_URL
else:
    _folder = settings.DATA_DIR / "queue"
    _folder.mkdir(exist_ok=True)
    app.conf.broker_url = "filesystem://"
    app.conf.broker_transport_options = {
        "data_folder_in": str(_folder),
        "data_folder_out": str(_folder),
        "control_folder": str(settings.DATA_DIR / "queue-control"),
        "polling_interval": 0.05,
    }


def wake(queue: str) -> None:
    """Tell a worker to look at the database. If the message is lost, the sweep sends another."""
    try:
        app.send_task(f"holdout.{queue}", queue=queue, retry=False)
    except Exception as error:
        log.warning("could not wake the %s queue: %s", queue, type(error).__name__)
