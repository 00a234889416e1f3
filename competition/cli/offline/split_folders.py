"""Opening split folders on this machine, for the offline commands and for `submit`."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from competition.cli.spelling import for_terminal
from holdout_client import ClientError
from scoring.data.errors import InputError

if TYPE_CHECKING:
    from scoring.folder.split_folder import SplitFolder


def open_folder(directory: Path) -> "SplitFolder":
    """Open what `holdout split` wrote, or a folder of public files such as `holdout download` fills."""
    from scoring.folder.split_folder import SplitFolder

    if not any((place / "manifest.json").is_file() for place in (directory / "public", directory)):
        hint = "Give a folder made by `holdout split` or `download`"
        if inside := sorted(directory.glob("*/public/manifest.json")):
            hint = f"Did you mean {inside[0].parents[1]}?"
        raise InputError(f"{directory} holds neither public/manifest.json nor manifest.json. {hint}")
    return SplitFolder(directory)


def check_upload(public_file: Callable[[str], Path], submission: Path) -> list[str]:
    """Validate a submission for the client, and return the notes on it."""
    from scoring.folder.split_folder import SplitFolder

    try:
        folder = SplitFolder(lambda name: public_file(name.removeprefix("public/")))
        return for_terminal(folder.read_submission(submission).notes)
    except InputError as error:
        raise ClientError(for_terminal(error.message)) from error
