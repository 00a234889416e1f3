"""How many submissions a team has left.

A submission counts against its team and against everyone who was in the team at the time, wherever they go.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from django.conf import settings
from django.db.models import Q, Sum
from django.utils import timezone

from competition.models import Competition, Membership, Submission, Team
from competition.services.guards import audit, deadlines
from competition.services.guards.errors import OverLimit, WrongState

_INVALID_WINDOW_MINUTES = 10
_LEAST_QUEUED_BYTES = 256 * 2**20


@dataclass(frozen=True)
class Quota:
    """What a team has left. None means no limit."""

    left_today: int | None
    left_in_total: int | None
    resets_at: datetime
    # The competition closes before the daily limit resets.
    is_last_day: bool
    # The day of each submission that counts.
    used: list[date]

    @property
    def left(self) -> int | None:
        return min((n for n in (self.left_today, self.left_in_total) if n is not None), default=None)


def _day(competition: Competition, at: datetime) -> date:
    return at.astimezone(competition.zone).date()


def _used(competition: Competition, teams: Sequence[Team], *, late: bool) -> list[date]:
    """Return the day of each submission that counts against these teams."""
    if not competition.daily_limit and not competition.total_limit:
        return []
    members = Membership.objects.filter(team__in=teams).values("user")
    theirs = Submission.objects.filter(team__in=teams), Submission.objects.filter(charged__in=members)
    # Narrowed here, not in SQL, where SQLite would choose to scan the whole competition's submissions.
    found = {
        pk: created_at
        for rows in theirs
        for pk, created_at, competition_id, status, was_late in rows.values_list(
            "pk", "created_at", "competition", "status", "late"
        )
        if competition_id == competition.pk and status in Submission.USES_QUOTA and was_late == late
    }
    return [_day(competition, at) for at in found.values()]


def remaining(competition: Competition, team: Team, *others: Team) -> Quota:
    """Return what a team has left, or what several would have as one.

    After the reveal this is the quota of late submissions, which have the daily limit only.
    """
    late = competition.revealed_at is not None
    today = _day(competition, timezone.now())
    used = _used(competition, [team, *others], late=late)
    daily, total = competition.daily_limit, competition.total_limit
    resets_at = datetime.combine(today + timedelta(days=1), time.min, competition.zone)
    left_today = max(daily - used.count(today), 0) if daily else None
    left_in_total = max(total - len(used), 0) if total and not late else None
    is_last_day = not late and competition.closes_at is not None and competition.closes_at <= resets_at
    if is_last_day:
        is_last_day = (
            not deadlines.past_the_close(competition).filter(team=team, until__gt=resets_at).exists()
        )
    return Quota(left_today, left_in_total, resets_at, is_last_day, used)


def require_room(competition: Competition, team: Team) -> None:
    """Refuse an upload that is over a limit."""
    quota = remaining(competition, team)
    if quota.left_in_total == 0:
        raise OverLimit(f"Your team has used its total limit of {competition.total_limit}.")
    if quota.left_today == 0:
        resets = audit.named_moment(competition, quota.resets_at)
        used = f"Your team has used its daily limit of {competition.daily_limit}."
        if quota.is_last_day:
            raise OverLimit(f"{used} The competition closes before it resets.")
        raise OverLimit(f"{used} It resets at {resets}.", moment=resets)
    since = timezone.now() - timedelta(minutes=_INVALID_WINDOW_MINUTES)
    recent = team.submissions.filter(created_at__gte=since, status=Submission.Status.INVALID)
    if recent.count() >= settings.INVALID_UPLOAD_LIMIT:
        raise OverLimit(
            f"Your team has sent {settings.INVALID_UPLOAD_LIMIT} invalid files in {_INVALID_WINDOW_MINUTES} "
            "minutes. Wait a little, and try the file with `holdout check` first."
        )


def require_space(team: Team, size: int, size_limit: int) -> None:
    """Refuse an upload that would leave a team with too much in the queue, or stored."""
    sizes = team.submissions.exclude(file="").aggregate(
        stored=Sum("size", default=0), queued=Sum("size", default=0, filter=Q(status__in=Submission.PENDING))
    )
    if sizes["queued"] + size > max(_LEAST_QUEUED_BYTES, 2 * size_limit):
        raise OverLimit(
            "Your team has too much waiting to be scored. Send this once those have their scores."
        )
    if sizes["stored"] + size > settings.TEAM_STORAGE_BYTES:
        raise OverLimit(
            f"Your team's files would take more than the {settings.TEAM_STORAGE_BYTES:,} bytes that one team may "
            "store. Compress this one, or ask the organisers."
        )


def require_room_to_merge(competition: Competition, together: Quota) -> None:
    """Refuse teams that together have used more than one team could have: in all, today, or before today."""
    used = together.used
    if competition.total_limit and len(used) > competition.total_limit:
        raise WrongState(
            f"Together the teams have made {len(used)} submissions, "
            f"more than the {competition.total_limit} that one team may make."
        )
    if not competition.daily_limit or not competition.published_at:
        return
    today = _day(competition, timezone.now())
    opened = max(competition.published_at, competition.opens_at or competition.published_at)
    first_day = _day(competition, opened)
    earlier_days = max((today - first_day).days, 0)
    for count, allowed, when in (
        (used.count(today), competition.daily_limit, "today"),
        (len(used) - used.count(today), competition.daily_limit * earlier_days, "before today"),
    ):
        if count > allowed:
            excess = (
                f"Together the teams made {count} submissions {when}, and one team could have made {allowed}."
            )
            days_needed = max(math.ceil(len(used) / competition.daily_limit), earlier_days + 1)
            raise _too_early_to_merge(competition, excess, first_day + timedelta(days=days_needed))


def _too_early_to_merge(competition: Competition, excess: str, day: date) -> WrongState:
    """Build the refusal, which says when unused quota will have made up the difference, if it does in time."""
    start = audit.named_moment(competition, datetime.combine(day, time.min, competition.zone))
    if any(end and end <= start.at for end in (competition.merger_deadline, competition.closes_at)):
        return WrongState(f"{excess} Teams are fixed before unused quota could make up the difference.")
    return WrongState(f"{excess} If neither submits again, they can merge from {start}.", moment=start)
