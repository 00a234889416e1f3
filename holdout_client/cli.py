"""The `holdout` command of the light client, and the way that any `holdout` command starts and ends."""

import argparse
import io
import os
import sys
from collections.abc import Callable, Sequence
from functools import partial

from holdout_client import arguments
from holdout_client.errors import ClientError

_INTERRUPTED = 130  # what a shell reports for SIGINT
_BROKEN_PIPE = 141  # and for SIGPIPE


def main(argv: Sequence[str] | None = None) -> int:
    """Run one of the participant's commands."""
    about = "Enter competitions for recommender systems. To check, score or verify offline, install Holdout itself."
    parser, commands = new_parser("holdout-client", about)
    arguments.add_commands(commands)
    options = parser.parse_args(argv)
    return run(partial(options.run, options))


def new_parser(distribution: str, description: str) -> tuple[argparse.ArgumentParser, arguments.Commands]:
    """Return a parser that knows only --version, and the place for its commands."""
    epilog = "`holdout COMMAND --help` lists a command's flags."
    parser = argparse.ArgumentParser(prog="holdout", description=description, epilog=epilog)
    parser.add_argument(
        "--version", action=_Version, nargs=0, const=distribution, help="show the version and exit"
    )
    return parser, parser.add_subparsers(title="commands", metavar="COMMAND", required=True)


def run(command: Callable[[], int | None]) -> int:
    """Run a command, and return 0 for success or 1 for bad input or a refusal."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # not every terminal can spell every team's name
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        status = command()
        sys.stdout.flush()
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


class _Version(argparse.Action):
    """Prints the version. It is looked up only then, since reading a package's metadata is slow."""

    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print(f"holdout {version(self.const)}")
        parser.exit()


def _refuse(message: str) -> int:
    print(f"holdout: {message}", file=sys.stderr)
    return 1
