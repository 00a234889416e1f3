"""From values to places on an axis, and where its ticks go."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from itertools import count, takewhile

Value = float | datetime

_MOST_TICKS = 6
_DAY = 86_400
_MINUTE_STEPS = (1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720, 1440, 2880, 5760, 10_080, 20_160)
_MONTH_STEPS = (1, 2, 3, 6, 12, 24, 60, 120, 240, 600, 1200, 6000, 24_000)


@dataclass(frozen=True)
class Axis:
    """What an axis shows. It always reaches `low` and `high`, and reads times in `zone`."""

    label: str = ""
    low: Value | None = None
    high: Value | None = None
    log: bool = False
    zone: tzinfo = UTC


def as_number(value: Value) -> float:
    return value.timestamp() if isinstance(value, datetime) else float(value)


def in_full(value: Value, zone: tzinfo | None = None) -> str:
    """Write a value in full, for descriptions and tooltips."""
    if isinstance(value, datetime):
        return f"{value.astimezone(zone or value.tzinfo):%Y-%m-%d %H:%M}"
    if abs(value) >= 1e15:
        return f"{value:.4g}"
    return f"{value:,.0f}" if value == round(value) else f"{value:,.4f}"


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    ticks: list[tuple[float, str]]
    log: bool = False

    def place(self, value: Value) -> float:
        """Return a value's place, from 0 at the low end to 100 at the high end."""
        at, low, high = as_number(value), self.low, self.high
        if self.log:
            at, low, high = map(math.log, (at, low, high))
        return 100 * (at - low) / (high - low)


def fit_scale(axis: Axis, values: Sequence[Value]) -> Scale:
    """Return a scale that holds all the values, with ticks at round ones."""
    values = [*values, *(end for end in (axis.low, axis.high) if end is not None)]
    low, high = min(map(as_number, values)), max(map(as_number, values))
    if isinstance(values[0], datetime):
        return _time_scale(low, high, axis.zone)
    return _log_scale(low, high) if axis.log else _linear_scale(low, high)


def _tick_text(value: float, step: float) -> str:
    if abs(value) >= 1e12:
        return f"{value:.3g}"
    for size, suffix in ((1e9, "bn"), (1e6, "M"), (1e3, "k")):
        if abs(value) >= size and step >= size / 10:
            return f"{value / size:g}{suffix}"
    return f"{value:,.{max(0, -math.floor(math.log10(step) + 1e-9))}f}"


def _linear_scale(low: float, high: float) -> Scale:
    if high - low <= abs(high) * 1e-9:
        margin = abs(high) * 0.05 or 1
        low, high = low - margin, high + margin
    least = (high - low) / (_MOST_TICKS - 1)
    unit = 10.0 ** math.floor(math.log10(least))
    step = next(unit * times for times in (1, 2, 5, 10) if unit * times >= least * (1 - 1e-9))
    first, last = math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9)
    ticks = [(index * step, _tick_text(index * step, step)) for index in range(first, last + 1)]
    return Scale(first * step, last * step, ticks)


def _log_scale(low: float, high: float) -> Scale:
    first = math.floor(math.log10(low))
    top = max(high, 10.0 ** (first + 1))
    powers = range(first, math.floor(math.log10(top)) + 1)
    shown = [10.0**power for power in powers[:: math.ceil(len(powers) / _MOST_TICKS)]]
    return Scale(10.0**first, top, [(value, _tick_text(value, value)) for value in shown], log=True)


def _time_scale(low: float, high: float, zone: tzinfo) -> Scale:
    if high - low < 240:
        low, high = low - 120, high + 120
    start, least = datetime.fromtimestamp(low, zone), (high - low) / _MOST_TICKS
    minutes = next((step for step in _MINUTE_STEPS if step * 60 > least), None)
    endless = _clock_ticks(start, minutes) if minutes else _month_ticks(start, least)
    ticks = takewhile(lambda tick: tick[0] <= high, endless)
    return Scale(low, high, [(at, text) for at, text in ticks if at >= low])


def _clock_ticks(start: datetime, minutes: int) -> Iterator[tuple[float, str]]:
    midnight = start.replace(hour=0, minute=0, second=0, microsecond=0)
    for index in count(start.hour * 60 // minutes):
        at = midnight + timedelta(minutes=index * minutes)
        text = f"{at:%H:%M}" if at.hour or at.minute else f"{at.day} {at:%b}"
        yield at.timestamp(), text


def _month_ticks(start: datetime, least: float) -> Iterator[tuple[float, str]]:
    months = next(step for step in _MONTH_STEPS if step * 30.5 * _DAY > least)
    for month in range(max(start.year * 12 // months, math.ceil(24 / months)) * months, 9999 * 12, months):
        at = datetime(month // 12, month % 12 + 1, 1, tzinfo=start.tzinfo)
        text = str(at.year) if months >= 12 else f"{at:%b %Y}"
        yield at.timestamp(), text
