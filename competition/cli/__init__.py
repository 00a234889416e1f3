"""The `holdout` command. A subcommand imports what it needs only when it runs, to start quickly."""

import argparse
import sys
from collections.abc import Sequence
from functools import partial

from competition.cli import server
from competition.cli.offline import parsers as offline
from competition.cli.offline.folder_commands import check_upload
from competition.cli.spelling import for_terminal
from holdout_client import ClientError, cli
from holdout_client import arguments as participant
from scoring.data.errors import InputError


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command, and return 0 for success or 1 for bad input or a refusal. Wrong usage exits with 2."""
    return cli.run(partial(_run, sys.argv[1:] if argv is None else list(argv)))


def _run(arguments: list[str]) -> int | None:
    try:
        if arguments[:1] == ["manage"]:  # argparse would claim Django's flags, such as --help
            return server.manage(arguments[1:])
        options = build_parser().parse_args(arguments)
        return options.run(options)
    except InputError as error:
        raise ClientError(for_terminal(error.message)) from error


def build_parser() -> argparse.ArgumentParser:
    parser, commands = cli.new_parser("holdout", "Run, enter and check competitions for recommender systems.")
    server.add_commands(commands)
    offline.add_commands(commands)
    participant.add_commands(commands, check=check_upload)
    return parser
