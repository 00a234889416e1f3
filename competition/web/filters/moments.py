"""Times. The server writes them in UTC, and the browser rewrites them in the viewer's own zone."""

from datetime import UTC, datetime

from django import template
from django.utils.html import format_html

from competition.services.guards.errors import Refusal

register = template.Library()


def _time(at: datetime | None, style: str, clock: str = "%H:%M") -> str:
    if not at:
        return "–"
    at = at.astimezone(UTC)
    text = f"{at.day} {at:%b %Y}, {at.strftime(clock)} UTC"
    exact = at.isoformat(timespec="seconds")
    return format_html('<time datetime="{}" data-as="{}">{}</time>', exact, style, text)


@register.filter
def moment(at: datetime | None) -> str:
    return _time(at, "moment")


@register.filter
def to_the_second(at: datetime | None) -> str:
    return _time(at, "second", "%H:%M:%S")


@register.filter
def relative(at: datetime | None) -> str:
    """Write a time such as "3 hours ago" or "in 2 days"."""
    return _time(at, "relative")


@register.filter
def countdown(at: datetime | None) -> str:
    """Write a time such as "in 3 h 12 min 5 s", ticking."""
    return _time(at, "countdown")


@register.filter
def with_moment(refusal: Refusal | str) -> str:
    """Write a refusal's message with any time that it names in the viewer's zone."""
    if not isinstance(refusal, Refusal) or not refusal.moment:
        return str(refusal)
    before, _, after = str(refusal).partition(refusal.moment.text)
    return format_html("{}{}{}", before, moment(refusal.moment.at), after)
