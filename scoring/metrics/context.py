"""What metrics know besides the answers: public data, read only when a metric first asks for it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from scoring.data.arrays import Flags, Floats, Integers, divide, pack, run_starts
from scoring.data.chunks import tally
from scoring.data.id_lookup import positions
from scoring.data.messages import Message, Setting
from scoring.data.ratings import Ratings
from scoring.metrics.similarity import Cosines
from scoring.metrics.unavailable import UnavailableError


def _nothing() -> None:
    return None


@dataclass(frozen=True, eq=False, kw_only=True)
class Context:
    """The public side of an evaluation. Keep one for many submissions: each loader is called at most once.

    `user_ids` and `item_ids` give the id of each number used in `Truth` and `Scores`. What the loaders
    return is matched to them by id, so it may be numbered in its own way. A loader may return None.
    """

    scale: tuple[float, float] | None
    user_ids: pl.Series
    item_ids: pl.Series
    training: Callable[[], Ratings | None] = _nothing
    # Probe, when quiz or test is scored: free lists may not hold these either.
    also_public: Callable[[], Ratings | None] = _nothing
    # Columns `item` and `genres`, the genres joined by "|".
    items: Callable[[], pl.DataFrame | None] = _nothing
    # Two columns: the id as text, then the weight. An id that is not listed has weight 1.
    user_weights: Callable[[], pl.DataFrame | None] = _nothing
    item_weights: Callable[[], pl.DataFrame | None] = _nothing
    # Whether a split has fixed the data and the settings, so that advice to change them is no use.
    is_fixed: bool = False

    @property
    def rating_scale(self) -> tuple[float, float]:
        """The scale, for a metric that cannot do without one."""
        if self.scale is None:
            raise UnavailableError("needs a rating scale", Message("Give one with ", Setting("scale")))
        return self.scale

    @cached_property
    def history(self) -> "History":
        """The training set."""
        training = self.training()
        if training is None or not len(training):
            raise UnavailableError(
                "needs the training ratings", Message("Give them with ", Setting("training"))
            )
        return History(training, self)

    @cached_property
    def weight_of_user(self) -> Floats:
        return _weights(self.user_ids, self.user_weights())

    @cached_property
    def weight_of_item(self) -> Floats:
        return _weights(self.item_ids, self.item_weights())

    @cached_property
    def id_order(self) -> Integers:
        """Each item's place when ids are sorted: as numbers if all are plain integers, else as text."""
        ids = self.item_ids.cast(pl.String)
        keys = [pl.col("id")]
        if ids.str.contains(r"^(0|[1-9][0-9]*)$").all():
            keys.insert(0, pl.col("id").str.len_bytes())
        return np.argsort(ids.to_frame("id").select(pl.arg_sort_by(keys)).to_series().to_numpy())

    @cached_property
    def cosines_by_genres(self) -> Cosines:
        items = self.items()
        if items is None or "genres" not in items.columns:
            remedy = Message("Give them with ", Setting("items"), ", or use ", Setting("diversity", "users"))
            raise UnavailableError("needs the items' genres", remedy)
        pairs = (
            items.select("item", pl.col("genres").str.split("|"))
            .explode("genres")
            .filter(~pl.col("genres").is_in(["", "(no genres listed)"]))
            .unique()
        )
        item = positions(pairs["item"], self.item_ids)
        genre = pairs["genres"].rank("dense").to_numpy().astype(np.int64) - 1
        return Cosines(item[item >= 0], genre[item >= 0], len(self.item_ids))


class History:
    """Statistics of the training set, by the context's numbering of users and items."""

    def __init__(self, training: Ratings, context: Context) -> None:
        self._training = training
        self._context = context
        self._counts = tally(training.item, len(training.item_ids))
        # Ids are numbered in id order, so a stable sort breaks ties by id.
        self._places = np.argsort(np.argsort(-self._counts, kind="stable"))
        # The number that the training set gives to each item, or -1.
        self.in_training = positions(context.item_ids, training.item_ids)
        self.catalogue_size = int(np.count_nonzero(self._counts))
        self.largest_count = int(self._counts.max())
        self.rows = len(training)
        self.count: Floats = np.where(self.in_training >= 0, self._counts[self.in_training], 0.0)
        self.in_catalogue: Flags = self.count > 0
        # 0 for the most rated item. Cold items all come after the catalogue.
        self.popularity_place: Integers = np.where(
            self.in_catalogue, self._places[self.in_training], self.catalogue_size
        )

    @cached_property
    def users(self) -> int:
        """How many users have a training row."""
        return int(np.count_nonzero(self._user_counts))

    @cached_property
    def user_mean(self) -> Floats:
        """Each user's mean training rating; the mean of all ratings for a user who has none."""
        training = self._training
        if training.rating is None:
            return np.ones(len(self._context.user_ids))
        totals = tally(training.user, len(training.user_ids), weights=training.rating)
        user = positions(self._context.user_ids, training.user_ids)
        known = (user >= 0) & (self._user_counts[user] > 0)
        return np.where(known, divide(totals, self._user_counts)[user], totals.sum() / len(training))

    @cached_property
    def public_pairs(self) -> Integers:
        """Sorted distinct keys that pack a user with the popularity place of an item public for them."""
        keys = []
        for ratings in (self._training, self._context.also_public()):
            if ratings is not None:
                item = positions(ratings.item_ids, self._training.item_ids)
                place = np.where(item >= 0, self._places[item], self.catalogue_size).astype(np.int32)
                place = place[ratings.item]
                user = positions(ratings.user_ids, self._context.user_ids)[ratings.user]
                kept = (user >= 0) & (place < self.catalogue_size)
                keys.append(pack(user[kept], place[kept]))
        pairs = np.concatenate(keys)
        pairs.sort()
        return pairs[run_starts(pairs)]

    @cached_property
    def cosines(self) -> Cosines:
        """Between items by their users, with items numbered as by `in_training`."""
        return Cosines(self._training.item, self._training.user, len(self._training.item_ids))

    @cached_property
    def _user_counts(self) -> Integers:
        return tally(self._training.user, len(self._training.user_ids))


def _weights(ids: pl.Series, table: pl.DataFrame | None) -> Floats:
    if table is None or table.is_empty():
        return np.ones(len(ids))
    row = positions(ids, table.to_series(0))
    return np.where(row >= 0, table.to_series(1).cast(float).to_numpy()[row], 1.0)
