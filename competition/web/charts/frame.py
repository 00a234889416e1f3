"""What all charts share: caption, axes, legend and a description for those who cannot see it."""

from collections.abc import Iterable, Sequence
from itertools import cycle

from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from competition.web.charts.scales import Scale

_TONES = ("first", "second", "third", "fourth")


def tone(chosen: str, index: int) -> str:
    return chosen or _TONES[index % len(_TONES)]


def percent(place: float) -> str:
    return f"{place:.2f}%"


def joined(parts: Iterable[SafeString]) -> SafeString:
    return format_html_join("", "{}", ((part,) for part in parts))


def y_ticks(scale: Scale) -> SafeString:
    return format_html_join(
        "",
        '<line class="chart-grid" x1="0" x2="100%" y1="{0}" y2="{0}"/>'
        '<text class="chart-tick" x="-8" y="{0}" dy="0.32em" text-anchor="end">{1}</text>',
        ((percent(100 - scale.place(value)), text) for value, text in scale.ticks),
    )


def x_ticks(ticks: Sequence[tuple[float, str]]) -> SafeString:
    """Draw ticks from their places and texts. Where they would crowd a narrow chart, every other one gives way."""
    crowded = sum(len(text) + 2 for _, text in ticks) > 36
    minor = " chart-minor" if crowded else ""
    return format_html_join(
        "",
        '<line class="chart-axis" x1="{0}" x2="{0}" y1="100%" y2="102%"/>'
        '<text class="chart-tick{1}" x="{0}" y="100%" dy="1.5em" text-anchor="middle">{2}</text>',
        ((percent(place), kind, text) for (place, text), kind in zip(ticks, cycle(("", minor)))),
    )


def legend(entries: Iterable[tuple[str, str, str]]) -> SafeString:
    """Draw a legend. Each entry is a kind of mark ("block", "line", "rule" or "dot"), a tone and a text."""
    items = format_html_join("", '<li><span class="chart-key chart-key-{} tone-{}"></span>{}</li>', entries)
    return format_html('<ul class="chart-legend">{}</ul>', items) if items else items


def figure(title: str, *parts: SafeString) -> SafeString:
    return format_html('<figure class="chart"><figcaption>{}</figcaption>{}</figure>', title, joined(parts))


def empty(title: str) -> SafeString:
    return figure(title, SafeString('<p class="chart-empty">There is nothing to plot yet.</p>'))


def plot(description: str, x_label: str, y_label: str, marks: Iterable[SafeString]) -> SafeString:
    """Put marks between the labels of two axes. `description` is for those who cannot see them."""
    return format_html(
        '<div class="chart-label">{}</div><div class="chart-frame">'
        '<svg class="chart-plot" role="img" aria-label="{}">{}'
        '<line class="chart-axis" x1="0" x2="100%" y1="100%" y2="100%"/></svg>'
        '</div><div class="chart-label chart-label-x">{}</div>',
        y_label,
        description,
        joined(marks),
        x_label,
    )
