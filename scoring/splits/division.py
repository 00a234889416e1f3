"""From a protocol's hold-out to the four sets."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from scoring.data.arrays import Flags, Integers
from scoring.data.chunks import gather, tally
from scoring.data.errors import InputError
from scoring.data.messages import Message, Setting, joined
from scoring.data.settings import SplitSettings
from scoring.splits.entries import Entries
from scoring.splits.labels import (
    HELD_OUT,
    PROBE,
    QUALIFYING,
    SET_ASIDE,
    TRAINING,
    Labels,
    pick,
    places_in_history,
)
from scoring.splits.protocols.registry import PROTOCOLS


@dataclass(frozen=True)
class Division:
    """Entries labelled training, probe, qualifying or set aside.

    The labels do not tell quiz from test. Only `quiz` does, and nothing that is published calls it.
    """

    entries: Entries
    labels: Labels
    settings: SplitSettings
    # Whether a query is a user, who is then wholly quiz or wholly test. Otherwise it is an entry.
    by_user: bool
    # Rows that `warm` gave back to training.
    returned_rows: int
    # Users who stay in training because too few items are left to be their negatives.
    saturated_users: int
    # Rows that are set aside because their pair occurs in an earlier period.
    later_repeats: int = 0

    @cached_property
    def catalogue(self) -> Flags:
        """Marks the items that a list may hold."""
        return self.item_counts[TRAINING] > 0

    @property
    def published_items(self) -> Flags:
        return np.asarray(sum(self.item_counts.values()) > 0)

    @property
    def repeats(self) -> int:
        """The rows that have given way to a later one."""
        return self.entries.repeats

    @property
    def cold_set_aside(self) -> int:
        """The rows that are set aside for want of a training row."""
        return int(np.count_nonzero(self.labels == SET_ASIDE)) - self.later_repeats

    @cached_property
    def user_counts(self) -> dict[int, NDArray[np.int64]]:
        """For training, probe and qualifying, the number of rows that each user has."""
        return self._counts(self.entries.user, self.entries.n_users)

    @cached_property
    def item_counts(self) -> dict[int, NDArray[np.int64]]:
        """For training, probe and qualifying, the number of rows that each item has."""
        return self._counts(self.entries.item, self.entries.n_items)

    @cached_property
    def sizes(self) -> dict[str, int]:
        """The rows of each public file; for quiz and test, the queries."""
        training, probe, hidden = self.user_counts.values()
        if self.by_user:
            hidden = np.minimum(hidden, 1)
        queries = int(hidden.sum())
        return {
            "training": int(training.sum()),
            "probe": int(probe.sum()),
            "qualifying": queries * (1 + (self.settings.negatives or 0)),
            "quiz": queries // 2,
            "test": queries - queries // 2,
        }

    def users_in(self, label: int) -> NDArray[np.int64]:
        """Return the users who have a row in a set, in order."""
        return np.flatnonzero(self.user_counts[label])

    def quiz(self) -> NDArray[np.bool_]:
        """Mark the quiz rows. The other qualifying rows are test."""
        hidden = self.labels == QUALIFYING
        if not self.by_user:
            return pick(hidden, self.sizes["quiz"], self.entries.pair_draws("quiz"))
        draws = self.entries.user_draws("quiz")[0]
        users = pick(self.user_counts[QUALIFYING] > 0, self.sizes["quiz"], lambda users: draws[users])
        return hidden & gather(users, self.entries.user)

    def quiz_and_test(self) -> Iterator[tuple[str, Flags]]:
        """Yield the name of each side, with its rows marked."""
        yield "quiz", (quiz := self.quiz())
        yield "test", (self.labels == QUALIFYING) & ~quiz

    def _counts(self, codes: NDArray[np.int32], size: int) -> dict[int, NDArray[np.int64]]:
        return {label: tally(codes, size, self.labels == label) for label in (TRAINING, PROBE, QUALIFYING)}


def arrange(entries: Entries, settings: SplitSettings, *, keep_ids: bool, is_log: bool = False) -> Integers:
    """Arrange entries for the protocol of resolved settings, and return their rows in the source."""
    find_cuts = PROTOCOLS[str(settings.protocol)].cut_finder(settings)
    return entries.arrange(keep_ids=keep_ids, find_cuts=find_cuts, events=is_log or settings.takes_events)


def divisions(entries: Entries, settings: SplitSettings, *, by_user: bool) -> Iterator[Division]:
    """Apply resolved settings to arranged entries: one division, or one for each fold."""
    protocol = PROTOCOLS[str(settings.protocol)]
    for labels in protocol.label(entries, settings):
        returned, later_repeats = 0, int(np.count_nonzero(labels == SET_ASIDE))
        if settings.warm and protocol.keeps_time_order:
            labels[_cold(entries, labels)] = SET_ASIDE
        elif settings.warm:
            cold = _cold(entries, labels)
            labels[cold], returned = TRAINING, int(np.count_nonzero(cold))
        saturated = _keep_saturated_users(entries, labels, settings.negatives) if settings.negatives else 0
        if by_user:
            labels[~_in_catalogue(entries, labels)] = SET_ASIDE
            divide_histories(entries, labels)
        else:
            _divide_rows(entries, labels)
        division = Division(entries, labels, settings, by_user, returned, saturated, later_repeats)
        refuse_empty_sets(division)
        yield division


def _in_catalogue(entries: Entries, labels: Labels) -> NDArray[np.bool_]:
    return gather(tally(entries.item, entries.n_items, labels == TRAINING) > 0, entries.item)


def _cold(entries: Entries, labels: Labels) -> NDArray[np.bool_]:
    """Mark the rows with a user or an item that training lacks."""
    known_user = gather(tally(entries.user, entries.n_users, labels == TRAINING) > 0, entries.user)
    return ~(known_user & _in_catalogue(entries, labels))


def _keep_saturated_users(entries: Entries, labels: Labels, negatives: int) -> int:
    """Return to training the users who have seen too much of the catalogue, and count them."""
    catalogue = tally(entries.item, entries.n_items, labels == TRAINING) > 0
    unseen = np.count_nonzero(catalogue) - tally(
        entries.user, entries.n_users, gather(catalogue, entries.item)
    )
    held = np.flatnonzero(labels)
    returning = held[unseen[entries.user[held]] < negatives]
    labels[returning] = TRAINING
    return len(np.unique(entries.user[returning]))


def _divide_rows(entries: Entries, labels: Labels) -> None:
    held = labels == HELD_OUT
    if held.any():
        labels[held] = QUALIFYING
        labels[pick(held, int(np.count_nonzero(held)) // 3, entries.pair_draws("probe"))] = PROBE


def divide_histories(entries: Entries, labels: Labels) -> None:
    """Give probe the earliest third of each user's hold-out, so that lists are judged on what came later."""
    held = tally(entries.user, entries.n_users, labels == HELD_OUT)
    if not held.any():
        return
    draw = entries.pair_draws("probe")
    for block in entries.blocks():
        rows = block.start + np.flatnonzero(labels[block] == HELD_OUT)
        early = places_in_history(entries, rows, draw, entries.time) < held[entries.user[rows]] // 3
        labels[rows] = np.where(early, PROBE, QUALIFYING)


def refuse_empty_sets(division: Division) -> None:
    """Refuse a division that leaves a set empty, with the likely causes."""
    empty = [name for name in ("training", "probe", "quiz", "test") if not division.sizes[name]]
    if not empty:
        return
    settings = division.settings
    protocol = PROTOCOLS[str(settings.protocol)]
    causes = [
        f"the {protocol.name} protocol leaves {', '.join(empty)} empty on these {len(division.entries):,} entries"
    ]
    if division.saturated_users:
        saturated = f"{division.saturated_users:,} users have fewer than {settings.negatives} unseen items"
        causes.append(Message(saturated, ": lower ", Setting("negatives")))
    if division.returned_rows:
        causes.append(
            Message(Setting("warm", True), f" returned {division.returned_rows:,} rows to training")
        )
    if division.later_repeats:
        causes.append(
            f"{division.later_repeats:,} rows were set aside as repeats of an earlier period's pair"
        )
    if set_aside := division.cold_set_aside:
        causes.append(f"{set_aside:,} held-out rows were set aside for want of a training row")
    if division.by_user and empty == ["probe"] and not protocol.chooses_probe:
        causes.append("Only a user with three held-out entries gives one to probe")
    raise InputError(joined(". ", [*causes, protocol.advice]))
