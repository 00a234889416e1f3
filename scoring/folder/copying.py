"""Taking a copy of a split folder that is already on disk, checked against its manifest."""

import json
import re
from pathlib import Path

from scoring.data.errors import InputError
from scoring.data.messages import Setting
from scoring.folder.importing.import_split import AUDIT_FILE
from scoring.folder.manifest import Manifest
from scoring.folder.writing.files import SEED_FILE, FolderWriter

_MANIFEST = "public/manifest.json"
_KEYS = ("secret/quiz.csv", "secret/test.csv")
_OTHER_SECRETS = (SEED_FILE, AUDIT_FILE, "secret/user_ids.csv", "secret/item_ids.csv")


def is_split_folder(path: Path) -> bool:
    """Say whether a path is what `split`, `import` or `download` writes, and so no folder of ratings."""
    return any(
        next(path.glob(pattern), None) for pattern in (_MANIFEST, f"fold-*/{_MANIFEST}", "manifest.json")
    )


def whole_folder_manifest(path: Path) -> Manifest:
    """Return the manifest of a folder that a competition can be held on, or refuse the folder."""
    has_folds = next(path.glob(f"fold-*/{_MANIFEST}"), None)
    if not has_folds and not all((path / name).is_file() for name in (_MANIFEST, *_KEYS)):
        raise InputError(f"{path} is not a whole split folder. That holds {_MANIFEST}, {' and '.join(_KEYS)}")
    if has_folds or (manifest := Manifest.load(path / _MANIFEST)).settings.folds is not None:
        raise InputError(
            "a competition cannot use the kfold protocol, since each fold publishes the others' answers. "
            "Split with another ",
            Setting("protocol"),
        )
    return manifest


def stored_seed(path: Path) -> str | None:
    """Return the secret of a folder's draws. One whose sides were given has none."""
    file = path / SEED_FILE
    return file.read_text("utf-8", "replace").removesuffix("\n") if file.is_file() else None


def stored_findings(path: Path) -> list[str]:
    """Return what the leak audit said of an imported folder."""
    try:
        return [str(finding["message"]) for finding in json.loads((path / AUDIT_FILE).read_bytes())]
    except FileNotFoundError:
        return []
    except (ValueError, LookupError, TypeError):
        raise InputError(f"{path / AUDIT_FILE} is damaged. Import the answers again") from None


def copy_folder(path: Path, out: Path) -> dict[str, str]:
    """Copy the files that the manifest lists, and the secrets. Return the SHA-256 of each, by its path."""
    manifest, copy = whole_folder_manifest(path), FolderWriter(out, time_format="")
    for name, digest in manifest.checksums.items():
        if not re.fullmatch(r"\w[\w.-]*", name) or not (path / "public" / name).is_file():
            raise InputError(
                f"{path} lacks the file public/{name}, which its manifest lists. Make the folder again"
            )
        copy.copy(f"public/{name}", path / "public" / name)
        if copy.checksums[f"public/{name}"] != digest:
            raise InputError(f"public/{name} has changed since {path} was made. Make the folder again")
    for file in (path / "public").iterdir():
        if file.name not in (*manifest.checksums, "manifest.json") and not file.name.startswith("."):
            problem = (
                f"public/{file.name} is not in the manifest, so it would not be published. Remove it, or "
            )
            raise InputError(problem, "make the folder again with ", Setting("public"))
    for name in (_MANIFEST, *_KEYS, *(name for name in _OTHER_SECRETS if (path / name).is_file())):
        copy.copy(name, path / name)
    return dict(sorted(copy.checksums.items()))
