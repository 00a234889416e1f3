"""The commands that run the server."""

import argparse
import os


def add_commands(subparsers: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    parser = subparsers.add_parser("manage", help="run a management command, as manage.py does")
    parser.add_argument("args", nargs=argparse.REMAINDER)
    parser.set_defaults(run=lambda options: manage(options.args))


def manage(args: list[str]) -> int | None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "competition.settings")
    from django.core.management import execute_from_command_line

    execute_from_command_line(["holdout manage", *args])
    return 0
