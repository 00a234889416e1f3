"""What every reference model is given, and what it must do."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from scoring.data.chunks import chunks
from scoring.data.errors import InputError
from scoring.data.progress import Progress, silent
from scoring.data.ratings import Ratings

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Codes = NDArray[np.integer[Any]]
Values = NDArray[np.floating[Any]]
Settings = Mapping[str, Any]

_MOST_FACTORS = 500
BLOCK_CELLS = 1 << 22  # the size of a temporary table of scores


@dataclass(frozen=True)
class Training:
    """Rows to learn from. Any user or item below `n_users` or `n_items` may be asked for, rows or none."""

    user: Codes
    item: Codes
    rating: Values
    n_users: int
    n_items: int
    scale: tuple[float, float]
    ranking: bool = False  # only the order of the scores matters
    probe_rows: int = 0  # so many of the last rows are probe, on which a model may choose its settings

    @classmethod
    def of(cls, ratings: Ratings, *, scale: tuple[float, float], ranking: bool) -> "Training":
        """Take the columns of some ratings. Where they have no values, every row has rating 1."""
        values = np.ones(len(ratings), dtype=np.float32) if ratings.rating is None else ratings.rating
        sizes = len(ratings.user_ids), len(ratings.item_ids)
        return cls(ratings.user, ratings.item, values, *sizes, scale, ranking)

    def __len__(self) -> int:
        return len(self.user)

    def take(self, rows: NDArray[np.bool_]) -> "Training":
        return replace(
            self, user=self.user[rows], item=self.item[rows], rating=self.rating[rows], probe_rows=0
        )

    def matrix(self, values: NDArray[Any]) -> "csr_array":
        """Return the user-by-item table that holds one value for each row."""
        from scipy.sparse import csr_array

        return csr_array((values, (self.user, self.item)), shape=(self.n_users, self.n_items))

    def onto_scale(self, share: Values) -> Values:
        """Spread values between 0 and 1 over the rating scale."""
        low, high = self.scale
        return low + (high - low) * share


class Model(ABC):
    """A model is fitted when it is made. Each runs on every task, and is offered for those that it suits."""

    summary: ClassVar[str]
    suits_values: ClassVar[bool] = True
    suits_rankings: ClassVar[bool] = True
    is_personal: ClassVar[bool] = True  # it is of no use without users and items
    # Each setting is a number above 0, and a whole one if its default is. None has the model choose.
    defaults: ClassVar[Settings] = {}

    def __init__(
        self, data: Training, *, seed: int = 0, progress: Progress = silent, settings: Settings | None = None
    ) -> None:
        self.data = data
        self.seed = seed
        self.settings = self.completed(settings or {})
        self._fit(progress)

    @classmethod
    def completed(cls, settings: Settings) -> Settings:
        """Fill in the defaults, or refuse a setting that this model lacks or cannot use."""
        for name, value in settings.items():
            if name not in cls.defaults:
                known = f"Choose from: {', '.join(cls.defaults)}" if cls.defaults else "It has none"
                raise InputError(f"this model has no setting {name!r}. {known}")
            whole, most = isinstance(cls.defaults[name], int), _MOST_FACTORS if name == "factors" else 10**6
            is_number = isinstance(value, Integral if whole else Real) and not isinstance(value, bool)
            if not (is_number and 0 < value <= most) and value is not cls.defaults[name]:
                kind = "a whole number" if whole else "a number"
                raise InputError(f"{name} must be {kind} above 0 and up to {most:,}, not {value!r}")
        return {**cls.defaults, **settings}

    def predict(self, user: Codes, item: Codes) -> Values:
        """Return a value for each pair, which lies on the scale unless the task is a ranking."""
        scores = np.empty(len(user))
        for rows in chunks(len(user), BLOCK_CELLS):
            scores[rows] = self._pairs(user[rows], item[rows])
        return scores if self.data.ranking else np.clip(scores, *self.data.scale)

    def table(self, users: Codes) -> Values:
        """Return every item's score for each of a few users."""
        n_items = self.data.n_items
        pairs = self._pairs(np.repeat(users, n_items), np.tile(np.arange(n_items), len(users)))
        return pairs.reshape(len(users), n_items)

    def item_scores(self) -> Values | None:
        """Return scores that put the items in the order that every user gets, if the model has such an order."""
        return None

    def starts(self, users: Codes, items: int) -> Codes | None:
        """Return where each user's list starts in the order of `item_scores`, going round, if not at its top."""
        return None

    @abstractmethod
    def _fit(self, progress: Progress) -> None: ...

    @abstractmethod
    def _pairs(self, user: Codes, item: Codes) -> Values: ...
