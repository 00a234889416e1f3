"""Numbers as pages show them. A missing value is a dash."""

from typing import Any

from django import template
from django.utils.html import format_html

from scoring.data.phrases import counted
from scoring.metrics import parse_metric
from scoring.results.ranking import DECIMALS

register = template.Library()
register.filter(counted)

_MISSING = "–"


def _formatted(value: object, form: str) -> str:
    return format(value, form).replace("-", "−") if isinstance(value, int | float) else _MISSING


@register.filter
def score(value: float | None) -> str:
    return _formatted(value, f"z.{DECIMALS}f")


@register.filter
def number(value: int | None) -> str:
    return _formatted(value, ",")


@register.filter
def percent(fraction: float | None, decimals: int = 0) -> str:
    return _formatted(fraction, f"z.{decimals}%")


@register.filter
def exact_percent(fraction: float) -> str:
    """Write a percentage that someone chose, such as 10% or 2.5%."""
    return f"{100 * fraction:g}%"


@register.filter
def gain(fraction: float | None) -> str:
    """Write an improvement with its sign, such as +1.25%."""
    return _formatted(fraction, "+z.2%")


@register.filter
def movement(places: int) -> str:
    """Show places gained or lost as an arrow and a number."""
    arrow, word = ("▲", "up") if places > 0 else ("▼", "down")
    html = '<span class="{1}"><span aria-hidden="true">{0}</span><span class="visually-hidden">{1} </span>{2}</span>'
    return format_html(html, arrow, word, abs(places))


@register.filter
def metric_label(name: str) -> str:
    return parse_metric(name).label


@register.filter
def at_key(mapping: dict[str, object], key: str) -> object:
    return mapping.get(key)


@register.filter
def rank_range(row: Any) -> str:
    """Write the ranks that a row of the final board could hold, such as 2–5."""
    return "–".join(map(number, dict.fromkeys((row.rank_low, row.rank_high))))
