"""Further public files of any kind, such as features or a notebook."""

import re
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from scoring.data.errors import InputError
from scoring.data.phrases import shown

MOST_FILES = 100
# What every release's client will save, and every file system will hold.
_NAME = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_.-]{0,98}[A-Za-z0-9_]|[A-Za-z0-9_]")
_OF_WINDOWS = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?")
_TABLES = (
    "training",
    "probe",
    "probe_answers",
    "probe_candidates",
    "qualifying",
    "sample_submission",
    "known_items",
)
# The client keeps the files that come after the opening in a folder named `added`.
_OURS = {"manifest.json", "report.json", "added", *(f"{name}.csv" for name in _TABLES)}


def by_name(paths: Iterable[Path]) -> dict[str, Path]:
    """Return files by their names, refusing two of one name."""
    files: dict[str, Path] = {}
    for path in paths:
        if path.name in files:
            raise InputError(f"two public files are named {shown(path.name)}. Rename one")
        files[path.name] = path
    return files


def check_names(names: Collection[str], taken: Iterable[str] = ()) -> None:
    """Refuse a name that cannot be served, or that is Holdout's own or `taken`. A name's gzip copy counts too."""
    if len(names) > MOST_FILES:
        raise InputError(
            f"there are more than the limit of {MOST_FILES} further public files. Pack them in a zip"
        )
    ours, used = _OURS | {name.lower() for name in taken}, set()
    for name in names:
        if not _NAME.fullmatch(name) or _OF_WINDOWS.fullmatch(name.lower()):
            raise InputError(
                f"a public file cannot be named {shown(name)}. Use up to 100 letters from A to Z, digits, "
                "dots, hyphens and underscores"
            )
        if (plain := name.lower().removesuffix(".gz")) in ours or name.lower() in ours:
            raise InputError(
                f"the name {shown(name)} is that of one of the split's own files. Rename the file"
            )
        if plain in used:
            raise InputError(f"another public file is named like {shown(name)}. Rename one")
        used.add(plain)


def check_files(files: Mapping[str, Path], taken: Iterable[str] = ()) -> None:
    """Refuse files that could not be published, before any long work."""
    check_names(files, taken)
    for name, path in files.items():
        if not path.is_file():
            problem = "is a folder: pack it in a zip" if path.is_dir() else "does not exist"
            raise InputError(f"the public file {name} {problem}")
