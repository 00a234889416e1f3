"""Sorting the rows of a large table onto shelves in a temporary file, to be read back a shelf at a time."""

import io
import tempfile
from collections import defaultdict
from dataclasses import replace
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from scoring.data.numbers import narrowed
from scoring.tables.cells import Table

_CELL_BYTES = 16  # of text, however short


def size_in_memory(table: Table) -> int:
    """Estimate the bytes that a table's cells take."""
    cells = [*table.columns, *table.lists.values()]
    return sum(_CELL_BYTES * len(column) + int(column.estimated_size()) for column in cells)


class Shelves:
    """Keeps each row's cells and line, and the order of the rows within a shelf."""

    def __init__(self, like: Table) -> None:
        self._like = like.rows_from(0, 0)
        self._spans: dict[int, list[tuple[int, int]]] = defaultdict(list)
        self.rows: dict[int, int] = defaultdict(int)
        self.sizes: dict[int, int] = defaultdict(int)

    def __enter__(self) -> Self:
        self._file = tempfile.TemporaryFile()
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def put(self, table: Table, shelf: NDArray[np.int32]) -> None:
        """Put each row on its own shelf."""
        cells = {f"cell {at}": _narrowed(column) for at, column in enumerate(table.columns)}
        lists = {f"list {at}": column for at, column in table.lists.items()}
        frame = pl.DataFrame({"shelf": shelf, "line": table.line_array(), **cells, **lists})
        for (number,), rows in frame.partition_by("shelf", as_dict=True, include_key=False).items():
            start = self._file.seek(0, io.SEEK_END)
            size = self._file.write(rows.write_ipc_stream(None, compression="lz4").getbuffer())
            self._spans[number].append((start, size))
            self.rows[number] += len(rows)
            self.sizes[number] += _CELL_BYTES * rows.height * rows.width + int(rows.estimated_size())

    def take(self, shelf: int) -> Table:
        """Return the rows of a shelf that has any. Cells that are all plain integers may come back as such."""
        parts = []
        for start, size in self._spans[shelf]:
            self._file.seek(start)
            parts.append(pl.read_ipc_stream(self._file.read(size)))
        frame = pl.concat(parts, how="diagonal_relaxed", rechunk=True)
        return replace(
            self._like,
            columns=[frame[f"cell {at}"] for at in range(self._like.width)],
            lines=frame["line"].to_numpy(),
            lists={int(name[5:]): frame[name] for name in frame.columns if name.startswith("list ")},
        )


def _narrowed(cells: pl.Series) -> pl.Series:
    return narrowed(cells) if cells.dtype == pl.String else cells
