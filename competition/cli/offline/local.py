"""Split folders on this machine."""

from pathlib import Path
from typing import TYPE_CHECKING

from scoring.data.errors import InputError

if TYPE_CHECKING:
    from scoring.folder.split_folder import SplitFolder


def open_folder(directory: Path) -> "SplitFolder":
    """Open what `holdout split` wrote, or a folder of public files such as `holdout download` fills."""
    from scoring.folder.split_folder import SplitFolder

    if not any((place / "manifest.json").is_file() for place in (directory / "public", directory)):
        inside = sorted(path.parents[1] for path in directory.glob("*/public/manifest.json"))
        hint = (
            f"Did you mean {inside[0]}?" if inside else "Give a folder made by `holdout split` or `download`"
        )
        raise InputError(f"{directory} holds neither public/manifest.json nor manifest.json. {hint}")
    return SplitFolder(directory)
