"""A reference model's submission, made from a split's public files alone."""

import gzip
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, cast

import numpy as np
import polars as pl
from numpy.typing import NDArray

from scoring.baselines.lists import top_lists
from scoring.baselines.model import BLOCK_CELLS, Codes, Model, Training, blocks
from scoring.baselines.registry import find_model
from scoring.errors import InputError, require_choice
from scoring.folder import SplitFolder
from scoring.formats.ratings import read_ratings
from scoring.progress import Progress, part, silent
from scoring.settings import ReadSettings

# The starter script is given these too.
DECIMALS = 6
LONG_LIST, SHORT_LIST, MANY_USERS = 100, 20, 50_000


def write_baseline(
    folder: SplitFolder, model: str, out: Path, *, on: str = "qualifying", progress: Progress = silent
) -> None:
    """Fit on training to predict probe, or on training and probe to predict qualifying, and write a CSV."""
    kind = find_model(model)
    require_choice("set to predict", on, ("probe", "qualifying"))
    with _whole_or_not_at_all(Path(out)) as file:
        public = _PublicFiles(folder)
        known = [public.rated("training.csv", part(progress, 0, 0.35))]
        if on == "qualifying":
            known.append(public.rated("probe.csv", silent))
        user, item = public.asked(on)
        data = public.training(known)
        fitted = kind(data, progress=part(progress, 0.4, 0.85))
        answer = _lists if folder.task.name == "topn" else _predictions
        file.write(f"{','.join(folder.task.submission_columns)}\n".encode())
        for users, items, values in answer(fitted, user, item, part(progress, 0.85, 1)):
            columns = {"user": public.users.ids.gather(users), "item": public.items.ids.gather(items)}
            pl.DataFrame(columns | {"value": values}).write_csv(file, include_header=False)


def _predictions(model: Model, user: Codes, item: Codes, progress: Progress) -> Iterator[tuple[Any, ...]]:
    for rows in blocks(len(user), BLOCK_CELLS // 4):
        progress("Predicting", rows.start / len(user))
        yield user[rows], item[rows], model.predict(user[rows], item[rows]).round(DECIMALS)


def _lists(model: Model, users: Codes, catalogue: Codes, progress: Progress) -> Iterator[tuple[Any, ...]]:
    length = LONG_LIST if len(users) <= MANY_USERS else SHORT_LIST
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
        return distinct.cast(pl.Enum(self.ids)).to_physical().to_numpy().astype(np.int32)


class _PublicFiles:
    """Reads public files under one numbering of users and items."""

    def __init__(self, folder: SplitFolder) -> None:
        self._folder = folder
        self.users, self.items = _Numbering(), _Numbering()

    def rated(self, name: str, progress: Progress) -> list[Any]:
        return self._read(name, ["user", "item", "rating"], progress)

    def asked(self, on: str) -> tuple[Codes, Codes]:
        """The pairs to predict; for topn, the users and the catalogue."""
        task = self._folder.task.name
        if task == "topn":
            users, catalogue = self._distinct(f"{on}.csv", "user"), self._distinct("items.csv", "item")
            return self.users.codes(users), self.items.codes(catalogue)
        name = "probe_candidates.csv" if (task, on) == ("sampled", "probe") else f"{on}.csv"
        user, item, _ = self._read(name, ["user", "item"], silent)
        return user, item

    def training(self, known: list[list[Any]]) -> Training:
        """Join the parts, emptying them as it goes: two copies of 100 million rows would be too many."""
        probe_rows = sum(len(rows[0]) for rows in known[1:])
        user, item, rating = (np.concatenate([rows.pop(0) for rows in known]) for _ in range(3))
        sizes = len(self.users.ids), len(self.items.ids)
        ranking = self._folder.task.name != "rating"
        return Training(user, item, rating, *sizes, self._folder.manifest.scale, ranking, probe_rows)

    def _read(self, name: str, wanted: list[str], progress: Progress) -> list[Any]:
        path = self._folder.path(f"public/{name}")
        with path.open("rb") as file:
            skipped = file.readline().count(b",") + 1 - len(wanted)
        settings = ReadSettings(columns=",".join(wanted + ["_"] * skipped), decimal=".", encoding="utf-8")
        rows, _ = read_ratings(path, settings, progress=progress)
        user, item = self.users.codes(rows.user_ids)[rows.user], self.items.codes(rows.item_ids)[rows.item]
        return [user, item, rows.rating]

    def _distinct(self, name: str, column: str) -> pl.Series:
        path = self._folder.path(f"public/{name}")
        try:
            return pl.read_csv(path, columns=[column], infer_schema=False)[column].unique(maintain_order=True)
        except pl.exceptions.PolarsError as error:
            raise InputError(
                f"{name} is damaged: it has no readable {column} column. Fetch it again"
            ) from error


@contextmanager
def _whole_or_not_at_all(out: Path) -> Iterator[IO[bytes]]:
    """Open `out` before the long work, so that a bad path fails at once, and never leave half a file."""
    if out.exists() and not out.is_file():  # such as /dev/stdout
        with out.open("wb") as file:
            yield file
        return
    partial = out.with_name(f".{out.name}.{os.getpid()}.part")
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        partial.touch()
    except OSError as error:
        raise InputError(f"cannot write {out}: {error.strerror}") from error
    try:
        with gzip.open(partial, "wb", 4) if out.suffix == ".gz" else partial.open("wb") as opened:
            yield cast(IO[bytes], opened)
        partial.replace(out)
    finally:
        partial.unlink(missing_ok=True)
