"""A question that asks for a ranked list for each of some users."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scoring.data.chunks import chunks
from scoring.data.errors import InputError
from scoring.data.id_lookup import Codes, Ids
from scoring.data.pair_keys import Keys, pair_keys, search, sort_keys
from scoring.data.phrases import counted, id_text
from scoring.data.ratings import Ratings
from scoring.metrics import Scores
from scoring.readers.submissions import Expected, Rows
from scoring.tables.cells import EXAMPLES
from scoring.tasks.questions import faults
from scoring.tasks.questions.direction import note_direction
from scoring.tasks.questions.question import SPARE_ROWS, Question

_CHUNK = 1 << 21


@dataclass(frozen=True, eq=False, kw_only=True)
class Lists(Question):
    """The users of the file `name`, and the items that their lists may draw on."""

    name: str
    catalogue: str = "items.csv"
    users: Ids
    items: Ids
    max_length: int
    # Entries that participants were given, and that therefore cannot be recommended.
    public: Callable[[], Iterable[Ratings]]
    # The split's other users, whom a faulty file may have been made for.
    other: Callable[[], "Lists | None"] = lambda: None

    def __len__(self) -> int:
        return len(self.users)

    @property
    def expected(self) -> Expected:
        return Expected(
            max_rows=len(self.users) * self.max_length + SPARE_ROWS,
            lists=True,
            ranked=True,
            item_ids=self.items.text,
            integer_ids=self.users.are_integers and self.items.are_integers,
        )

    @property
    def longest_list(self) -> int:
        return len(self.items)

    def answer(self, rows: Rows) -> Scores:
        """Sort the lists by user and then item, without the items that are public."""
        assert rows.user is not None and rows.item is not None
        user = faults.match_ids(rows, "user", rows.user, self.users)
        item = faults.match_ids(rows, "item", rows.item, self.items)
        lengths = np.bincount(user[user >= 0], minlength=len(self.users))
        faults.require_finite(rows, short=not lengths.all())
        listed = rows.item.is_not_null().to_numpy() if rows.source is not None else np.ones(len(rows), bool)
        self._require_known(rows, user, (item < 0) & listed)
        self._require_lengths(rows, user, lengths)
        unsorted = pair_keys(user, item, len(self.items))
        unsorted[~listed] = -1 - np.arange(len(rows) - np.count_nonzero(listed))
        keys, order = sort_keys(unsorted)
        if (keys[1:] == keys[:-1]).any():
            cause = faults.spelling_cause(rows, self.users, self.items) or "A list may hold an item only once"
            raise faults.repeats(rows, unsorted, cause)
        note_direction(rows, user, rows.value)
        public = self._public_places(keys)
        kept = (keys >= 0) & ~public
        picked = kept if order is None else order[kept]
        if public.any():
            first = public.argmax() if order is None else order[public].min()
            rows.note(
                f"dropped {counted(int(public.sum()), 'listed item')} that the user already has in "
                f"the public files (first on {rows.where(int(first))}); the items below moved up"
            )
        values = rows.value[picked]
        if rows.is_rank:
            np.negative(values, out=values)
        return Scores(user[picked], item[picked], values)

    def _require_known(self, rows: Rows, user: Codes, strange_item: NDArray[np.bool_]) -> None:
        assert rows.user is not None and rows.item is not None
        if user.min() >= 0 and not strange_item.any():
            return
        cause = faults.spelling_cause(rows, self.users, self.items)
        if not cause and min(self.users.match(rows.item)[0].min(), self.items.match(rows.user)[0].min()) >= 0:
            cause = faults.SWAPPED
        if len(unknown := np.flatnonzero(user < 0)):
            cause = cause or self._made_for_other(rows) or f"Give lists only for the users of {self.name}"
            problem = f"user {id_text(rows.user[int(unknown[0])])} is not in {self.name}"
            raise rows.fault(unknown, problem, cause)
        unknown = np.flatnonzero(strange_item)
        raise rows.fault(
            unknown,
            f"item {id_text(rows.item[int(unknown[0])])} is not in {self.catalogue}",
            cause or "Recommend only items of that catalogue, by their published ids",
        )

    def _require_lengths(self, rows: Rows, user: Codes, lengths: NDArray[Any]) -> None:
        if len(absent := np.flatnonzero(lengths == 0)):
            likeliest = "Every user needs a list, even one with no training row"
            if absent[0] == len(self.users) - len(absent):
                likeliest = faults.CUT_OFF
            cause = (
                faults.spelling_cause(rows, self.users, self.items)
                or self._made_for_other(rows)
                or faults.cut_off_cause(rows)
                or likeliest
            )
            examples = [f"user {id_text(self.users.text[int(code)])}" for code in absent[:EXAMPLES]]
            raise faults.missing("user", examples, len(absent), self.name, cause)
        if len(long := np.flatnonzero(lengths > self.max_length)):
            raise InputError(
                rows.where(int(np.argmax(user == long[0]))),
                ": the list of user "
                f"{id_text(self.users.text[int(long[0])])} has {lengths[long[0]]:,} items, and the limit is "
                f"{self.max_length:,} ({counted(len(long), 'such list')}). Keep each user's best",
            )

    def _made_for_other(self, rows: Rows) -> str | None:
        assert rows.user is not None
        if other := self.other():
            users = np.unique(other.users.match(rows.user.unique())[0])
            if users[0] >= 0 and len(users) == len(other.users):
                return f"Were these lists made for {other.name}?"
        return None

    def _public_places(self, keys: Keys) -> NDArray[np.bool_]:
        public = np.zeros(len(keys), bool)
        for ratings in self.public():
            user, item = self.users.find(ratings.user_ids), self.items.find(ratings.item_ids)
            for rows in chunks(len(ratings), _CHUNK):
                known = pair_keys(user[ratings.user[rows]], item[ratings.item[rows]], len(self.items))
                known = sort_keys(known[known >= 0])[0]
                if len(known):
                    # Public files are in user order, so a chunk meets only a short stretch of the lists.
                    first, last = np.searchsorted(keys, [known[0], known[-1] + 1])
                    public[first:last] |= search(known, keys[first:last]) >= 0
        return public
