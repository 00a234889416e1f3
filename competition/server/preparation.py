"""What happens once, at the start. It runs in a child, so that the supervisor stays small."""

import json
import os
from pathlib import Path

from django.conf import settings

from competition import storage
from competition.runtime import bootstrap
from competition.services.guards.errors import Refusal
from scoring.data.errors import InputError
from scoring.data.settings import ReadSettings


def _migrate() -> dict[str, str | None]:
    from competition.services.accounts import users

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

    with progress_bar() as progress:
        made = demo.prepare(
            Path(ratings) if ratings else None, progress, read=ReadSettings(**json.loads(read))
        )
    return {"path": made.path, "username": made.username, "password": made.password}


def run(step: str, descriptor: str, *arguments: str) -> None:
    """Do one step, and write what the start-up message needs to the given pipe."""
    try:
        with bootstrap.plain_database_errors():
            answer = _migrate() if step == "migrate" else _demo(*arguments)
    except Refusal as refusal:
        raise InputError(str(refusal)) from None
    os.write(int(descriptor), json.dumps(answer).encode())
