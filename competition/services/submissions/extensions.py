"""Giving one team more time: for a milestone, for the close, or for its hand-ins."""

from datetime import datetime

from django.db.models import Q, QuerySet
from django.utils import timezone

from competition.models import Competition, Extension, Milestone, State, Team
from competition.services.guards import access, audit, chain, consequences, notices
from competition.services.guards.errors import AlreadyDone, Refusal, WrongState
from competition.services.guards.locking import locked
from competition.services.queue import news
from competition.services.submissions import milestones

Deadline = Extension.Deadline


def listed(competition: Competition) -> QuerySet[Extension]:
    rows = Extension.objects.filter(team__competition=competition)
    return rows.select_related("team", "milestone").order_by("until", "pk")


def choices(competition: Competition) -> dict[str, str]:
    """Return the deadlines that can be extended: the word that `grant` takes, and a label."""
    found = {}
    if not competition.reveal_started_at:
        found = {milestone.name: milestone.name for milestone in competition.milestones.order_by("at")}
        found[Deadline.CLOSE.value] = "The close"
    if competition.hand_in_megabytes and not competition.archived_at:
        found[Deadline.HAND_INS.value] = "Hand-ins"
    return found


def grant(team: Team, actor: audit.Actor, deadline: str, until: datetime) -> Extension:
    """Set a team's own time for a deadline, in place of any earlier extension. Entrants see it in the log."""
    milestones.require_future(until)
    with locked(team.competition_id) as competition:
        team = _read_team(competition, team)
        if deadline not in (offered := choices(competition)):
            if competition.reveal_started_at:
                raise WrongState("The reveal has started, so the entries are fixed.")
            raise Refusal(f"Choose a deadline from: {', '.join(offered)}.", field="deadline")
        milestone = competition.milestones.filter(name=deadline).first()
        kind = Deadline.MILESTONE if milestone else deadline
        earlier = team.extensions.filter(deadline=kind, milestone=milestone)
        if earlier.filter(until=until).exists():
            raise AlreadyDone(f"{team.name} has until then already.")
        _require_later(competition, kind, milestone, until)
        if milestone:
            _thaw(milestone, team)
        earlier.delete()
        extension = team.extensions.create(deadline=kind, milestone=milestone, until=until)
        when = audit.format_time(competition, until)
        _tell(extension, actor, "gave a team more time", f"has until {when} for {extension.deadline_name}.")
        return extension


def end(extension: Extension, actor: audit.Actor) -> None:
    """End an extension now. What the team has sent under it counts."""
    with locked(extension.team.competition_id) as competition:
        found = listed(competition).filter(pk=extension.pk, until__gt=timezone.now()).first()
        if found is None:
            raise AlreadyDone("That extension has ended.")
        consequences.warn(f"{found.team.name} has no more time for {found.deadline_name}, from now on.")
        if competition.auto_reveal and competition.state == State.CLOSED and found.deadline == Deadline.CLOSE:
            consequences.warn(
                "The reveal is automatic, and starts once no extension is running. It cannot be undone."
            )
        found.until = timezone.now()
        found.save(update_fields=["until"])
        _tell(found, actor, "ended an extension", f"no longer has more time for {found.deadline_name}.")


def _tell(extension: Extension, actor: audit.Actor, action: str, words: str) -> None:
    team = extension.team
    if extension.deadline != Deadline.HAND_INS:
        deadline = extension.milestone.name if extension.milestone else Deadline.CLOSE.value
        chain.sign(team.competition, "extension", team=team.pk, deadline=deadline, until=extension.until)
    audit.record(team.competition, actor, action, f"{team.name} {words}")
    notices.tell(team, f"Your team {words}")
    news.send(team.competition, "your team's deadline has moved", f"Your team {words}", team=team)


def _read_team(competition: Competition, team: Team) -> Team:
    found = access.read_team_again(competition, team)
    if found.model:
        raise WrongState(f"{team.name} is a baseline, and has no deadline.")
    return found


def _require_later(competition: Competition, kind: str, milestone: Milestone | None, until: datetime) -> None:
    usual = competition.closes_at
    if milestone:
        usual = milestone.at
    elif kind == Deadline.HAND_INS:
        usual = competition.hand_ins_due_at or usual
    if usual is None:
        raise Refusal("That deadline is not set, so every team has time.", field="deadline")
    if until <= usual:
        raise Refusal(
            f"Everyone has until {audit.format_time(competition, usual)}. Choose a later time.", field="at"
        )


def _thaw(milestone: Milestone, team: Team) -> None:
    """Drop a team's record of a milestone that has passed, so that it is frozen again at its own time."""
    members = team.memberships.values("user")
    records = list(milestone.teams.filter(Q(team=team) | Q(members__in=members)).distinct())
    if len(records) > 1 or any(r.team_id != team.pk or r.members.exclude(pk__in=members) for r in records):
        raise WrongState(
            f"{team.name} has other members than it had at {milestone.name}, so it cannot have more time for it."
        )
    for record in records:
        consequences.warn(
            f"{team.name} is frozen afresh for {milestone.name}, which can change the ranks there."
        )
        record.delete()
    Milestone.objects.filter(pk=milestone.pk).update(is_settled=False)
