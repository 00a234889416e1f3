"""A question that asks for one value for each of a list of pairs."""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from scoring.data.errors import InputError
from scoring.data.id_lookup import Codes, Ids
from scoring.data.messages import Message
from scoring.data.pair_keys import Keys, pair_keys, search, sort_keys, values_in_order
from scoring.data.phrases import counted, id_text
from scoring.data.text_pairs import TextPairs
from scoring.metrics import Scores, Truth
from scoring.readers.submissions import Expected, Rows
from scoring.readers.submissions.plain_csv import read_plain_csv
from scoring.readers.submissions.predicted_rows import rows_of_table
from scoring.tables.cells import EXAMPLES
from scoring.tables.literal import LiteralReading
from scoring.tasks.questions import faults
from scoring.tasks.questions.direction import note_direction
from scoring.tasks.questions.question import SPARE_ROWS, Question


class Pairs(Question):
    """Distinct pairs, in the order of their file. Without a `scale`, only the order of a user's values counts.

    `other` gives the split's other public pairs, which a faulty file may have been made for.
    """

    def __init__(
        self,
        name: str,
        user: pl.Series,
        item: pl.Series,
        *,
        scale: tuple[float, float] | None,
        clip: bool = False,
        other: Callable[[], "Pairs | None"] = lambda: None,
    ) -> None:
        self.name, self.scale, self.clip, self.other = name, scale, clip, other
        self.users, self.items = Ids(user), Ids(item)
        self.user, self.item = self.users.find(user), self.items.find(item)

    def __len__(self) -> int:
        return len(self.user)

    @property
    def expected(self) -> Expected:
        return Expected(
            max_rows=2 * len(self) + SPARE_ROWS,
            ranked=self.scale is None,
            rows=len(self),
            integer_ids=self.users.are_integers and self.items.are_integers,
            below_thousand=self.scale is not None and max(map(abs, self.scale)) < 1000,
        )

    @property
    def longest_list(self) -> int:
        return int(np.bincount(self.user).max())

    def find(self, user: Codes, item: Codes) -> NDArray[np.intp]:
        """Return the row of each pair, or -1."""
        keys, order = self._sorted
        places = search(keys, pair_keys(user, item, len(self.items)))
        return places if order is None else np.where(places >= 0, order[places], -1)

    def read(
        self, path: Path, *, max_bytes: int, literal: LiteralReading | None = None
    ) -> tuple[Rows, Scores]:
        expected = self.expected
        # Text ids that are all just as published need none of the general reader's care.
        if not expected.integer_ids and (table := read_plain_csv(path, max_bytes, len(self), text_ids=True)):
            with suppress(InputError):
                rows = rows_of_table(table, expected)
                return rows, self.answer(rows)
        return super().read(path, max_bytes=max_bytes, literal=literal)

    def answer(self, rows: Rows) -> Scores:
        faults.require_finite(rows, short=len(rows) < len(self))
        if rows.item is None:
            values = self._in_order(rows)
        elif rows.user is None:
            values = self._in_blocks(rows, rows.item)
        else:
            values = self._by_ids(rows, rows.user, rows.item)
        if self.scale is not None:
            faults.check_scale(rows, self.scale, clip=self.clip)
        else:
            note_direction(rows, self.user, values)
        if rows.is_rank and not rows.is_distance:
            rows.note("the last column holds ranks, so its lowest value was taken as the best")
        if rows.is_rank:
            values = -values
        return Scores(self.user, self.item, values)

    def picker(self, truth: Truth) -> Callable[[Scores], Scores]:
        if self.scale is None:
            return super().picker(truth)
        rows = self.find(np.asarray(truth.user, np.int32), np.asarray(truth.item, np.int32)).astype(np.int32)
        if rows.min() < 0:
            raise KeyError("an answer is to a pair that was not asked")
        return lambda scores: Scores(truth.user, truth.item, scores.score.take(rows))

    @cached_property
    def _sorted(self) -> tuple[Keys, NDArray[Any] | None]:
        return sort_keys(pair_keys(self.user, self.item, len(self.items)))

    @cached_property
    def _as_text(self) -> TextPairs:
        return TextPairs(self.users.text.gather(self.user), self.items.text.gather(self.item))

    def _by_ids(self, rows: Rows, user_ids: pl.Series, item_ids: pl.Series) -> NDArray[np.float64]:
        if pl.String in (user_ids.dtype, item_ids.dtype):
            values = self._as_text.values_in_order(
                user_ids.cast(pl.String), item_ids.cast(pl.String), rows.value
            )
            if values is not None:
                return values
        user = faults.match_ids(rows, "user", user_ids, self.users)
        item = faults.match_ids(rows, "item", item_ids, self.items)
        starts_alike = np.array_equal(user[:100], self.user[:100])
        if starts_alike and np.array_equal(user, self.user) and np.array_equal(item, self.item):
            return rows.value
        keys, order = self._sorted
        values = values_in_order(keys, user, item, len(self.items), rows.value)
        if values is None:
            raise self._mismatch(rows, self.find(user, item))
        return values if order is None else _scatter(values, order)

    def _in_order(self, rows: Rows) -> NDArray[np.float64]:
        if len(rows) != len(self):
            cause = "Write user,item,prediction to learn which pairs differ"
            if (other := self.other()) and len(other) == len(rows):
                cause = f"Were these predictions made for {other.name}?"
            elif len(rows) < len(self):
                cause = faults.cut_off_cause(rows) or f"{faults.CUT_OFF} {cause}"
            raise InputError(
                f"the file has {counted(len(rows), 'prediction')} and no ids, but {self.name} has "
                f"{counted(len(self), 'row')}. {cause}"
            )
        rows.note(f"the file has no ids, so its predictions were taken in the order of {self.name}")
        return rows.value

    def _in_blocks(self, rows: Rows, blocks: pl.Series) -> NDArray[np.float64]:
        """Read the Prize's form: under each item, its users' predictions in the published order."""
        item = faults.match_ids(rows, "item", blocks, self.items)
        given = np.bincount(item[item >= 0], minlength=len(self.items))
        due = np.bincount(self.item, minlength=len(self.items))
        if item.min() >= 0 and np.array_equal(given, due):
            values = rows.value[np.argsort(item, kind="stable")]
            return _scatter(values, np.argsort(self.item, kind="stable"))
        cause = faults.spelling_cause(rows, self.users, self.items)
        if not cause and (other := self.other()) and other._fits_blocks(blocks):
            cause = f"Were these predictions made for {other.name}?"
        if len(unknown := np.flatnonzero(item < 0)):
            problem = f"{rows.pair(unknown[0])} is not in {self.name}"
            raise rows.fault(unknown, problem, cause or "Are these the ids of the published files?")
        wrong = np.flatnonzero(given != due)
        first = int(wrong[0])
        place = Message(rows.where(int(np.argmax(item == first))), ": ") if given[first] else ""
        if not cause:
            short = (given <= due).all()
            cause = faults.CUT_OFF if short else "Give one prediction for each line of the published block"
        raise InputError(
            place,
            f"the block of item {id_text(self.items.text[first])} has "
            f"{counted(given[first], 'prediction')}, but {self.name} has {due[first]:,} for it "
            f"({counted(len(wrong), 'such block')}). {cause}",
        )

    def _fits_blocks(self, blocks: pl.Series) -> bool:
        return np.array_equal(np.sort(self.items.match(blocks)[0]), np.sort(self.item))

    def _mismatch(self, rows: Rows, places: NDArray[np.intp]) -> InputError:
        spelling = faults.spelling_cause(rows, self.users, self.items)
        if len(unknown := np.flatnonzero(places < 0)):
            problem = f"{rows.pair(unknown[0])} is not in {self.name}"
            return rows.fault(unknown, problem, spelling or self._unknown_cause(rows, unknown))
        counts = np.bincount(places, minlength=len(self))
        if counts.max() > 1:
            cause = "Give each pair once. Did a merge multiply rows, or was the file appended to?"
            return faults.repeats(rows, places, spelling or cause)
        absent = np.flatnonzero(counts == 0)
        dropped = "Were users or items with no training row dropped, as by a merge"
        if absent[0] == len(rows):
            cause = faults.cut_off_cause(rows) or faults.CUT_OFF
        elif (np.diff(places) > 0).all():
            cause = f"{dropped}?"
        else:
            cause = faults.cut_off_cause(rows) or f"{dropped}, or was the file cut off?"
        examples = [self._example(int(row)) for row in absent[:EXAMPLES]]
        return faults.missing("pair", examples, len(absent), self.name, cause)

    def _example(self, row: int) -> str:
        user, item = self.users.text[int(self.user[row])], self.items.text[int(self.item[row])]
        line = f" (its line {row + 2})" if self.name.endswith(".csv") else ""
        return f"user {id_text(user)}, item {id_text(item)}{line}"

    def _unknown_cause(self, rows: Rows, unknown: NDArray[Any]) -> str:
        assert rows.user is not None and rows.item is not None
        sample = unknown[:: max(1, len(unknown) // 1000)]
        user, item = rows.user.gather(sample), rows.item.gather(sample)
        if 2 * len(unknown) > len(rows) and self._holds_most(item, user):
            return faults.SWAPPED
        if (other := self.other()) and other._holds_most(user, item):
            return f"Were these predictions made for {other.name}?"
        if user.null_count() or item.null_count():
            return "Every row needs both ids"
        if 2 * len(unknown) > len(rows):
            return "Were they made for another split, or with ids other than the published ones?"
        return f"Predict only the pairs of {self.name}"

    def _holds_most(self, user: pl.Series, item: pl.Series) -> bool:
        return bool((self.find(self.users.match(user)[0], self.items.match(item)[0]) >= 0).mean() >= 0.9)


def _scatter(values: NDArray[np.float64], places: NDArray[Any]) -> NDArray[np.float64]:
    placed = np.empty_like(values)
    placed[places] = values
    return placed
