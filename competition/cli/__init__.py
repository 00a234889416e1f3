"""The `holdout` command. A subcommand imports what it needs only when it runs, to start quickly."""

import argparse
import io
import os
import sys
from collections.abc import Sequence

from competition.cli import server
from competition.cli.offline import parsers as offline
from competition.cli.offline.folder_commands import check_upload
from competition.cli.spelling import for_terminal
from holdout_client import ClientError
from holdout_client import arguments as participant
from scoring.data.errors import InputError

_INTERRUPTED = 130  # what a shell reports for SIGINT
_BROKEN_PIPE = 141  # and for SIGPIPE


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command, and return 0 for success or 1 for bad input or a refusal. Wrong usage exits with 2."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # not every terminal can spell every team's name
        sys.stdout.reconfigure(errors="backslashreplace")
    arguments = sys.argv[1:] if argv is None else list(argv)
    try:
        status = _run(arguments)
        sys.stdout.flush()
    except InputError as error:
        return _refuse(for_terminal(error.message))
    except ClientError as error:
        return _refuse(str(error))
    except BrokenPipeError:
        # Python flushes standard output once more on exit, and would complain then.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _BROKEN_PIPE
    except OSError as error:
        if error.filename:
            return _refuse(f"{error.filename}: {error.strerror}")
        return _refuse(error.strerror or str(error))
    except MemoryError:
        return _refuse("this needs more memory than is free")
    except KeyboardInterrupt:
        print("\nInterrupted.", file=sys.stderr)
        return _INTERRUPTED
    return status or 0


def _run(arguments: list[str]) -> int | None:
    if arguments[:1] == ["manage"]:  # argparse would claim Django's flags, such as --help
        return server.manage(arguments[1:])
    options = build_parser().parse_args(arguments)
    return options.run(options)


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="holdout",
        description="Run, enter and check competitions for recommender systems.",
        epilog="`holdout COMMAND --help` lists a command's flags.",
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    server.add_commands(commands)
    offline.add_commands(commands)
    participant.add_commands(commands, check=check_upload)
    return parser


class _Version(argparse.Action):
    """Prints the version. It is looked up only then, since reading a package's metadata is slow."""

    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print(f"holdout {version('holdout')}")
        parser.exit()


def _refuse(message: str) -> int:
    print(f"holdout: {message}", file=sys.stderr)
    return 1
