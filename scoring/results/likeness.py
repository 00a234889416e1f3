"""Small sketches of predictions, by which near copies can be found without comparing every two entries.

A sketch is made from the predictions alone: some of their values, or the top of some lists.
"""

import hashlib
from base64 import b64decode, b64encode
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from scoring.data.arrays import Integers, places
from scoring.data.chunks import gather
from scoring.metrics import Scores
from scoring.tasks.predictions import ListPredictions, PairPredictions, Predictions, ValuePredictions

_CELLS, _PLACES = 512, 4
_FEWEST_VALUES, _FEWEST_LISTS = 100, 50  # with fewer, chance alone makes entries alike
_BANDS, _BAND_STEP, _LEVELS = 24, 16, 4
_CHANCE_SHIFTS = (37, 71, 101)  # any that pair a row with an unrelated one will do


@dataclass(frozen=True, eq=False)
class Sketch:
    """Some values as floats, or else the first items of some lists as integers."""

    cells: NDArray[Any]

    def likeness(self, other: "Sketch") -> float | None:
        """Return the share of cells that agree, if these are near copies.

        Either most cells are the same, or nearly all differ by one small blur. Two runs of one model on sparse
        data can be as close as that in the typical row, but are far apart in a tenth of them.
        """
        if (same := self.sameness(other)) or self.cells.dtype.kind != "f":
            return same
        typical = float(np.median(np.abs(self.cells - other.cells)))
        # Three standard deviations of normal noise are 4.5 times its median.
        return self._agreement(other, 4.5 * typical, at_least=0.96) if typical < 0.08 * self._spread else None

    def sameness(self, other: "Sketch") -> float | None:
        """Return the share of cells that are the same, if most are."""
        if self.cells.dtype.kind != "f":
            return self._agreement(other, 0, at_least=0.75)
        return self._agreement(other, 0.001 * self._spread, at_least=0.8)

    @cached_property
    def _spread(self) -> float:
        return float(self.cells.std(dtype=np.float64))

    def _agreement(self, other: "Sketch", tolerance: float, *, at_least: float) -> float | None:
        """Return the share of cells that agree, if it is that far from what chance gives towards all."""
        own = self.cells.astype(np.float64)
        agree, *by_chance = (
            float(np.mean(np.abs(own - np.roll(other.cells, _PLACES * shift)) <= tolerance))
            for shift in (0, *_CHANCE_SHIFTS)
        )
        chance = np.mean(by_chance)
        return agree if chance < 0.9 and agree - chance >= at_least * (1 - chance) else None

    def bands(self) -> list[int]:
        """Return keys of which a near copy almost surely shares one, and another entry seldom does."""
        stretches = [(self.cells, 8)] * _BANDS
        if self.cells.dtype.kind == "f":
            # Quarters of the order last through noise, and the values themselves through any change to others.
            levels = (pl.Series(self.cells).rank().to_numpy() - 1) * _LEVELS // _CELLS
            stretches = [*stretches[: _BANDS // 4], *[(levels.astype("<i4"), 32)] * _BANDS]
        return [
            _number(bytes([band]) + cells[band * _BAND_STEP :][:length].tobytes())
            for band, (cells, length) in enumerate(stretches)
        ]

    def to_text(self) -> str:
        return f"{self.cells.dtype.str} {b64encode(self.cells.tobytes()).decode()}"

    @classmethod
    def from_text(cls, text: str) -> "Sketch":
        kind, cells = text.split()
        return cls(np.frombuffer(b64decode(cells), kind))


def sketch(predictions: Predictions, key: str) -> Sketch | None:
    """Sketch predictions, if there are enough. A secret key chooses the rows, so nobody can alter just those."""
    draws = np.frombuffer(hashlib.shake_256(key.encode()).digest(4 * _CELLS), "<u4").astype(np.int64)
    match predictions:
        case ValuePredictions(values=values) | PairPredictions(are_lists=False, scores=Scores(score=values)):
            if len(values) < _FEWEST_VALUES:
                return None
            return Sketch(values[draws % len(values)].clip(-1e18, 1e18).astype("<f4"))
        case ListPredictions():
            tops = _tops_of_lists(predictions, draws[: _CELLS // _PLACES])
        case PairPredictions():
            tops = _tops_of_scores(predictions, draws[: _CELLS // _PLACES])
    return None if tops is None else Sketch(tops.ravel().astype("<i4"))


def _tops_of_lists(predictions: ListPredictions, draws: Integers) -> Integers | None:
    lists = predictions.lists
    if len(lists.lengths) < _FEWEST_LISTS:
        return None
    queries, tops = draws % len(lists.lengths), np.zeros((len(draws), _PLACES), np.int64)
    row, place = np.nonzero(np.arange(_PLACES) < lists.lengths[queries, None])
    ids = lists.ids.gather(lists.item[lists.starts[queries[row]] + place])
    tops[row, place] = [_number(text.encode()) for text in ids]
    return tops


def _tops_of_scores(predictions: PairPredictions, draws: Integers) -> Integers | None:
    scores = predictions.scores
    if (count := int(scores.user.max(initial=0)) + 1) < _FEWEST_LISTS:
        return None
    users, row_of_draw = np.unique(draws % count, return_inverse=True)
    rows = np.flatnonzero(gather(np.isin(np.arange(count), users), scores.user))
    rows = rows[np.lexsort((scores.item[rows], -scores.score[rows], scores.user[rows]))]
    place, tops = places(scores.user[rows]), np.zeros((len(users), _PLACES), np.int64)
    rows, place = rows[place < _PLACES], place[place < _PLACES]
    tops[np.searchsorted(users, scores.user[rows]), place] = scores.item[rows] + 1
    return tops[row_of_draw]


def _number(data: bytes) -> int:
    return int.from_bytes(hashlib.blake2b(data, digest_size=8).digest(), "little", signed=True)
