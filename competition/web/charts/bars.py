"""Columns, and the parts of a whole."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from competition.web.charts import frame
from competition.web.charts.scales import Axis, fit_scale, in_full

_ROOM_FOR_LABELS = 60  # characters
_MOST_DESCRIBED = 12
_RECTANGLE = '<rect class="chart-bar tone-{}" x="{}" width="{}" y="{}" height="{}"><title>{}</title></rect>'


class Bar(NamedTuple):
    label: str
    value: float
    tone: str = ""


def _text(bar: Bar) -> str:
    return f"{bar.label}: {in_full(bar.value)}"


def bar_chart(title: str, bars: Sequence[Bar], *, x_label: str = "", y_label: str = "") -> SafeString:
    bars = [bar for bar in bars if math.isfinite(bar.value)]
    if not bars:
        return frame.empty(title)
    values = [bar.value for bar in bars]
    least_top = 0 if any(values) else 1
    up, width = fit_scale(Axis(low=0, high=least_top), values), 100 / len(bars)
    columns = []
    for index, bar in enumerate(bars):
        foot, head = sorted((up.place(0), up.place(bar.value)))
        box = ((index + 0.12) * width, 0.76 * width, 100 - head, head - foot)
        columns.append((bar.tone or "first", *map(frame.percent, box), _text(bar)))
    stride = math.ceil(sum(len(bar.label) + 2 for bar in bars) / _ROOM_FOR_LABELS)
    ticks = [((index + 0.5) * width, bar.label) for index, bar in enumerate(bars)][::stride]
    if len(bars) <= _MOST_DESCRIBED:
        described = "; ".join(map(_text, bars))
    else:
        tallest = max(bars, key=lambda bar: bar.value)
        described = f"From {bars[0].label} to {bars[-1].label}. The tallest is {_text(tallest)}"
    marks = [frame.y_ticks(up), frame.x_ticks(ticks), format_html_join("", _RECTANGLE, columns)]
    return frame.figure(title, frame.plot(f"{title}. {described}.", x_label, y_label, marks))


def share_chart(title: str, parts: Sequence[Bar]) -> SafeString:
    """Draw one strip divided among the parts. Its legend gives each part's size and share."""
    total = sum(part.value for part in parts)
    if not total:
        return frame.empty(title)
    boxes, keys, left = [], [], 0.0
    for index, part in enumerate(parts):
        tone, width = frame.tone(part.tone, index), 100 * part.value / total
        text = f"{_text(part)} ({width:.1f}%)"
        boxes.append((tone, frame.percent(left), frame.percent(width), "0", "100%", text))
        keys.append(("block", tone, text))
        left += width
    rectangles = format_html_join("", _RECTANGLE, boxes)
    strip = format_html('<svg class="chart-strip" aria-hidden="true">{}</svg>', rectangles)
    return frame.figure(title, strip, frame.legend(keys))
