"""The commands that run the server."""

import argparse
import os
import sys
from pathlib import Path

from competition.cli import flags
from holdout_client.arguments import Commands, Run, add_command
from scoring.data.errors import InputError

_PROCESSES = range(1, 65)


def add_commands(commands: Commands) -> None:
    def command(name: str, summary: str, run: Run = _launch) -> argparse.ArgumentParser:
        return add_command(commands, name, run, summary, json=False)

    demo = command("demo", "run the server with an example competition")
    demo.add_argument("--ratings", type=Path, metavar="FILE", help="your own ratings, not generated ones")
    flags.add_read_flags(demo)
    serve = command("serve", "run the site, the workers and the scheduler")
    web = command("web", "run the site alone")
    web.set_defaults(workers=0)
    worker = command("worker", "run the workers and the scheduler alone")
    cores = min(os.cpu_count() or 1, 4)
    for parser in (demo, serve, web):
        parser.add_argument("--host", default="127.0.0.1", help="0.0.0.0 lets other machines in (127.0.0.1)")
        _add_number(parser, "--port", range(65536), 8000, "0 takes a free one")
        _add_number(parser, "--web-processes", _PROCESSES, cores, "processes that answer requests")
    for parser in (demo, serve, worker):
        _add_number(parser, "--workers", _PROCESSES, 1, "processes that score")
    parser = command("manage", "run a management command", lambda options: manage(options.args))
    parser.add_argument("args", nargs=argparse.REMAINDER)


def _add_number(parser: argparse.ArgumentParser, flag: str, allowed: range, default: int, help: str) -> None:
    def number(text: str) -> int:
        if int(text) not in allowed:
            raise argparse.ArgumentTypeError(f"must be from {allowed[0]} to {allowed[-1]}")
        return int(text)

    parser.add_argument(flag, type=number, default=default, metavar="N", help=f"{help} ({default})")


def _launch(options: argparse.Namespace) -> int:
    """Run those parts of the server that the command has flags for."""
    _refuse_windows()
    from competition.server import launch

    if not options.workers and os.environ.get("HOLDOUT_S3_URL") and not os.environ.get("HOLDOUT_SECRET_KEY"):
        raise InputError(
            "web servers that share no disk need the same HOLDOUT_SECRET_KEY, or each would end the others' "
            "sessions. Make one with: python3 -c 'import secrets; print(secrets.token_urlsafe(50))'"
        )
    site = demo = None
    if "port" in options:
        site = launch.Site(options.host, options.port, options.web_processes)
    if "ratings" in options:
        if options.ratings:
            options.ratings.stat()  # a mistyped name is refused before anything starts
        demo = launch.Demo(options.ratings, flags.read_settings(vars(options)))
    return launch.run(site=site, scorers=options.workers, demo=demo)


def manage(args: list[str]) -> int:
    """Run one of Django's management commands, or of Holdout's."""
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


def _refuse_windows() -> None:
    """Stop with a message before anything imports a module that Windows lacks."""
    if sys.platform == "win32":
        raise InputError(
            "the server needs Linux or macOS. On Windows, run it under WSL or with Docker Compose. "
            "The commands for participants do not need either."
        )
