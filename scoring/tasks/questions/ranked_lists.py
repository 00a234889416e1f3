"""A question that asks for a ranked list for each of some users."""

import re
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scoring.data.arrays import rank_within, runs
from scoring.data.chunks import chunks
from scoring.data.errors import InputError
from scoring.data.growing import GrowingArray
from scoring.data.id_lookup import Codes, Ids
from scoring.data.pair_keys import Keys, pair_keys, search, sort_keys
from scoring.data.phrases import counted, id_text
from scoring.data.ratings import Ratings
from scoring.metrics import Scores
from scoring.readers.submissions import Expected, Rows
from scoring.readers.submissions.list_blocks import Block, Division, read_list_blocks
from scoring.readers.submissions.lists import ALL_EMPTY
from scoring.tables.cells import EXAMPLES
from scoring.tables.literal import LiteralReading
from scoring.tasks.questions import faults
from scoring.tasks.questions.direction import note_direction
from scoring.tasks.questions.question import SPARE_ROWS, Question

BLOCK_ROWS = 1 << 19
_MORE = " (and more of the same in other lists)"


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

    def read(
        self, path: Path, *, max_bytes: int, literal: LiteralReading | None = None
    ) -> tuple[Rows, Scores]:
        users = max(1, BLOCK_ROWS // self.max_length)
        division = Division(
            lambda ids: self.users.match(ids)[0] // users, users * self.max_length + SPARE_ROWS
        )
        blocks = read_list_blocks(path, self.expected, division, max_bytes=max_bytes, literal=literal)
        with closing(blocks):
            return self._answer_blocks(blocks)

    def answer(self, rows: Rows) -> Scores:
        """Sort the lists by user and then item, without the items that are public."""
        return self._answer_blocks([Block(rows, is_all=True)])[1]

    def _answer_blocks(self, blocks: Iterable[Block]) -> tuple[Rows, Scores]:
        """Answer with blocks in the order of their users. Of a score, only its place in its list is then kept."""
        user, item, level = GrowingArray(np.int32), GrowingArray(np.int32), GrowingArray(np.int16)
        lengths, dropped, notes = np.zeros(len(self.users), np.int64), _Dropped(), _NotesOfBlocks()
        for rows, is_all in blocks:
            scores = self._answer_block(rows, lengths, dropped, is_all=is_all)
            if is_all:
                dropped.note(rows)
                return rows, scores
            user.extend(scores.user)
            item.extend(scores.item)
            level.extend(_levels(scores))
            notes.keep_one_of_a_kind(rows.table.origin.notes)
        self._require_every_user(lengths, "")
        if not len(user.view()) and not dropped.count:
            raise InputError(rows.where(0), ALL_EMPTY)
        dropped.note(rows)
        return rows, Scores(user.finish(), item.finish(), level.finish())

    def _answer_block(
        self, rows: Rows, lengths: NDArray[Any], dropped: "_Dropped", *, is_all: bool
    ) -> Scores:
        """Check some whole lists, and add to the counts of the listed and of the dropped."""
        assert rows.user is not None and rows.item is not None
        user = faults.match_ids(rows, "user", rows.user, self.users)
        item = faults.match_ids(rows, "item", rows.item, self.items)
        lengths += np.bincount(user[user >= 0], minlength=len(self.users))
        faults.require_finite(rows, short=is_all and not lengths.all())
        listed = rows.item.is_not_null().to_numpy() if rows.source is not None else np.ones(len(rows), bool)
        self._require_known(rows, user, (item < 0) & listed)
        if is_all and not lengths.all():
            cause = faults.spelling_cause(rows, self.users, self.items) or self._made_for_other(rows)
            self._require_every_user(lengths, cause or faults.cut_off_cause(rows) or "")
        self._require_within_limit(rows, user, lengths)
        unsorted = pair_keys(user, item, len(self.items))
        unsorted[~listed] = -1 - np.arange(len(rows) - np.count_nonzero(listed))
        keys, order = sort_keys(unsorted)
        if (keys[1:] == keys[:-1]).any():
            cause = faults.spelling_cause(rows, self.users, self.items) or "A list may hold an item only once"
            raise faults.repeats(rows, unsorted, cause)
        note_direction(rows, user, rows.value)
        public = search(self._public_keys, keys) >= 0
        if public.any():
            dropped.add(rows, np.flatnonzero(public) if order is None else order[public])
        kept = (keys >= 0) & ~public
        picked = kept if order is None else order[kept]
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

    def _require_every_user(self, lengths: NDArray[Any], cause: str) -> None:
        if len(absent := np.flatnonzero(lengths == 0)):
            likeliest = "Every user needs a list, even one with no training row"
            if absent[0] == len(self.users) - len(absent):
                likeliest = faults.CUT_OFF
            examples = [f"user {id_text(self.users.text[int(code)])}" for code in absent[:EXAMPLES]]
            raise faults.missing("user", examples, len(absent), self.name, cause or likeliest)

    def _require_within_limit(self, rows: Rows, user: Codes, lengths: NDArray[Any]) -> None:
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

    @cached_property
    def _public_keys(self) -> Keys:
        keys = GrowingArray(np.int64)
        for ratings in self.public():
            user, item = self.users.find(ratings.user_ids), self.items.find(ratings.item_ids)
            for rows in chunks(len(ratings), times=16):
                known = pair_keys(user[ratings.user[rows]], item[ratings.item[rows]], len(self.items))
                keys.extend(known[known >= 0])
        (ordered := keys.finish()).sort()
        return ordered


def _levels(scores: Scores) -> NDArray[Any]:
    """Return small whole numbers that put each list in the same order as its scores."""
    first, length = runs(scores.user)
    if len(first) and (scores.score == np.floor(scores.score)).all():
        levels = scores.score - np.repeat(np.minimum.reduceat(scores.score, first), length)
        if levels.max() <= np.iinfo(np.int16).max:
            return levels
    return rank_within(scores.user, scores.score)[0]


class _Dropped:
    """The listed items that were public for their users."""

    def __init__(self) -> None:
        self.count = 0
        self._lines: list[int] = []

    def add(self, rows: Rows, dropped: NDArray[Any]) -> None:
        self.count += len(dropped)
        first = dropped.min() if rows.source is None else rows.source[dropped.min()]
        self._lines.append(int(rows.table.lines[first]))

    def note(self, rows: Rows) -> None:
        if self.count:
            rows.note(
                f"dropped {counted(self.count, 'listed item')} that the user already has in the public files "
                f"(first on {rows.table.origin.where(min(self._lines))}); the items below moved up"
            )


class _NotesOfBlocks:
    """Keeps a file's notes from coming again for each block, with other figures."""

    def __init__(self) -> None:
        self._kept: dict[str, str] = {}

    def keep_one_of_a_kind(self, notes: list[str]) -> None:
        for note in notes:
            kind = re.sub(r"\S*\d\S*|s\b", "", note.removesuffix(_MORE))
            first = self._kept.setdefault(kind, note)
            if note.removesuffix(_MORE) != first.removesuffix(_MORE):
                self._kept[kind] = first.removesuffix(_MORE) + _MORE
        notes[:] = self._kept.values()
