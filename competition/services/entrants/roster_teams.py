"""Putting entrants in the teams that the roster sets. Call these under the lock."""

from collections import Counter, defaultdict
from dataclasses import replace

from competition.models import Competition, Invitation, Membership, Team
from competition.models.competitions import State
from competition.models.folding import fold
from competition.services.entrants import merging, team_names
from competition.services.entrants.teams import charge_for_past_entries, create_team
from competition.services.guards import audit, deadlines, names, notices


def place(competition: Competition, actor: audit.Actor, *, only: str = "") -> list[str]:
    """Bring together those who have joined and share a team, or `only` one. Return a line for each effect.

    A team goes to its `_destination` with its submissions. Its other students move alone, as if they had left.
    """
    rows = competition.roster.filter(team=only) if only else competition.roster.exclude(team="")
    if competition.state in (State.CLOSED, State.REVEALED):
        return ["The competition has closed, so the teams stay as they are."] if rows.exists() else []
    involved = competition.memberships.filter(user__in=rows.values("user")).values("team")
    members = competition.memberships.filter(team__in=involved)
    wanted = dict(competition.roster.filter(user__in=members.values("user")).values_list("user", "team"))
    by_team = defaultdict(list)
    for member in members.select_related("team", "user").order_by("pk"):
        by_team[member.team].append(member)
    extended = set(deadlines.running_extensions(competition).values_list("team", flat=True))
    hosts: dict[str, Team] = {}
    guests, leavers, effects = [], [], []
    for team, own in by_team.items():
        on_roster = [member for member in own if member.user_id in wanted]
        name = _destination(team, [wanted[member.user_id] for member in on_roster])
        others = [member for member in on_roster if wanted[member.user_id] != name]
        would_change = bool(others) or name in hosts
        if not team.is_ranked or (would_change and _has_more_time(team, hosts.get(name), extended)):
            effects.append(f"{team.name} stays as it is, since it is not ranked or an extension is running.")
            continue
        leavers += others
        if name and hosts.setdefault(name, team) != team:
            guests.append((hosts[name], team))
    effects += [_move(competition, member, hosts, wanted[member.user_id]) for member in leavers]
    effects += [_merge(competition, actor, host, guest) for host, guest in guests]
    for name, host in hosts.items():
        if not names.is_taken(competition, name):
            team_names.set_name(host, name)
    return effects


def _destination(team: Team, wanted: list[str]) -> str:
    """Return the roster's team that a team becomes: that of its own name, or else that of most of its students."""
    counts = Counter(wanted)
    return max(counts, key=lambda name: (fold(name) == team.folded_name, counts[name], name != ""))


def _has_more_time(team: Team, host: Team | None, extended: set[int]) -> bool:
    """Say whether an extension is a team's own, or would give it a second go at a milestone by way of its host."""
    return team.pk in extended or (host is not None and host.pk in extended and team.frozen.exists())


def _move(competition: Competition, member: Membership, hosts: dict[str, Team], name: str) -> str:
    old, user = member.team, member.user
    team_names.drop_name_of(competition, old, user)
    team = hosts.get(name) or create_team(competition, user, Team.Standing.RANKED)
    if name:
        hosts[name] = team
    merging.lapse_invitations_to(old, team)
    charge_for_past_entries(old, user)
    Membership.objects.filter(pk=member.pk).update(team=team)
    notices.unread(competition, user).delete()
    for told in (old, team):
        notices.tell(told, f"The roster has moved {user.username} from {old.name} to {name or team.name}.")
    return f"{user.username} leaves {old.name}, which keeps its submissions."


def _merge(competition: Competition, actor: audit.Actor, host: Team, guest: Team) -> str:
    """Merge two teams whatever their quotas, since the organisers ask for it."""
    is_newcomer = not guest.submissions.exists()
    queued = competition.submissions.pending().filter(team__in=[host, guest])
    if competition.uses_ladder and not is_newcomer and queued.exists():
        return (
            f"{guest.name} has not joined {host.name}, as a submission is in the queue. Import again shortly."
        )
    merger = merging.plan_merger(competition, Invitation(host=host, guest=guest))
    merging.merge(competition, actor, replace(merger, obstacle=None))
    if is_newcomer:  # so the host's Ladder is still one, and can be scored again
        Team.objects.filter(pk=host.pk).update(merged_after=host.merged_after)
    return f"{guest.name} joins {host.name}, with its submissions."
