"""Split folders on this machine."""

from pathlib import Path
from typing import TYPE_CHECKING

from scoring.errors import InputError

if TYPE_CHECKING:
    from scoring.folder import SplitFolder


def open_folder(directory: Path) -> "SplitFolder":
    """Open what `holdout split` wrote, or a folder of public files such as `holdout download` fills."""
    from scoring.folder import SplitFolder

    if (directory / "public" / "manifest.json").is_file():
        return SplitFolder(directory)
    if not (directory / "manifest.json").is_file():
        folds = sorted(path.parents[1] for path in directory.glob("*/public/manifest.json"))
        hint = (
            f"Did you mean {folds[0]}?"
            if folds
            else "Give a folder made by `holdout split` or `holdout download`"
        )
        raise InputError(f"{directory} holds neither public/manifest.json nor manifest.json. {hint}")

    def locate(name: str) -> Path:
        side, _, file = name.partition("/")
        if side != "public":
            raise InputError(f"{directory} holds only public files, so it can be scored only with --on probe")
        return directory / file

    return SplitFolder(locate)
