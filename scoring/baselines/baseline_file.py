"""A reference model's submission, made from a split's public files alone."""

import gzip
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any, cast

import numpy as np
import polars as pl
from numpy.typing import NDArray

from scoring.baselines.model import BLOCK_CELLS, Codes, Model, Training
from scoring.baselines.registry import find_model
from scoring.baselines.top_lists import top_lists
from scoring.data.chunks import chunks
from scoring.data.errors import InputError, require_choice
from scoring.data.id_lookup import Ids, positions
from scoring.data.progress import Progress, part, silent
from scoring.folder.split_folder import SplitFolder
from scoring.readers.published import PublishedRatings

# The starter script is given these too.
DECIMALS = 6
LONG_LIST, SHORT_LIST, MANY_USERS = 100, 20, 50_000
_OTHER_FORMATS = re.compile(r"\.(xlsx?|jsonl?|tsv|feather|npy|pkl|zip|tar|tgz|bz2|xz|zst|parquet\.gz)$")


def write_baseline(
    folder: SplitFolder, model: str, out: Path, *, on: str = "qualifying", progress: Progress = silent
) -> None:
    """Fit on training to predict probe, or on training and probe to predict qualifying, and write the answer.

    It is CSV, unless the name ends in `.parquet`.
    """
    out = Path(out)
    if _OTHER_FORMATS.search(out.name.lower()):
        raise InputError(f"cannot write {out.name} in that format. End the name in .csv, .csv.gz or .parquet")
    kind = find_model(model)
    require_choice("set to predict", on, ("probe", "qualifying"))
    with _whole_or_not_at_all(out) as file:
        users, items = _Numbering(), _Numbering()
        known = [_numbered(folder, "training", users, items, part(progress, 0, 0.35))]
        if on == "qualifying":
            known.append(_numbered(folder, "probe", users, items, silent))
        asked_users, asked_items = folder.task.asked(folder.public, on)
        user, item = users.of(asked_users), items.of(asked_items)
        fitted = kind(_training(folder, known, users, items), progress=part(progress, 0.4, 0.85))
        answer = partial(_lists, folder.task.longest_list) if folder.task.free_lists else _predictions
        frames = (
            pl.DataFrame(
                [users.ids.gather(user), items.ids.gather(item), pl.Series(values)],
                schema=list(folder.task.submission_columns),
            )
            for user, item, values in answer(fitted, user, item, part(progress, 0.85, 1))
        )
        if out.suffix.lower() == ".parquet":
            id_type = pl.Int32 if folder.public.mapped_ids else pl.String
            pl.concat(frame.cast({"user": id_type, "item": id_type}) for frame in frames).write_parquet(file)
            return
        file.write(f"{','.join(folder.task.submission_columns)}\n".encode())
        for frame in frames:
            # Written from here, so that a full disk or a closed pipe raises Python's usual error.
            file.write(frame.write_csv(include_header=False).encode())


def _predictions(model: Model, user: Codes, item: Codes, progress: Progress) -> Iterator[tuple[Any, ...]]:
    for rows in chunks(len(user), BLOCK_CELLS // 4):
        progress("Predicting", rows.start / len(user))
        yield user[rows], item[rows], model.predict(user[rows], item[rows]).round(DECIMALS)


def _lists(
    longest: int, model: Model, users: Codes, catalogue: Codes, progress: Progress
) -> Iterator[tuple[Any, ...]]:
    usual = LONG_LIST if len(users) <= MANY_USERS else SHORT_LIST
    length = min(usual, longest)
    done = 0
    for block in top_lists(model, users, catalogue, length):
        progress("Ranking", done / (len(users) * length))
        done += len(block[0])
        yield block


class _Numbering:
    """Gives each id a number when it is first met."""

    def __init__(self) -> None:
        self.ids = pl.Series(dtype=pl.String)

    def codes(self, distinct: pl.Series) -> NDArray[np.int32]:
        self.ids = pl.concat([self.ids, distinct]).unique(maintain_order=True)
        return positions(distinct, self.ids)

    def of(self, column: pl.Series) -> NDArray[np.int32]:
        distinct = Ids(column)
        return self.codes(distinct.text)[distinct.find(column)]


def _numbered(
    folder: SplitFolder, name: str, users: _Numbering, items: _Numbering, progress: Progress
) -> list[Any]:
    """Read the users, items and ratings of training or probe, past the folder's cache, which would keep them."""
    rows = PublishedRatings(folder.public.file(f"{name}.csv"), folder.manifest.counts[name])
    progress(f"Reading {name}", 0)
    user = users.codes(rows.user_ids)[rows.user]
    progress(f"Reading {name}", 1 / 3)
    item = items.codes(rows.item_ids)[rows.item]
    progress(f"Reading {name}", 2 / 3)
    return [user, item, rows.rating]


def _training(folder: SplitFolder, known: list[list[Any]], users: _Numbering, items: _Numbering) -> Training:
    """Join the parts, emptying them as it goes: two copies of 100 million rows would be too many."""
    probe_rows = sum(len(rows[0]) for rows in known[1:])
    user, item, rating = (np.concatenate([rows.pop(0) for rows in known]) for _ in range(3))
    ranking = not folder.task.predicts_values
    return Training(
        user, item, rating, len(users.ids), len(items.ids), folder.manifest.scale, ranking, probe_rows
    )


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
