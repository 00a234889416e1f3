"""A folder that appears whole or not at all, and never in the place of other files."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from scoring.data.errors import InputError
from scoring.data.messages import Setting

_UNFINISHED = ".unfinished"


@contextmanager
def staged_folder(out: Path) -> Iterator[Path]:
    """Give an empty folder to fill. It becomes `out` at the end, and is removed after an error.

    What a killed run left behind is cleared by the next run for the same `out`.
    """
    _refuse_occupied(out)
    # An empty folder that exists may be a mount point or someone's working directory, so it is kept.
    existed = out.is_dir()
    workplace = out / _UNFINISHED if existed else out.with_name(f".{out.name}{_UNFINISHED}")
    with _claimed(workplace, out) as draft:
        yield draft
        _refuse_occupied(out)
        if existed:
            # The public part goes last: its manifest is what makes a folder a split.
            for part in sorted(draft.iterdir(), reverse=True):
                part.rename(out / part.name)
        else:
            draft.rename(out)


def _refuse_occupied(out: Path) -> None:
    if blocker := next((path for path in (out, *out.parents) if path.exists() and not path.is_dir()), None):
        raise InputError(f"{blocker} is a file. Give ", Setting("out"), " a new or empty folder")
    if out.is_dir() and any(path.name != _UNFINISHED for path in out.iterdir()):
        raise InputError(
            f"{out} is not empty, and a split never overwrites files: they may be the only answer keys. "
            "Give ",
            Setting("out"),
            " a new or empty folder",
        )


@contextmanager
def _claimed(workplace: Path, out: Path) -> Iterator[Path]:
    workplace.mkdir(parents=True, exist_ok=True)
    lock = FileLock(workplace / "lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise InputError(
            f"another split is being written to {out}. Give ", Setting("out"), " a different folder"
        ) from None
    draft = workplace / "split"
    try:
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        yield draft
    finally:
        shutil.rmtree(draft, ignore_errors=True)
        lock.release()
        shutil.rmtree(workplace, ignore_errors=True)
