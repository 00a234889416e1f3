"""Finding text among the same distinct ids again and again. A join would hash all of those each time."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from scoring.data.chunks import chunks, in_parallel

_SLOTS_AN_ID = 4


class TextIndex:
    """A hash table in levels. An id whose slot another has taken goes to the next level, which is smaller."""

    def __init__(self, ids: pl.Series) -> None:
        self._ids = ids.rechunk()
        self._levels: list[NDArray[np.int32]] = []
        left = np.arange(len(ids), dtype=np.int32)
        while len(left):
            level = np.full(1 << (_SLOTS_AN_ID * len(left)).bit_length(), -1, np.int32)
            slots = _slots(self._ids.gather(left), len(self._levels), level)
            level[slots] = left
            left = left[level[slots] != left]
            self._levels.append(level)

    def find(self, column: pl.Series) -> NDArray[np.int32]:
        """Return where each cell stands among the ids, or -1."""
        found = np.full(len(column), -1, np.int32)

        def fill(rows: slice) -> None:
            cells, left = column[rows].cast(pl.String), np.arange(rows.start, rows.stop)
            for seed, level in enumerate(self._levels):
                there = level.take(_slots(cells, seed, level))
                same = self._ids.gather(there.clip(0)).eq_missing(cells).to_numpy() & (there >= 0)
                found[left[same]] = there[same]
                if not (further := ~same & (there >= 0)).any():
                    break
                cells, left = cells.filter(further), left[further]

        in_parallel(fill, chunks(len(column)))
        return found


def _slots(cells: pl.Series, seed: int, level: NDArray[np.int32]) -> NDArray[np.int64]:
    return cells.hash(seed).to_numpy().view(np.int64) & (len(level) - 1)
