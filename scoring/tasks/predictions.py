"""A valid submission in memory, which `SplitFolder.read_submission` gives, to be scored by the same split."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from scoring.data.arrays import Floats
from scoring.data.chunks import chunks
from scoring.metrics import Scores
from scoring.metrics.ordered_lists import OrderedLists


@dataclass(frozen=True, eq=False)
class Predictions(ABC):
    on: str  # "qualifying" or "probe"
    notes: list[str]

    @cached_property
    def digest(self) -> str:
        """A SHA-256 that is the same for the same predictions, whatever the form and order of the file."""
        digest = hashlib.sha256()
        for piece in self._content():
            digest.update(piece.data)
        return digest.hexdigest()

    @abstractmethod
    def columns(self) -> pl.DataFrame:
        """Return all that is to be stored of them."""

    @abstractmethod
    def _content(self) -> Iterator[NDArray[Any]]: ...


@dataclass(frozen=True, eq=False)
class PairPredictions(Predictions):
    """Scores in the order of the published pairs or, for lists, of users and then items."""

    scores: Scores
    are_lists: bool = False

    def __len__(self) -> int:
        return len(self.scores.score)

    def columns(self) -> pl.DataFrame:
        ids = {"user": self.scores.user, "item": self.scores.item} if self.are_lists else {}
        return pl.DataFrame({"score": self.scores.score, **ids})

    def _content(self) -> Iterator[NDArray[Any]]:
        scores = self.scores
        if not self.are_lists:
            yield from _numbers(scores.score)
            return
        for ids in (scores.user, scores.item):
            yield from (ids[chunk].astype("<u4") for chunk in chunks(len(ids)))
        # Ranks and scores that give the same lists are the same predictions.
        for block in scores.blocks():
            frame = pl.DataFrame({"user": block.user, "score": block.score + 0.0}).set_sorted("user")
            lists = frame.group_by("user", maintain_order=True).agg(pl.col("score").rank("dense"))
            yield lists["score"].explode().to_numpy().astype("<u4")


@dataclass(frozen=True, eq=False)
class ValuePredictions(Predictions):
    """For each query of an imported contest, in their published order, a value for each part."""

    values: Floats

    def columns(self) -> pl.DataFrame:
        return pl.DataFrame({"score": self.values})

    def _content(self) -> Iterator[NDArray[Any]]:
        return _numbers(self.values)


@dataclass(frozen=True, eq=False)
class ListPredictions(Predictions):
    """For each query of an imported contest, in their published order, a list. Tied items are in the order of ids."""

    lists: OrderedLists

    def columns(self) -> pl.DataFrame:
        """Return one row, whose cells are the four arrays."""
        lists = self.lists
        tied = np.zeros(0, bool) if lists.tied is None else lists.tied
        arrays: dict[str, Any] = {
            "lengths": lists.lengths,
            "item": lists.item,
            "ids": lists.ids,
            "tied": tied,
        }
        return pl.DataFrame({name: pl.Series(array).implode() for name, array in arrays.items()})

    @classmethod
    def of_columns(cls, on: str, columns: pl.DataFrame) -> "ListPredictions":
        lengths, item, tied = (columns[name][0].to_numpy() for name in ("lengths", "item", "tied"))
        return cls(on, [], OrderedLists(lengths, item, columns["ids"][0], tied if len(tied) else None))

    def _content(self) -> Iterator[NDArray[Any]]:
        lists = self.lists
        yield lists.lengths.astype("<i4", copy=False)
        yield lists.item.astype("<i4", copy=False)
        yield np.frombuffer(lists.ids.str.join("\0")[0].encode(), np.uint8)
        if lists.tied is not None:
            yield np.packbits(lists.tied)


def _numbers(values: NDArray[Any]) -> Iterator[NDArray[Any]]:
    # Adding zero turns -0.0 into 0.0.
    return (np.add(values[chunk], 0.0, dtype="<f8") for chunk in chunks(len(values)))
