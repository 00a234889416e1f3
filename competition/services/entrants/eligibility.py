"""Taking a team's rank away, and giving it back: for organisers in it, and by disqualification."""

from django.db.models import Q

from competition.models import Competition, Job, Team, User
from competition.services.guards import access, audit, consequences, failures, notices
from competition.services.guards.errors import AlreadyDone, Refusal, WrongState
from competition.services.guards.locking import locked
from competition.services.queue import leases
from competition.services.submissions import best_entries, last_call


def require_no_reveal_under_way(competition: Competition) -> None:
    """Refuse to take someone out between the start of a reveal and its end, when the grade sheet is stored."""
    if competition.reveal_started_at and not competition.revealed_at:
        raise WrongState(
            f"The reveal of {competition.title} has started. Try again once its results are out."
        )


def _read_again(competition: Competition, team: Team) -> Team:
    """Read a team under the lock, or refuse if its standing can no longer change."""
    if failures.results_are_fixed(competition):
        raise WrongState("The reveal has started, so the entries are fixed.")
    return access.read_team_again(competition, team)


def unrank_team_of(competition: Competition, user: User) -> None:
    """Unrank the team of someone who has become an organiser. Call this under the lock."""
    team = access.team_of(user, competition)
    if team is None or not team.is_ranked or competition.revealed_at:
        return
    members = [member.username for member in access.members(team)]
    if len(members) > 1 or team.submissions.exists():
        consequences.warn(
            f"In {competition.title}, the team {team.name} ({', '.join(members)}) loses its rank, and cannot win. "
            f"Once {user.username} no longer organises, or has left the team, it can be ranked again under Teams."
        )
    best_entries.set_standing(competition, team, Team.Standing.UNRANKED)
    audit.record(competition, audit.AUTOMATIC, "unranked a team", f"{team.name} now has an organiser in it.")
    notices.tell(
        team, f"{user.username} now has an organiser's rights here, so your team is no longer ranked."
    )
    # A worker may have read the team as ranked, or be about to before this commits.
    leases.restart(competition.jobs.pending(Job.Kind.REVEAL))


def rank_again(team: Team, actor: audit.Actor) -> None:
    """Rank a team whose organiser has stepped down or left. Its members no longer count as former organisers."""
    with locked(team.competition_id) as competition:
        team = _read_again(competition, team)
        members = access.members(team)
        if team.is_ranked:
            raise AlreadyDone(f"{team.name} is ranked already.")
        if team.standing != Team.Standing.UNRANKED or not members:
            raise WrongState("Only an unranked team with members can be ranked again.")
        if organiser := access.organisers_among(members, competition).first():
            raise WrongState(f"{organiser.username} is an organiser, so {team.name} cannot be ranked.")
        senders = User.objects.filter(charged_submissions__team=team)
        involved = User.objects.filter(Q(pk__in=senders) | Q(pk__in=members))
        names = ", ".join(map(str, access.unrankable_among(involved, competition).order_by("pk")))
        detail = f"{team.name} is ranked again, with all of its entries."
        if names:
            detail += f" It has or had in it people who could see what organisers see: {names}."
        consequences.warn(f"{detail} Entrants see this in the log.")
        competition.former_organisers.remove(*members)
        audit.record(competition, actor, "ranked a team again", detail)
        notices.tell(team, "Your team is ranked again.")
        restore(competition, team)


def restore(competition: Competition, team: Team) -> None:
    """Rank a team, unless it is empty or has a present or former organiser in it. Call this under the lock."""
    members = access.members(team)
    can_rank = members.exists() and not access.unrankable_among(members, competition).exists()
    standing = Team.Standing.RANKED if can_rank else Team.Standing.UNRANKED
    best_entries.set_standing(competition, team, standing)
    last_call.begin(competition)


def disqualify(team: Team, actor: audit.Actor, reason: str) -> None:
    """Take a ranked team off the boards. A prize or a last call that it has brought about stands."""
    if not reason.strip():
        raise Refusal("Give a reason. Entrants will see it.", field="reason")
    with locked(team.competition_id) as competition:
        team = _read_again(competition, team)
        if team.is_disqualified:
            raise AlreadyDone(f"{team.name} is disqualified already.")
        if not team.is_ranked:
            raise WrongState("Only a ranked team can be disqualified.")
        best_entries.set_standing(competition, team, Team.Standing.DISQUALIFIED, reason=reason[:500])
        audit.record(competition, actor, "disqualification", f"{team.name}: {reason[:500]}")


def reinstate(team: Team, actor: audit.Actor) -> None:
    """Undo a disqualification."""
    with locked(team.competition_id) as competition:
        team = _read_again(competition, team)
        if not team.is_disqualified:
            raise AlreadyDone(f"{team.name} is not disqualified.")
        audit.record(competition, actor, "reinstatement", team.name)
        restore(competition, team)
