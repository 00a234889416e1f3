"""The deadlines that hold for one team, which may have been given more time."""

from datetime import datetime

from django.db.models import QuerySet
from django.utils import timezone

from competition.models import Competition, Extension, Team
from competition.services.guards import audit
from competition.services.guards.errors import Refusal


def running_extensions(competition: Competition) -> QuerySet[Extension]:
    return Extension.objects.filter(team__competition=competition, until__gt=timezone.now())


def _for_team(team: Team, deadline: str, usual: datetime | None) -> datetime | None:
    if usual is None:
        return None
    return max([usual, *team.extensions.filter(deadline=deadline).values_list("until", flat=True)])


def close_for(competition: Competition, team: Team) -> datetime | None:
    """Return when a team's submissions end, if that is set."""
    return _for_team(team, Extension.Deadline.CLOSE, competition.closes_at)


def hand_ins_for(competition: Competition, team: Team) -> datetime | None:
    """Return when a team's hand-ins are due, if that is set."""
    usual = competition.hand_ins_due_at or close_for(competition, team)
    return _for_team(team, Extension.Deadline.HAND_INS, usual)


def past_the_close(competition: Competition) -> QuerySet[Extension]:
    """Return the extensions under which a team can still submit, and for which the reveal waits."""
    return running_extensions(competition).filter(deadline=Extension.Deadline.CLOSE)


def require_by_the_close(competition: Competition, at: datetime) -> None:
    """Refuse a time for a milestone or a prize that comes after the close."""
    if competition.closes_at and at > competition.closes_at:
        closes = audit.format_time(competition, competition.closes_at)
        raise Refusal(f"That is after the deadline, {closes}. Choose an earlier time.", field="at")
