"""What a chart is given.

A `tone` names a colour of the stylesheet: "first", "second", "third", "fourth", "muted" or "target",
or that of a set: "training", "probe", "quiz" or "test".
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from typing import NamedTuple

Value = float | datetime


class Point(NamedTuple):
    x: Value
    y: float | None  # a point without a finite value is left out
    label: str = ""  # shown on hover


@dataclass(frozen=True)
class Series:
    name: str
    points: Sequence[Point | tuple[Value, float | None] | tuple[Value, float | None, str]]
    tone: str = ""  # by default, the next colour


@dataclass(frozen=True)
class Axis:
    """An axis of datetimes is a time axis, read in `zone`. It always reaches `low` and `high`."""

    label: str = ""
    low: Value | None = None
    high: Value | None = None
    log: bool = False
    zone: tzinfo = UTC


@dataclass(frozen=True)
class Rule:
    """A horizontal line, such as a reference score. One without a value is left out."""

    label: str
    y: float | None
    tone: str = "muted"


class Bar(NamedTuple):
    label: str
    value: float
    tone: str = ""
