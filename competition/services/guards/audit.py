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
    name = actor if isinstance(actor, str) else actor.username
    Event.objects.create(
        competition=competition, actor=name, action=action, detail=detail, affects_entrants=affects_entrants
    )


def events(competition: Competition, *, for_organiser: bool) -> QuerySet[Event]:
    """The log, latest first. Entrants see the lines that affect them."""
    lines = competition.events.order_by("-id")
    return lines if for_organiser else lines.filter(affects_entrants=True)


def moment(competition: Competition, at: datetime) -> str:
    """A time as messages and the log give it: in the competition's zone, which is named."""
    return f"{at.astimezone(competition.zone):%Y-%m-%d %H:%M} {competition.time_zone}"


def named_moment(competition: Competition, at: datetime) -> Moment:
    """A time for a refusal's message."""
    return Moment(at, moment(competition, at))
