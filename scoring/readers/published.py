"""Reading the CSV files of a split folder. Holdout wrote them, so nothing about them needs guessing."""

import csv
import json
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import IO, Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from scoring.data.errors import InputError, StoredFileError
from scoring.data.id_lookup import Ids
from scoring.data.numbers import narrowed
from scoring.data.ratings import Ratings

_BLOCK_BYTES = 4 << 20
_IDS = ("user", "item")


class DamagedSplitError(StoredFileError):
    """A file of the split cannot be used. The submission that was being read is not to blame."""


class PublishedFile:
    """One file, found and opened only when it is read.

    `roles` names the columns of the user, the item and the rating, where those are the organiser's own. A role
    that it lacks is 1 in every row.
    """

    def __init__(
        self,
        name: str,
        locate: Callable[[str], Path],
        *,
        mapped_ids: bool,
        roles: Mapping[str, str] | None = None,
    ) -> None:
        self.name, self._roles = name, roles
        self._path = lambda: locate(name)
        self._id_type = pl.Int32() if mapped_ids else pl.String()

    def columns(self, *names: str) -> list[pl.Series]:
        """Read whole columns. Ids are integers if all are plain integers, else text; other columns are numbers."""
        frame = pl.concat(self.blocks(*names))
        return [narrowed(column) if column.dtype == pl.String else column for column in frame]

    def size(self) -> int:
        try:
            return self._path().stat().st_size
        except OSError as error:
            raise self._unreadable(error) from None

    def text(self) -> pl.DataFrame:
        """Read the whole of a small file as text."""
        with self._opened() as file:
            return pl.read_csv(file.read(), infer_schema=False)

    def header(self) -> list[str]:
        with self._opened() as file:
            return _read_header(file)

    def blocks(self, *names: str) -> Iterator[pl.DataFrame]:
        """Yield some of the user, the item and the rating, a few megabytes of the file at a time."""
        types = {name: self._id_type if name in _IDS else pl.Float64() for name in names}
        own = {name: name for name in names} if self._roles is None else self._roles
        wanted = {
            name: pl.col(own[name]) if name in own else pl.repeat(1, pl.len()).cast(types[name])
            for name in names
        }
        return self.frames({own[name]: types[name] for name in names if name in own}, wanted)

    def frames(
        self,
        types: Mapping[str, pl.DataType],
        select: Mapping[str, pl.Expr] | None = None,
        *,
        optional: Sequence[str] = (),
    ) -> Iterator[pl.DataFrame]:
        """Yield the columns that `types` names, or `select` of them. Only an `optional` one may have gaps."""
        empty = True
        with self._opened() as file:
            header = _read_header(file)
            if not set(types) <= set(header):
                raise self.damaged()
            schema = {name: types.get(name, pl.String()) for name in header}
            while data := file.read(_BLOCK_BYTES) + file.readline():
                # A kept id may hold a line break, inside quotes.
                while b'"' in data and data.count(b'"') % 2 and (line := file.readline()):
                    data += line
                rows = pl.scan_csv(data, has_header=False, schema=schema)
                frame = (
                    rows.select(**select)
                    if select
                    else rows.select(pl.nth(header.index(name)) for name in types)
                ).collect()
                if any(column.null_count() for column in frame if column.name not in optional):
                    raise self.damaged()
                empty = False
                yield frame
        if empty:
            raise self.damaged()

    @contextmanager
    def _opened(self) -> Iterator[IO[bytes]]:
        try:
            with self._path().open("rb") as file:
                yield file
        except OSError as error:
            raise self._unreadable(error) from None
        except (pl.exceptions.PolarsError, UnicodeDecodeError, csv.Error):
            # Polars would quote the cell, and this file may be secret.
            raise self.damaged() from None

    def damaged(self) -> InputError:
        return DamagedSplitError(f"{self.name} is damaged, or belongs to another split. Fetch it again")

    def _unreadable(self, error: OSError) -> InputError:
        return DamagedSplitError(f"cannot read the split's {self.name}: {error.strerror}")


def _read_header(file: IO[bytes]) -> list[str]:
    return next(csv.reader([file.readline(1 << 20).decode("utf-8-sig")]), [])


class PublishedRatings(Ratings):
    """Ratings whose columns are each streamed from the file on first use, into the narrowest type.

    Most metrics need only the items' counts, which for 100 million rows then cost 200 MB.
    """

    def __init__(self, file: PublishedFile, rows: int) -> None:
        if rows > file.size():
            raise file.damaged()
        vars(self).update(_file=file, _rows=rows, time=None)

    _file: PublishedFile
    _rows: int

    def __len__(self) -> int:
        return self._rows

    user = property(lambda self: self._users[1])
    item = property(lambda self: self._items[1])
    user_ids = property(lambda self: self._users[0].text)
    item_ids = property(lambda self: self._items[0].text)

    @cached_property
    def rating(self) -> NDArray[np.floating[Any]]:
        ratings: NDArray[np.floating[Any]] = np.empty(self._rows, np.float32)
        for rows, column in self._stream("rating"):
            values = column.to_numpy()
            if ratings.dtype == np.float32 and (column.cast(pl.Float32).to_numpy() != values).any():
                ratings = _widened(ratings, np.float64, rows.start)
            ratings[rows] = values
        return ratings

    @cached_property
    def _users(self) -> tuple[Ids, NDArray[Any]]:
        return self._numbered("user")

    @cached_property
    def _items(self) -> tuple[Ids, NDArray[Any]]:
        return self._numbered("item")

    def _numbered(self, name: str) -> tuple[Ids, NDArray[Any]]:
        """Number each block by its own ids, and again once all the ids are known."""
        codes: NDArray[Any] = np.empty(self._rows, np.int16)
        blocks = []
        for rows, column in self._stream(name):
            own = Ids(column)
            if len(own) > np.iinfo(codes.dtype).max:
                codes = _widened(codes, np.int32, rows.start)
            codes[rows] = own.find(column)
            blocks.append((rows, own.text))
        ids = Ids(pl.concat([text for _, text in blocks]))
        final = codes if len(ids) <= np.iinfo(codes.dtype).max else np.empty(self._rows, np.int32)
        for rows, text in blocks:
            final[rows] = ids.find(text)[codes[rows]]
        return ids, final

    def _stream(self, name: str) -> Iterator[tuple[slice, pl.Series]]:
        start = 0
        for block in self._file.blocks(name):
            if start + len(block) > self._rows:
                raise self._file.damaged()
            yield slice(start, start + len(block)), block[name]
            start += len(block)
        if start < self._rows:
            raise self._file.damaged()


def _widened(values: NDArray[Any], dtype: type, filled: int) -> NDArray[Any]:
    wider: NDArray[Any] = np.empty(len(values), dtype)
    wider[:filled] = values[:filled]
    return wider


@dataclass(kw_only=True)
class PublicFiles:
    """All that validating a submission may know of a split. `locate` finds a name under public/."""

    locate: Callable[[str], Path]
    names: Collection[str]
    counts: Mapping[str, int]
    scale: tuple[float, float] | None
    clip: bool
    mapped_ids: bool
    training_roles: Mapping[str, str] | None = None
    _ratings: dict[str, PublishedRatings] = field(default_factory=dict)

    def file(self, name: str) -> PublishedFile:
        return PublishedFile(name, self.locate, mapped_ids=self.mapped_ids)

    def ratings(self, name: str) -> PublishedRatings:
        """Return "training" or "probe", whose columns are kept once they are read."""
        if name not in self._ratings:
            self._ratings[name] = self.fresh_ratings(name)
        return self._ratings[name]

    def fresh_ratings(self, name: str) -> PublishedRatings:
        """Return "training" or "probe", for a caller that does not want its columns kept."""
        return PublishedRatings(self.ratings_file(name), self.counts[name])

    def ratings_file(self, name: str) -> PublishedFile:
        return PublishedFile(
            f"{name}.csv", self.locate, mapped_ids=self.mapped_ids, roles=self.training_roles
        )

    def optional_table(self, name: str) -> pl.DataFrame | None:
        """Read a small file as text, if the split has it."""
        return self.file(name).text() if name in self.names else None

    @cached_property
    def training_mean(self) -> float | None:
        """The mean training rating, if report.json is at hand."""
        if "report.json" not in self.names:
            return None
        try:
            return float(json.loads(self.locate("report.json").read_bytes())["drift"]["training_mean_rating"])
        except Exception:  # It serves only a note, and a locator may raise anything for a file that it lacks.
            return None
