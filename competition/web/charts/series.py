"""Lines, steps and scatters."""

import math
from collections.abc import Sequence
from datetime import datetime
from itertools import groupby
from typing import Any, Literal, NamedTuple

from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from competition.web.charts import frame
from competition.web.charts.scales import Axis, Scale, Value, as_number, fit_scale, in_full
from scoring.data.phrases import counted

_MOST_DOTS = 600
_MOST_DOTS_ON_A_LINE = 60
_COLUMNS = 200
_PLAIN = Axis()


class Series(NamedTuple):
    """Points of x, y and perhaps a label to show on hover. One without finite values is left out."""

    name: str
    points: Sequence[tuple[Any, ...]]
    tone: str = ""


class Rule(NamedTuple):
    """A horizontal line, such as a reference score. One without a value is left out."""

    label: str
    y: float | None
    tone: str = "muted"


class _Point(NamedTuple):
    x: Value
    y: float
    label: str = ""


class _Mark(NamedTuple):
    """A point in percent of the plot, from its top left corner."""

    left: float
    top: float
    label: str


def series_chart(
    title: str,
    series: Sequence[Series],
    *,
    x: Axis = _PLAIN,
    y: Axis = _PLAIN,
    style: Literal["line", "step", "dot"] = "line",
    rules: Sequence[Rule] = (),
    diagonal: bool = False,
) -> SafeString:
    """Draw points joined in order, as steps that hold until the next point or the edge, or as dots.

    `diagonal` gives both axes one range and draws y = x. Of crowded dots, the first given are kept.
    """
    shown = []
    for index, one in enumerate(series):
        if points := [_Point(*p) for p in one.points if _can_show(p[0], x) and _can_show(p[1], y)]:
            shown.append((one.name, frame.tone(one.tone, index), points))
    if not shown:
        return frame.empty(title)
    levels = [
        (label, level, tone) for label, level, tone in rules if level is not None and _can_show(level, y)
    ]
    xs: list[Value] = [point.x for *_, points in shown for point in points]
    ys: list[Value] = [point.y for *_, points in shown for point in points]
    ys += [level for _, level, _ in levels]
    if diagonal:
        xs = ys = xs + ys
    across, up = fit_scale(x, xs), fit_scale(y, ys)
    marks = [frame.y_ticks(up), frame.x_ticks([(across.place(at), text) for at, text in across.ticks])]
    if diagonal:
        marks.append(_diagonal(across, up))
    marks += [_rule(tone, 100 - up.place(level)) for _, level, tone in levels]
    for _, tone, points in shown:
        placed = [_Mark(across.place(p.x), 100 - up.place(p.y), p.label) for p in points]
        drawn = _dots(_spread_out(placed)) if style == "dot" else _line(placed, step=style == "step")
        marks.append(format_html('<g class="tone-{}">{}</g>', tone, drawn))
    key = "dot" if style == "dot" else "line"
    keys = [(key, tone, name) for name, tone, _ in shown if len(shown) + len(levels) > 1]
    keys += [("rule", tone, f"{label} {in_full(level)}") for label, level, tone in levels]
    description = " ".join([f"{title}.", *(_describe(name, points, x, y) for name, _, points in shown)])
    zone = f" ({x.zone})" if isinstance(xs[0], datetime) else ""
    return frame.figure(title, frame.plot(description, x.label + zone, y.label, marks), frame.legend(keys))


def _can_show(value: Value | None, axis: Axis) -> bool:
    return value is not None and math.isfinite(as_number(value)) and (not axis.log or as_number(value) > 0)


def _describe(name: str, points: list[_Point], x: Axis, y: Axis) -> str:
    def span(axis: Axis, values: list[Value]) -> str:
        low, high = (in_full(pick(values, key=as_number), axis.zone) for pick in (min, max))
        extent = low if low == high else f"from {low} to {high}"
        return f"{axis.label or 'values'} {extent}"

    ranges = f"{span(y, [p.y for p in points])}; {span(x, [p.x for p in points])}"
    return f"{name}: {counted(len(points), 'point')}; {ranges}."


def _rule(tone: str, top: float) -> SafeString:
    return format_html(
        '<line class="chart-rule tone-{0}" x1="0" x2="100%" y1="{1}" y2="{1}"/>', tone, frame.percent(top)
    )


def _diagonal(across: Scale, up: Scale) -> SafeString:
    ends = max(across.low, up.low), min(across.high, up.high)
    return format_html(
        '<line class="chart-rule tone-muted" x1="{}" x2="{}" y1="{}" y2="{}"/>',
        *(frame.percent(across.place(end)) for end in ends),
        *(frame.percent(100 - up.place(end)) for end in ends),
    )


def _outline(marks: list[_Mark]) -> list[_Mark]:
    """Keep, of each narrow column, the first, last, highest and lowest points: all that can be seen."""
    kept = []
    for _, group in groupby(marks, key=lambda mark: int(mark.left * _COLUMNS / 100)):
        column = list(group)
        by_height = sorted(range(len(column)), key=lambda index: column[index].top)
        kept += [column[index] for index in sorted({0, by_height[0], by_height[-1], len(column) - 1})]
    return kept


def _line(marks: list[_Mark], *, step: bool) -> SafeString:
    first, *rest = _outline(marks)
    move, end = ("H{:.2f}V{:.2f}", "H100") if step else ("L{:.2f} {:.2f}", "")
    path = f"M{first.left:.2f} {first.top:.2f}" + "".join(move.format(m.left, m.top) for m in rest)
    # A path cannot be placed by percentages, so it is stretched instead, and its stroke is not.
    line = format_html(
        '<svg viewBox="0 0 100 100" preserveAspectRatio="none"><path class="chart-line" d="{}"/></svg>',
        path + end,
    )
    dots = [mark for mark in marks if mark.label or len(marks) == 1]
    return line + _dots(dots[-_MOST_DOTS_ON_A_LINE:])


def _spread_out(marks: list[_Mark]) -> list[_Mark]:
    """Keep one point for each cell of a grid, so that thinning takes from crowds and never an outlier."""
    kept, cell = marks, 0.25
    while len(kept) > _MOST_DOTS:
        cells: dict[tuple[float, float], _Mark] = {}
        for mark in kept:
            cells.setdefault((mark.left // cell, mark.top // cell), mark)
        kept, cell = list(cells.values()), cell * 1.5
    return kept


def _dots(marks: list[_Mark]) -> SafeString:
    return format_html_join(
        "",
        '<circle class="chart-dot" cx="{}" cy="{}" r="4">{}</circle>',
        (
            (frame.percent(left), frame.percent(top), label and format_html("<title>{}</title>", label))
            for left, top, label in marks
        ),
    )
