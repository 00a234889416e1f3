"""Dividing a log of events. Who is asked is settled first, so that it says nothing of what they did."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from scoring.data.arrays import Flags, pack, run_starts
from scoring.data.chunks import gather, tally
from scoring.data.errors import InputError
from scoring.data.id_lookup import Ids
from scoring.data.messages import Message, Setting, joined
from scoring.data.phrases import shown, shown_names
from scoring.data.ratings import Ratings
from scoring.data.settings import SplitSettings
from scoring.splits.division import Division, divide_histories, refuse_empty_sets
from scoring.splits.duplicates import take_rows
from scoring.splits.entries import Entries
from scoring.splits.labels import PROBE, QUALIFYING, REPEATED, SET_ASIDE, TRAINING, UNASKED, Labels
from scoring.splits.protocols.registry import PROTOCOLS
from scoring.splits.protocols.temporal import first_tick_from, parse_end


@dataclass(frozen=True)
class LogDivision(Division):
    """Every hidden event is qualifying, and its user is asked. Only some of those events are answers."""

    listable: Flags = field(kw_only=True)  # marks items
    answers: Flags = field(kw_only=True)  # marks one held-out entry for each user and right item

    @cached_property
    def catalogue(self) -> Flags:
        return self.listable

    @property
    def published_items(self) -> Flags:
        return super().published_items | self.listable

    @property
    def repeats(self) -> int:
        return self.entries.repeats + int(np.count_nonzero(self.labels == REPEATED))

    @cached_property
    def item_counts(self) -> dict[int, NDArray[np.int64]]:
        """As for any division, but with no count of the hidden events, which would tell of their items."""
        counts = self._counts(self.entries.item, self.entries.n_items)
        return counts | {QUALIFYING: np.zeros_like(counts[QUALIFYING])}


def before_end(ratings: Ratings, until: str | None) -> Ratings:
    """Return the rows from before the end of the hidden period."""
    if until is None or ratings.time is None:
        return ratings
    rows = np.flatnonzero(ratings.time < first_tick_from(parse_end(until), ratings.ticks_per_second))
    if not len(rows):
        raise InputError("no row is from before ", Setting("until", until), ". Give a later date")
    return take_rows(ratings, rows)


def with_items(ratings: Ratings, items: pl.Series) -> Ratings:
    """Return the ratings with an id for each of some items, whether or not a row has it."""
    ids = Ids(pl.concat([ratings.item_ids, items]))
    return replace(ratings, item=gather(ids.find(ratings.item_ids), ratings.item), item_ids=ids.text)


def divide_log(
    entries: Entries, settings: SplitSettings, catalogue: pl.Series | None, relevant: float | None
) -> LogDivision:
    """Apply resolved settings to arranged entries. With no catalogue, the items of the public rows may be listed."""
    protocol = PROTOCOLS[str(settings.protocol)]
    labels = next(protocol.label(entries, settings))
    later_repeats, returned = int(np.count_nonzero(labels == SET_ASIDE)), 0
    if settings.warm:
        cold = gather(tally(entries.user, entries.n_users, labels == TRAINING) == 0, entries.user)
        if protocol.keeps_time_order:
            labels[cold] = np.where(labels[cold] == QUALIFYING, UNASKED, SET_ASIDE)
        else:
            labels[cold], returned = TRAINING, int(np.count_nonzero(cold))
    divide_histories(entries, labels)
    listable = tally(entries.item, entries.n_items, labels <= (TRAINING if settings.warm else PROBE)) > 0
    if catalogue is not None:
        listable = entries.item_ids.is_in(catalogue.implode()).to_numpy() & (listable | (not settings.warm))
    wanted = gather(listable, entries.item) & _are_targets(entries, settings.target)
    if relevant is not None:
        wanted &= (1 if entries.rating is None else entries.rating) >= relevant
    answers = _answers(entries, labels, wanted, new_only=not settings.keep_repeats)
    if not settings.keep_repeats:
        _drop_repeated_events(entries, labels)
    division = LogDivision(
        entries, labels, settings, True, returned, 0, later_repeats, listable=listable, answers=answers
    )
    refuse_empty_sets(division)
    _require_answers(division, has_catalogue=catalogue is not None, has_threshold=relevant is not None)
    return division


def _are_targets(entries: Entries, target: tuple[str, ...]) -> Flags:
    if not target or entries.event is None or entries.event_ids is None:
        return np.ones(len(entries), bool)
    known = entries.event_ids
    for name in target:
        if name not in known:
            choices = f". Choose from: {shown_names(known.to_list())}"
            raise InputError(
                f"no row has the event {shown(name)}, which ", Setting("target"), " names", choices
            )
    alike = known.filter(
        known.str.to_lowercase().is_in([name.lower() for name in target]) & ~known.is_in(target)
    )
    if len(alike):
        problem = f"the event {shown(alike[0])} differs only in case from one that "
        raise InputError(problem, Setting("target"), " names. Name both, or mend the file")
    return gather(known.is_in(target).to_numpy(), entries.event)


def _answers(entries: Entries, labels: Labels, wanted: Flags, *, new_only: bool) -> Flags:
    """Mark each pair's first wanted entry in probe and in qualifying. With `new_only`, no earlier set may have it."""
    answers = np.zeros(len(entries), bool)
    for block in entries.blocks():
        own, starts = labels[block], run_starts(entries.user[block], entries.item[block])
        pair = np.cumsum(starts) - 1
        allowed = wanted[block]
        if new_only:
            allowed = allowed & (np.minimum.reduceat(own, np.flatnonzero(starts))[pair] == own)
        for label in (PROBE, QUALIFYING):
            rows = np.flatnonzero(allowed & (own == label))
            answers[block.start + rows[run_starts(pair[rows])]] = True
    return answers


def _drop_repeated_events(entries: Entries, labels: Labels) -> None:
    """Keep in each public set only the latest event of each kind that a user has with an item."""
    for block in entries.blocks():
        event = np.zeros_like(entries.user[block]) if entries.event is None else entries.event[block]
        pair = np.cumsum(run_starts(entries.user[block], entries.item[block]), dtype=np.int64)
        for label in (TRAINING, PROBE):
            rows = np.flatnonzero(labels[block] == label)
            is_latest = pl.Series(pack(pair[rows], event[rows])).is_last_distinct().to_numpy()
            labels[block.start + rows[~is_latest]] = REPEATED


def _require_answers(division: LogDivision, *, has_catalogue: bool, has_threshold: bool) -> None:
    settings = division.settings
    for name, marked in division.quiz_and_test():
        if not (marked & division.answers).any():
            given = {"target": settings.target, "catalogue": has_catalogue, "relevant": has_threshold}
            advice = [Message("widen ", Setting(setting)) for setting, value in given.items() if value]
            advice += [] if settings.keep_repeats else [Message("add ", Setting("keep_repeats", True))]
            raise InputError(
                f"no user of the {name} set has a right item. ", joined(", or ", ["Hold out more", *advice])
            )
