"""Statistics of training and probe. Ratings and times reach the report and the manifest only through here."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scoring.data.chunks import chunks
from scoring.splits.division import Division
from scoring.splits.labels import PROBE, TRAINING

_MOST_BARS = 40
_RATING_BINS = 20
_SECONDS_A_DAY = 86_400


@dataclass(frozen=True)
class PublicRatings:
    """The public ratings in brief. Where the source has none, every row counts as a 1."""

    lowest: float
    highest: float
    whole: bool
    training_mean: float
    probe_mean: float
    deviation: float
    # Each rating and its count, or for many different ratings the middles of equal bins.
    histogram: list[tuple[float, int]]


def _values(division: Division, column: NDArray[Any], label: int) -> Iterator[NDArray[Any]]:
    for chunk in chunks(len(column)):
        if len(values := column[chunk][division.labels[chunk] == label]):
            yield values


def _public_values(division: Division, column: NDArray[Any]) -> Iterator[NDArray[Any]]:
    yield from _values(division, column, TRAINING)
    yield from _values(division, column, PROBE)


# The squares of absurd ratings may overflow. The report then has no deviation.
@np.errstate(over="ignore", invalid="ignore")
def public_ratings(division: Division) -> PublicRatings:
    """Read the ratings of training and probe, and no others."""
    column, sizes = division.entries.rating, division.sizes
    if column is None:
        return PublicRatings(1.0, 1.0, True, 1.0, 1.0, 0.0, [(1.0, sizes["training"] + sizes["probe"])])
    low, high, whole, squares = np.inf, -np.inf, True, 0.0
    sums = {TRAINING: 0.0, PROBE: 0.0}
    bars: Counter[float] = Counter()
    for label in sums:
        for chunk in _values(division, column, label):
            distinct, counts = np.unique(chunk, return_counts=True)
            # The column is float32 or float64 according to all ratings, hidden ones too. That must not show.
            values = distinct.astype(np.float64) + 0.0
            low, high = min(low, values[0]), max(high, values[-1])
            whole = whole and are_whole(values)
            sums[label] += (values * counts).sum()
            squares += (values * values * counts).sum()
            if len(bars) <= _MOST_BARS:
                bars.update(dict(zip(values.tolist(), counts.tolist(), strict=True)))
    rows = sizes["training"] + sizes["probe"]
    histogram = sorted(bars.items()) if len(bars) <= _MOST_BARS else _bins(division, column, low, high)
    return PublicRatings(
        lowest=float(low),
        highest=float(high),
        whole=whole,
        training_mean=float(sums[TRAINING] / sizes["training"]),
        probe_mean=float(sums[PROBE] / sizes["probe"]),
        deviation=float(np.sqrt(max(squares / rows - (sum(sums.values()) / rows) ** 2, 0))),
        histogram=histogram,
    )


def are_whole(values: NDArray[np.floating[Any]]) -> bool:
    """Say whether the values can be written as integers."""
    return bool(((values == np.rint(values)) & (np.abs(values) < 2**53)).all())


def _bins(division: Division, column: NDArray[Any], low: float, high: float) -> list[tuple[float, int]]:
    width = high / _RATING_BINS - low / _RATING_BINS
    counts = np.zeros(_RATING_BINS, np.int64)
    for values in _public_values(division, column):
        bins = ((values.astype(np.float64) - low) / width).astype(np.int64)
        counts += np.bincount(np.minimum(bins, _RATING_BINS - 1), minlength=_RATING_BINS)
    return [(float(low + (number + 0.5) * width), int(count)) for number, count in enumerate(counts)]


def days_since_1970(ticks: NDArray[Any], ticks_per_second: int) -> NDArray[np.int64]:
    """Return the UTC day of each time."""
    return ticks.astype(np.int64) // (_SECONDS_A_DAY * ticks_per_second)


def time_histogram(division: Division) -> list[dict[str, Any]]:
    """Count training and probe rows in equal runs of whole days. Empty unless dates are published."""
    column, ticks = division.entries.time, division.entries.ticks_per_second
    if column is None or division.settings.publish_times == "none" or division.entries.time_is_order:
        return []
    ends = days_since_1970(np.array([(t.min(), t.max()) for t in _public_values(division, column)]), ticks)
    first, span = int(ends.min()), int(ends.max() - ends.min()) + 1
    width = -(-span // _MOST_BARS)
    starts = np.arange(first, first + span, width)
    counts = np.zeros((2, len(starts)), np.int64)
    for label in (TRAINING, PROBE):
        for times in _values(division, column, label):
            counts[label] += np.bincount(
                (days_since_1970(times, ticks) - first) // width, minlength=len(starts)
            )
    return [
        {"date": str(start), "training": int(training), "probe": int(probe)}
        for start, training, probe in zip(starts.astype("datetime64[D]"), *counts, strict=True)
    ]
