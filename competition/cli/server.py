"""The commands that run the server."""

import argparse
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from competition.cli import flags
from scoring.data.errors import InputError

if TYPE_CHECKING:
    from competition.server.launch import Site


def add_commands(subparsers: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    def command(
        name: str, run: Callable[[argparse.Namespace], int | None], summary: str
    ) -> argparse.ArgumentParser:
        parser = subparsers.add_parser(name, help=summary, description=summary)
        parser.set_defaults(run=run)
        return parser

    demo = command("demo", _demo, "run the server with an example competition")
    demo.add_argument(
        "--ratings", type=Path, metavar="FILE", help="your own ratings instead of generated ones"
    )
    flags.add_read_flags(demo)
    serve = command("serve", _serve, "run the site, the workers and the scheduler")
    web = command("web", _web, "run the site alone")
    worker = command("worker", _worker, "run the workers and the scheduler alone")
    for parser in (demo, serve, web):
        parser.add_argument(
            "--host", default="127.0.0.1", help="0.0.0.0 lets other machines in (%(default)s)"
        )
        parser.add_argument(
            "--port",
            type=_between(0, 65535),
            default=8000,
            metavar="N",
            help="0 takes a free one (%(default)s)",
        )
        parser.add_argument(
            "--web-processes",
            type=_between(1, 64),
            default=min(os.cpu_count() or 1, 4),
            metavar="N",
            help="processes that answer requests (%(default)s)",
        )
    for parser in (demo, serve, worker):
        parser.add_argument(
            "--workers",
            type=_between(1, 64),
            default=1,
            metavar="N",
            help="processes that score (%(default)s)",
        )
    parser = command("manage", lambda options: manage(options.args), "run a management command")
    parser.add_argument("args", nargs=argparse.REMAINDER)


def _between(low: int, high: int) -> Callable[[str], int]:
    def number(text: str) -> int:
        if not low <= int(text) <= high:
            raise argparse.ArgumentTypeError(f"must be from {low} to {high}")
        return int(text)

    return number


def _refuse_windows() -> None:
    """Stop with a message before anything imports a module that Windows lacks."""
    if sys.platform == "win32":
        raise InputError(
            "the server needs Linux or macOS. On Windows, run it under WSL or with Docker Compose. "
            "The commands for participants do not need either."
        )


def _site(options: argparse.Namespace) -> "Site":
    from competition.server.launch import Site

    return Site(options.host, options.port, options.web_processes)


def _serve(options: argparse.Namespace) -> int:
    _refuse_windows()
    from competition.server import launch

    return launch.run(site=_site(options), scorers=options.workers)


def _demo(options: argparse.Namespace) -> int:
    _refuse_windows()
    from competition.server import launch

    if options.ratings:
        options.ratings.stat()  # a mistyped name is refused before anything starts
    demo = launch.Demo(options.ratings, flags.read_settings(vars(options)))
    return launch.run(site=_site(options), scorers=options.workers, demo=demo)


def _web(options: argparse.Namespace) -> int:
    _refuse_windows()
    from competition.server import launch

    if os.environ.get("HOLDOUT_S3_URL") and not os.environ.get("HOLDOUT_SECRET_KEY"):
        raise InputError(
            "web servers that share no disk need the same HOLDOUT_SECRET_KEY, or each would end the others' "
            "sessions. Make one with: python3 -c 'import secrets; print(secrets.token_urlsafe(50))'"
        )
    return launch.run(site=_site(options), scorers=0)


def _worker(options: argparse.Namespace) -> int:
    _refuse_windows()
    from competition.server import launch

    return launch.run(site=None, scorers=options.workers)


def manage(args: list[str]) -> int | None:
    _refuse_windows()
    from django.core.management import execute_from_command_line

    from competition.runtime import bootstrap
    from competition.services.guards.errors import Refusal

    bootstrap.start_django()
    try:
        with bootstrap.plain_database_errors():
            execute_from_command_line(["holdout manage", *args])
    except Refusal as refusal:
        raise InputError(str(refusal)) from None
    return 0
