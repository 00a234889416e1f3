"""One submission against one set of answers, with the work that several metrics share."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from scoring.data.arrays import Flags, Floats, Integers, dense_ranks, pack, places, sums
from scoring.data.settings import MetricSettings
from scoring.metrics.inputs import Scores, Truth
from scoring.metrics.placing import Placing, Ties, place_entries, place_lists, relevant_ties

if TYPE_CHECKING:
    import polars as pl

    from scoring.metrics.context import Context

_LARGEST_PROPENSITY_WEIGHT = 100


@dataclass(frozen=True, eq=False)
class Case:
    """What a metric's function is given: an order of each user's candidates, unless a subclass says otherwise.

    Arrays of users follow `truth.users`.
    """

    graded: ClassVar[bool] = False  # a value is predicted for each entry, and not just an order
    labels: ClassVar[bool] = False  # the answers are 0 or 1, and the predictions are probabilities
    free_lists: ClassVar[bool] = False  # any item of the catalogue may be listed

    truth: Truth
    scores: Scores
    settings: MetricSettings
    context: "Context"

    @property
    def users(self) -> int:
        return len(self.truth.users)

    @cached_property
    def predicted(self) -> NDArray[Any]:
        """The scores as they count: predicted values are clipped to the scale if the settings say so."""
        clips = self.graded and self.settings.clip
        return self.scores.score.clip(*self.context.rating_scale) if clips else self.scores.score

    @cached_property
    def errors(self) -> Floats:
        return self.predicted - self.truth.values

    @cached_property
    def relevant(self) -> Flags:
        """Which held-out entries are relevant."""
        threshold = self.settings.relevant
        return self.truth.values >= (self.default_threshold if threshold is None else threshold)

    @property
    def default_threshold(self) -> float:
        return -np.inf

    @cached_property
    def grades(self) -> Floats:
        """What each held-out entry is worth, before the gain."""
        if self.truth.graded:
            return self.relevant * self.truth.values.clip(min=0)
        return self.relevant.astype(np.float64)

    @property
    def has_grades(self) -> bool:
        """Whether an entry may be worth more or less than 1."""
        return self.graded or self.truth.graded

    @cached_property
    def relevant_count(self) -> Floats:
        """|G| for each user."""
        return self.per_user(self.relevant)

    @cached_property
    def placing(self) -> Placing:
        return place_lists(self.truth, self.scores)

    @cached_property
    def ties(self) -> Ties:
        return relevant_ties(self.truth.owner, self.placing, self.relevant)

    @cached_property
    def ordered_lists(self) -> tuple[Integers, Integers]:
        """The owner and the item of every listed row: user by user, best first, and equal scores by id."""
        return self._ordered(None)

    def top(self, k: int) -> tuple[Integers, Integers]:
        """Return the first K places of `ordered_lists`."""
        if k not in self._tops:
            self._tops[k] = self._ordered(k)
        return self._tops[k]

    @cached_property
    def _tops(self) -> dict[int, tuple[Integers, Integers]]:
        return {}

    def _ordered(self, k: int | None) -> tuple[Integers, Integers]:
        owners, items = [], []
        for block in Scores(self.scores.user, self.scores.item, self.predicted).blocks():
            owner = self.truth.position_of(block.user)
            judged = owner >= 0
            owner, item, level = owner[judged], block.item[judged], dense_ranks(block.score[judged])
            tied = dense_ranks(pack(owner, level.max(initial=0) - level))
            order = np.argsort(pack(tied, self.context.id_order[item]))
            order = order if k is None else order[places(owner[order]) < k]
            owners.append(owner[order].astype(np.int32))
            items.append(item[order])
        owner, item = np.concatenate(owners), np.concatenate(items)
        if (owner[1:] < owner[:-1]).any():
            order = np.argsort(owner, kind="stable")
            return owner[order], item[order]
        return owner, item

    def listed_ids(self) -> tuple[Integers, "pl.Series"]:
        """Return the owner and the id of every listed item, in the order of `ordered_lists`."""
        owner, item = self.ordered_lists
        return owner, self.context.item_ids.gather(item)

    @cached_property
    def candidates(self) -> Integers:
        """|U| for each user: all that could have been listed, which always takes in the held-out items."""
        return self.placing.length + self.per_user(~self.placing.listed).astype(np.int64)

    @cached_property
    def in_head(self) -> Flags:
        """Which held-out entries are of the most rated fifth of the catalogue, rounded up."""
        history = self.context.history
        return (history.popularity_place < -(-history.catalogue_size // 5))[self.truth.item]

    @cached_property
    def propensity_weights(self) -> Floats:
        """For each held-out entry, the inverse of how likely its item is to be rated at all."""
        history = self.context.history
        weights = np.sqrt((history.largest_count + 1) / (history.count + 1))
        return np.minimum(weights, _LARGEST_PROPENSITY_WEIGHT)[self.truth.item]

    def per_user(self, values: NDArray[Any]) -> Floats:
        """Add up one value for each held-out entry into one for each user."""
        return sums(self.truth.owner, values, self.users)


class ValuesCase(Case):
    """A predicted value for each held-out entry, in the truth's order. A user's list is their own entries."""

    graded = True

    @property
    def default_threshold(self) -> float:
        low, high = self.context.rating_scale
        # Rounded, or 0.4 would miss the top quarter of a scale from 0.1 to 0.5 by one bit.
        return round(low + 0.75 * (high - low), 12)

    @cached_property
    def grades(self) -> Floats:
        return np.maximum(self.truth.values - min(self.context.rating_scale[0], 0), 0)

    @cached_property
    def placing(self) -> Placing:
        return place_entries(self.truth, self.predicted)


class LabelsCase(ValuesCase):
    """A probability for each held-out 0 or 1."""

    labels = True


class FreeListsCase(Case):
    """Lists drawn from the whole catalogue, less what each user has in the public files."""

    free_lists = True

    @cached_property
    def candidates(self) -> Integers:
        history = self.context.history
        users = self.truth.users.astype(np.int64)
        start, end = np.searchsorted(history.public_pairs, [users << 32, (users + 1) << 32])
        cold = self.per_user(~history.in_catalogue[self.truth.item]).astype(np.int64)
        return np.maximum(history.catalogue_size - (end - start) + cold, super().candidates)
