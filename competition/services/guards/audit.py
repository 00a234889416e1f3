"""The append-only log of organisers' acts."""

from datetime import datetime

from django.db.models import QuerySet

from competition.models import Competition, Event, User
from competition.services.guards.errors import Moment

COMMAND_LINE = "command line"
AUTOMATIC = "automatic"

Actor = User | str


def record(
    competition: Competition, actor: Actor, action: str, detail: str = "", *, affects_entrants: bool = True
) -> None:
    """Add a line to the log. Entrants see it unless `affects_entrants` is False."""
    competition.events.create(
        actor=str(actor), action=action, detail=detail, affects_entrants=affects_entrants
    )


def events(competition: Competition, *, for_organiser: bool) -> QuerySet[Event]:
    """Return the log, latest first. Entrants see the lines that affect them."""
    lines = competition.events.order_by("-id")
    return lines if for_organiser else lines.filter(affects_entrants=True)


def format_time(competition: Competition, at: datetime) -> str:
    """Write a time as messages and the log give it: in the competition's zone, which is named."""
    return f"{at.astimezone(competition.zone):%Y-%m-%d %H:%M} {competition.time_zone}"


def named_moment(competition: Competition, at: datetime) -> Moment:
    """Return a time for a refusal's message, which a page can show in the viewer's zone."""
    return Moment(at, format_time(competition, at))
