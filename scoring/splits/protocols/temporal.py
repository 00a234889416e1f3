"""Two cuts in time, the same for every user."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta

import numpy as np

from scoring.data.arrays import Integers
from scoring.data.errors import InputError
from scoring.data.messages import Message, Setting
from scoring.data.settings import SplitSettings
from scoring.splits.duplicates import same_as_next
from scoring.splits.entries import Entries, FindCuts
from scoring.splits.labels import PROBE, QUALIFYING, SET_ASIDE, Labels, all_training, share_of
from scoring.splits.protocols.protocol import Protocol

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def parse_cuts(cuts: Sequence[str]) -> tuple[float, float] | tuple[datetime, datetime]:
    """Read two rising shares of the entries, or two rising moments. One without an offset is in UTC."""
    match [_parse_cut(cut) for cut in cuts]:
        case [float(first), float(second)] if 0 < first < second < 1:
            return first, second
        case [datetime() as start, datetime() as end] if start < end:
            return start, end
    raise InputError(
        Setting("cuts", ",".join(cuts)),
        " cannot be used. Give two rising shares between 0 and 1, such as 0.8,0.9, "
        "or two rising dates, such as 2017-01-01,2018-01-01",
    )


def parse_end(until: str) -> datetime:
    """Read the moment at which the hidden period ends."""
    if not isinstance(end := _parse_cut(until), datetime):
        raise InputError(Setting("until", until), " cannot be used. Give a date, such as 2018-01-01")
    return end


def first_tick_from(moment: datetime, ticks_per_second: int) -> int:
    return -((_EPOCH - moment) // timedelta(microseconds=1) * ticks_per_second // 1_000_000)


def _parse_cut(cut: str) -> float | datetime | None:
    try:
        moment = datetime.fromisoformat(cut)
    except ValueError:
        try:
            return float(cut)
        except ValueError:
            return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _first_tick_after(cut: float | datetime, times: Integers, ticks_per_second: int) -> int:
    """Return the earliest time on the later side of a cut. `times` is sorted."""
    if isinstance(cut, datetime):
        return first_tick_from(cut, ticks_per_second)
    place = min(share_of(len(times), cut), len(times) - 1)
    # Equal times stay together, on whichever side leaves the cut nearer to its share.
    before, through = np.searchsorted(times, times[place]), np.searchsorted(times, times[place], "right")
    return int(times[place]) + int(through - place < place - before)


def _cut_finder(settings: SplitSettings) -> FindCuts:
    def find(times: Integers, ticks_per_second: int) -> list[int]:
        times = np.sort(times)
        return [_first_tick_after(cut, times, ticks_per_second) for cut in parse_cuts(settings.cuts)]

    return find


def _label(entries: Entries, settings: SplitSettings) -> Iterator[Labels]:
    assert entries.time is not None
    labels = all_training(entries)
    for label, tick in zip((PROBE, QUALIFYING), entries.cuts, strict=True):
        labels[entries.time >= tick] = label
    if not entries.are_events:
        # A pair belongs to the period in which it first occurs, or the future could delete the past.
        labels[1:][same_as_next(entries.user, entries.item)[:-1]] = SET_ASIDE
    yield labels


TEMPORAL = Protocol(
    name="temporal",
    summary="Two cuts in time for everybody: the past is training, then comes probe, then qualifying.",
    label=_label,
    advice=Message("Change ", Setting("cuts"), " so that each period has ratings"),
    defaults={"cuts": ("0.8", "0.9")},
    needs_times=True,
    chooses_probe=True,
    keeps_time_order=True,
    cut_finder=_cut_finder,
)
