"""What happens once, at the start. It runs in a child, so that the supervisor stays small."""

import json
import os
import pickle
from dataclasses import asdict
from pathlib import Path

from django.conf import settings

from competition import storage
from competition.runtime import bootstrap
from competition.services.accounts import users
from competition.services.guards.errors import Refusal
from scoring.data.errors import InputError
from scoring.data.settings import ReadSettings


def _migrate() -> dict[str, str | None]:
    bootstrap.migrate()
    try:
        storage.prepare()
        storage.clear_stale_scratch()  # a machine that runs only the site has no scheduler to do it
    except OSError as error:
        raise InputError(f"cannot store files: {error}") from None
    return {
        "public_url": settings.PUBLIC_URL or settings.PUBLISHED_URL,
        "data_dir": str(settings.DATA_DIR),
        "setup_path": users.setup_path(),
        "administrator": users.first_administrator(),
    }


def _demo(ratings: str, read: str) -> dict[str, str | None]:
    from competition.services.setup import demo
    from holdout_client.progress_bars import progress_bar

    own_ratings = Path(ratings) if ratings else None
    with progress_bar() as progress:
        return asdict(demo.prepare(own_ratings, progress, ReadSettings(**json.loads(read))))


def run(step: str, descriptor: str, *arguments: str) -> None:
    """Do one step, and write to a pipe what the start-up message needs, or the error for the command to spell."""
    answer: object
    try:
        with bootstrap.plain_database_errors():
            answer = _migrate() if step == "migrate" else _demo(*arguments)
    except Refusal as refusal:
        answer = InputError(str(refusal))
    except InputError as error:
        answer = error
    os.write(int(descriptor), pickle.dumps(answer))
