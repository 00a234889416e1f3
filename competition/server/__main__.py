"""A child of the supervisor: `python -m competition.server ROLE [ARGUMENT...]`."""

import sys

from competition.server import lifeline
from scoring.data.errors import InputError


def _run(role: str, *arguments: str) -> None:
    if role == "web":
        from competition.server import web

        web.run(*map(int, arguments))
        return

    lifeline.end_with_supervisor()
    from competition.runtime.bootstrap import start_django

    start_django()
    if role == "scheduler":
        from competition.server import scheduler

        scheduler.run()
    elif role in ("migrate", "demo"):
        from competition.server import preparation

        preparation.run(role, *arguments)
    else:
        from competition.server import worker

        worker.run(queue=role)


if __name__ == "__main__":
    try:
        _run(*sys.argv[1:])
    except InputError as error:
        sys.exit(f"holdout: {error}")
    except OSError as error:
        cause = f"{error.filename}: {error.strerror}" if error.filename else error
        sys.exit(f"holdout: {cause}")
