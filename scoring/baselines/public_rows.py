"""A split's public rows, numbered for a model to learn from."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from scoring.baselines.model import Training
from scoring.data.id_lookup import Ids, positions
from scoring.data.progress import Progress, silent
from scoring.folder.split_folder import SplitFolder


class Numbering:
    """Gives each id a number when it is first met."""

    def __init__(self) -> None:
        self.ids = pl.Series(dtype=pl.String)

    def codes(self, distinct: pl.Series) -> NDArray[np.int32]:
        self.ids = pl.concat([self.ids, distinct]).unique(maintain_order=True)
        return positions(distinct, self.ids)

    def of(self, column: pl.Series) -> NDArray[np.int32]:
        distinct = Ids(column)
        return self.codes(distinct.text)[distinct.find(column)]


class KnownRows:
    """The rows of training, and perhaps of probe. Number all that is asked before taking the `training`."""

    def __init__(self, folder: SplitFolder, names: Sequence[str], progress: Progress) -> None:
        self._folder, self.users, self.items = folder, Numbering(), Numbering()
        self._parts = [self._read(name, progress if name == "training" else silent) for name in names]

    def training(self) -> Training:
        """Join the parts, emptying them as it goes: two copies of 100 million rows would be too many."""
        probe_rows = sum(len(rows[0]) for rows in self._parts[1:])
        user, item, rating = (np.concatenate([rows.pop(0) for rows in self._parts]) for _ in range(3))
        scale = self._folder.manifest.scale or (float(rating.min()), float(rating.max()))
        sizes = len(self.users.ids), len(self.items.ids)
        return Training(user, item, rating, *sizes, scale, not self._folder.task.predicts_values, probe_rows)

    def _read(self, name: str, progress: Progress) -> list[Any]:
        rows = self._folder.public.fresh_ratings(name)
        progress(f"Reading {name}", 0)
        user = self.users.codes(rows.user_ids)[rows.user]
        progress(f"Reading {name}", 1 / 3)
        item = self.items.codes(rows.item_ids)[rows.item]
        progress(f"Reading {name}", 2 / 3)
        return [user, item, rows.rating]
