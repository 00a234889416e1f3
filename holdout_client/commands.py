"""The flags of the commands that talk to a server. They follow those of Kaggle's command."""

import argparse
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

from competition.cli.flags import Commands, add_command


def add_commands(commands: Commands) -> None:
    def add(
        name: str, module: str, function: str, summary: str, *, slug: bool = True
    ) -> argparse.ArgumentParser:
        parser = add_command(commands, name, _lazily(module, function), summary)
        if slug:
            parser.add_argument("slug", metavar="SLUG", help="the competition, as `holdout list` names it")
        return parser

    parser = add("login", "entering", "login", "save a server's address and your token", slug=False)
    parser.add_argument("url", metavar="URL")
    parser.add_argument("--token", help="by default HOLDOUT_TOKEN, or asked for")

    add("list", "entering", "list_competitions", "list the server's competitions", slug=False)

    parser = add("join", "entering", "join", "accept a competition's rules and enter it")
    parser.add_argument("--code", default="", help="an invitation link, or its last part")

    parser = add("download", "entering", "download", "fetch a competition's public files")
    parser.add_argument("-p", "--path", type=Path, metavar="DIR", help="where to put them (default ./SLUG)")
    which = parser.add_mutually_exclusive_group()
    which.add_argument("-f", "--file", action="append", default=[], metavar="NAME", help="only this file")
    which.add_argument("--bundle", action="store_true", help="the results bundle instead, after the reveal")

    parser = add("submit", "submitting", "submit", "upload predictions")
    parser.add_argument("-f", "--file", type=Path, required=True, metavar="FILE")
    parser.add_argument("-m", "--message", default="", metavar="TEXT", help="a note for your team")
    parser.add_argument("--wait", action="store_true", help="wait, then print the score and the quota left")
    parser.add_argument("--late", action="store_true", help="after the reveal: have it scored, unranked")
    parser.add_argument("-p", "--path", type=Path, metavar="DIR", help="the public files, to check against")
    parser.add_argument("--no-check", action="store_true", help="leave all checking to the server")

    _add_csv(add("submissions", "submitting", "submissions", "list your team's submissions"))

    parser = add("select", "submitting", "select", "choose a submission as a final", slug=False)
    parser.add_argument("id", type=int, metavar="ID")
    parser.add_argument("--drop", action="store_true", help="take it out of the finals instead")

    parser = add("leaderboard", "entering", "leaderboard", "print a competition's leaderboard")
    parser.add_argument("--board", choices=("quiz", "test"), help="by default test, once it is revealed")
    _add_csv(parser)


def _add_csv(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--csv", action="store_true", help="print CSV that is safe to open in a spreadsheet")


def _lazily(module: str, function: str) -> Callable[[argparse.Namespace], None]:
    """Importing the HTTP client takes longer than all the rest of `holdout --help`."""
    return lambda options: getattr(import_module(f"holdout_client.{module}"), function)(options)
