"""The commands that need only a split's public files: baseline and check, and the check before `submit`."""

from argparse import Namespace
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from competition.cli.spelling import for_terminal, print_json, remark
from holdout_client import ClientError
from holdout_client.progress_bars import progress_bar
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


def baseline(options: Namespace) -> None:
    from scoring.baselines import write_baseline

    folder = open_folder(options.folder)
    published = ("manifest.json", *folder.manifest.checksums)
    own = [*(folder.path(f"public/{name}") for name in published), *options.folder.glob("secret/*")]
    if options.out.resolve() in {path.resolve() for path in own}:
        raise InputError(f"{options.out} is one of the split's own files. Give --out another name")
    with progress_bar() as progress:
        write_baseline(
            folder,
            options.model,
            options.out,
            on=options.on,
            progress=progress,
            settings=dict(options.model_settings),
        )
    if options.json:
        print_json({"model": options.model, "on": options.on, "file": str(options.out)})
    elif options.out.is_file():
        print(f"Wrote {options.out}: what {options.model} predicts for {options.on}.")


def check(options: Namespace) -> None:
    notes = open_folder(options.folder).read_submission(options.submission, options.on).notes
    remark("note", notes)
    if options.json:
        print_json({"valid": True, "on": options.on, "notes": notes})
    else:
        print(f"{options.submission} is a valid submission for {options.on}.")
