"""The arguments of the commands that talk to a server, after those of Kaggle's command.

Commands load only when they run: importing httpx takes longer than all the rest of `holdout --help`.
"""

from argparse import ArgumentParser, Namespace, _SubParsersAction
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import TypeAlias

Commands: TypeAlias = "_SubParsersAction[ArgumentParser]"
Run = Callable[[Namespace], int | None]
# Takes a function from a public file's name to its path, and a submission. Returns notes or raises ClientError.
Check = Callable[[Callable[[str], Path], Path], list[str]]


def add_command(
    commands: Commands, name: str, run: Run, summary: str, *, json: bool = True
) -> ArgumentParser:
    """Add a subcommand, which takes --json unless `json` is false."""
    parser = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
    parser.set_defaults(run=run)
    if json:
        parser.add_argument("--json", action="store_true", help="print the result as one JSON object")
    return parser


def add_commands(commands: Commands, check: Check | None = None) -> None:
    """Add the participant's commands. With `check`, `submit` validates a file before it sends it."""

    def add(name: str, module: str, summary: str, *, slug: bool = True) -> ArgumentParser:
        def run(options: Namespace) -> None:
            from holdout_client.credentials import connect

            with connect() as client:
                getattr(import_module(module), f"run_{name}")(client, options)

        parser = add_command(commands, name, run, summary)
        if slug:
            parser.add_argument("slug", metavar="SLUG", help="the competition, as `holdout list` names it")
        return parser

    competitions, submissions = "holdout_client.competition_commands", "holdout_client.submission_commands"

    parser = add_command(commands, "login", _login, "save a server's address and your token")
    parser.add_argument("url", metavar="URL")
    parser.add_argument("--token", help="by default HOLDOUT_TOKEN, or asked for")

    add("list", competitions, "list the server's competitions", slug=False)

    parser = add("join", competitions, "accept a competition's rules and enter it")
    parser.add_argument("--code", default="", help="an invitation link, or its last part")

    parser = add("download", competitions, "fetch a competition's public files")
    parser.add_argument("-p", "--path", type=Path, metavar="DIR", help="where to put them (default ./SLUG)")
    which = parser.add_mutually_exclusive_group()
    which.add_argument("-f", "--file", action="append", default=[], metavar="NAME", help="only this file")
    which.add_argument("--bundle", action="store_true", help="the results bundle instead, after the reveal")

    parser = add("submit", submissions, "upload predictions")
    parser.add_argument("-f", "--file", type=Path, required=True, metavar="FILE")
    parser.add_argument("-m", "--message", default="", metavar="TEXT", help="a note for your team")
    parser.add_argument("--wait", action="store_true", help="wait, then print the score and the quota left")
    parser.add_argument("--late", action="store_true", help="after the reveal: have it scored, unranked")
    parser.add_argument("-p", "--path", type=Path, metavar="DIR", help="the public files, to check against")
    parser.add_argument("--no-check", action="store_true", help="leave all checking to the server")
    parser.set_defaults(check=check)

    _add_csv(add("submissions", submissions, "list your team's submissions"))

    add(
        "receipts",
        submissions,
        "keep your team's signed receipts and the statement of the close, for `verify`",
    )

    parser = add("select", submissions, "choose a submission as a final", slug=False)
    parser.add_argument("id", type=int, metavar="ID")
    parser.add_argument("--drop", action="store_true", help="take it out of the finals instead")

    parser = add("leaderboard", competitions, "print a competition's leaderboard")
    parser.add_argument("--board", choices=("quiz", "test"), help="by default test, once it is revealed")
    _add_csv(parser)


def _login(options: Namespace) -> None:
    from holdout_client.credentials import run_login

    run_login(options)


def _add_csv(parser: ArgumentParser) -> None:
    parser.add_argument("--csv", action="store_true", help="print CSV that is safe to open in a spreadsheet")
