"""Numbering queries that one or several columns name."""

from collections.abc import Callable, Sequence

import numpy as np
import polars as pl

from scoring.data.arrays import Integers
from scoring.data.id_lookup import Codes, Ids
from scoring.data.pair_keys import Keys, pair_keys, search
from scoring.data.phrases import id_text, zeros_restored
from scoring.readers.named.columns import Coded


class Queries:
    """The distinct queries of some rows, numbered in the order of their ids, column by column."""

    def __init__(self, names: Sequence[str], columns: Sequence[Coded]) -> None:
        self.names = list(names)
        self.ids = [Ids(column.ids) for column in columns]
        codes = [column.among(ids)[0][column.codes] for column, ids in zip(columns, self.ids, strict=True)]
        # For each column after the first, the distinct pairs of the number so far and that column's id.
        self._levels: list[Keys] = []
        number: Integers = codes[0]
        for ids, code in zip(self.ids[1:], codes[1:], strict=True):
            level, number = np.unique(pair_keys(number, code, len(ids)), return_inverse=True)
            self._levels.append(level)
        self.of_row: Codes = number.astype(np.int32, copy=False)
        self._codes = [np.empty(int(number.max()) + 1, np.int32) for _ in codes]
        for of_query, of_row in zip(self._codes, codes, strict=True):
            of_query[number] = of_row

    def __len__(self) -> int:
        return len(self._codes[0])

    def column(self, name: str) -> Coded:
        """Return one column's id for each query."""
        at = self.names.index(name)
        return Coded(self.ids[at].text, self._codes[at])

    def find(self, columns: Sequence[Coded], note: Callable[[str], None] = lambda text: None) -> Codes:
        """Return the query of each row, or -1. An id that has lost its leading zeros is found, with a note."""
        codes = []
        for name, column, ids in zip(self.names, columns, self.ids, strict=True):
            found, restored = column.among(ids)
            if restored:
                note(zeros_restored(f"ids of {name}"))
            codes.append(found[column.codes])
        number: Integers = codes[0]
        for level, ids, code in zip(self._levels, self.ids[1:], codes[1:], strict=True):
            number = search(level, pair_keys(number, code, len(ids)))
        return number.astype(np.int32, copy=False)

    def frame(self, numbers: slice | Integers) -> pl.DataFrame:
        return pl.DataFrame({name: self.column(name).cells(numbers) for name in self.names})

    def text(self, number: int) -> str:
        """Name a query, as in `session 12, type clicks`."""
        return self.text_of_row([self.column(name) for name in self.names], number)

    def text_of_row(self, columns: Sequence[Coded], row: int) -> str:
        """Name a row by its ids as they are written, whether or not it is one of these queries."""
        return ", ".join(
            f"{name} {id_text(each.at(row))}" for name, each in zip(self.names, columns, strict=True)
        )
