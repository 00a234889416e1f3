"""A reference model's submission, made from a split's public files alone."""

import gzip
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast

import polars as pl

from scoring.baselines.entries import entry
from scoring.baselines.model import Model, Settings
from scoring.baselines.registry import find_model, models_for
from scoring.data.errors import InputError, require_choice
from scoring.data.messages import Setting
from scoring.data.progress import Progress, silent
from scoring.folder.split_folder import SplitFolder
from scoring.tasks.imported.base import SAMPLE

_OTHER_FORMATS = re.compile(r"\.(xlsx?|jsonl?|tsv|feather|npy|pkl|zip|tar|tgz|bz2|xz|zst|parquet\.gz)$")


def write_baseline(
    folder: SplitFolder,
    model: str,
    out: Path,
    *,
    on: str = "qualifying",
    progress: Progress = silent,
    settings: Settings | None = None,
) -> None:
    """Fit a model on public files, and write what it predicts for probe or for qualifying.

    It is CSV, unless the name ends in `.parquet`.
    """
    out = Path(out)
    if _OTHER_FORMATS.search(out.name.lower()):
        raise InputError(f"cannot write {out.name} in that format. End the name in .csv, .csv.gz or .parquet")
    require_choice("set to predict", on, ("probe", "qualifying"))
    with _whole_or_not_at_all(out) as file:
        frames = _frames(folder, model, on, progress, settings or {})
        if out.suffix.lower() == ".parquet":
            ids = (
                {"user": pl.Int32, "item": pl.Int32}
                if folder.public.mapped_ids and not folder.manifest.schema
                else {}
            )
            pl.concat(frame.cast(ids) for frame in frames).write_parquet(file)  # type: ignore[arg-type]
            return
        for number, frame in enumerate(frames):
            # Written from here, so that a full disk or a closed pipe raises Python's usual error.
            file.write(frame.write_csv(include_header=not number).encode())


def _frames(
    folder: SplitFolder, model: str, on: str, progress: Progress, settings: Settings
) -> Iterator[pl.DataFrame]:
    if model == SAMPLE and on == "qualifying":
        Model.completed(settings)  # which refuses any
        file = folder.public.file("sample_submission.csv")
        return file.frames(dict.fromkeys(file.header(), pl.String()), optional=file.header())
    kind = find_model(model)
    if folder.manifest.schema and model.lower() not in (usable := models_for(folder.task)):
        problem = f"{model} cannot learn this task from the split's training file"
        if not folder.manifest.counts["training"]:
            problem = f"{model} needs a training file, and this split has none"
        raise InputError(problem, ". Give ", Setting("model"), f" one of: {', '.join([*usable, SAMPLE])}")
    return entry(folder, kind, on, progress, kind.completed(settings))


@contextmanager
def _whole_or_not_at_all(out: Path) -> Iterator[IO[bytes]]:
    """Open `out` before the long work, so that a bad path fails at once, and never leave half a file."""
    if out.exists() and not out.is_file():  # such as /dev/stdout
        with out.open("wb") as file:
            yield file
        return
    unfinished = out.with_name(f".{out.name}.{os.getpid()}.part")
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        unfinished.touch()
    except OSError as error:
        raise InputError(f"cannot write {out}: {error.strerror}") from error
    try:
        with gzip.open(unfinished, "wb", 4) if out.suffix == ".gz" else unfinished.open("wb") as opened:
            yield cast(IO[bytes], opened)
        unfinished.replace(out)
    finally:
        unfinished.unlink(missing_ok=True)
