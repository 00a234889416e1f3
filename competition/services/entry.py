"""Letting people into a competition, as participants or as organisers."""

from competition.models import Competition, Entry, JoinRequest, Membership, Team, User
from competition.models.competitions import random_name
from competition.services import access, audit, bests, teams
from competition.services.errors import Forbidden, Refusal, WrongState
from competition.services.locking import locked


def join(visit: access.Visit) -> Team | None:
    """Accept the rules and get a team of one; None while an organiser's approval is awaited.

    It can be repeated. It also works after the close, since the data and late submissions stay useful.
    """
    user = visit.user
    if not isinstance(user, User):
        raise Forbidden("Log in first.")
    with locked(visit.competition.pk) as competition:
        if competition.is_draft:
            raise WrongState("The competition has not opened yet.")
        if team := access.team_of(user, competition):
            return team
        if competition.entry == Entry.APPROVAL and not visit.is_organiser:
            request, _ = JoinRequest.objects.get_or_create(competition=competition, user=user)
            if request.declined:
                raise Forbidden("The organisers have declined your request to join.")
            return None
        return _admit(competition, user)


def _admit(competition: Competition, user: User) -> Team:
    insider = access.organises(user, competition) or competition.former_organisers.filter(pk=user.pk).exists()
    standing = Team.Standing.UNRANKED if insider else Team.Standing.RANKED
    team = teams.found(competition, user, standing)
    Membership.objects.create(competition=competition, user=user, team=team)
    competition.join_requests.filter(user=user).delete()
    return team


def answer_request(request: JoinRequest, actor: audit.Actor, *, approve: bool) -> None:
    with locked(request.competition_id) as competition:
        if access.team_of(request.user, competition):
            return
        if approve:
            _admit(competition, request.user)
        else:
            JoinRequest.objects.filter(pk=request.pk).update(declined=True)
        action = "approved entry" if approve else "declined entry"
        audit.record(competition, actor, action, request.user.username, affects_entrants=False)


def renew_invitation_link(competition: Competition, actor: audit.Actor) -> None:
    """Make the old link stop working. Those who have joined stay."""
    with locked(competition.pk) as competition:
        competition.invite_code = random_name()
        competition.save(update_fields=["invite_code"])
        audit.record(competition, actor, "new invitation link", affects_entrants=False)


def add_organiser(competition: Competition, actor: audit.Actor, username: str) -> None:
    user = teams.find_user(username)
    with locked(competition.pk) as competition:
        if competition.organisers.filter(pk=user.pk).exists():
            return
        competition.organisers.add(user)
        audit.record(competition, actor, "added organiser", user.username)
        _unrank(competition, user)


def unrank_everywhere(user: User) -> None:
    """Call this when someone becomes an administrator, and so an organiser of every competition."""
    for competition_id in list(user.memberships.values_list("competition", flat=True)):
        with locked(competition_id) as competition:
            _unrank(competition, user)


def _unrank(competition: Competition, user: User) -> None:
    team = access.team_of(user, competition)
    if team and team.standing == Team.Standing.RANKED and not competition.reveal_started_at:
        bests.set_standing(competition, team, Team.Standing.UNRANKED)
        audit.record(
            competition, audit.AUTOMATIC, "unranked a team", f"{team.name} now has an organiser in it."
        )


def remove_organiser(competition: Competition, actor: audit.Actor, user: User) -> None:
    """Their entries stay unranked: they have seen what an organiser sees."""
    with locked(competition.pk) as competition:
        if not competition.organisers.filter(pk=user.pk).exists():
            return
        if competition.organisers.count() == 1:
            raise Refusal("A competition keeps at least one organiser. Add another first.")
        competition.organisers.remove(user)
        competition.former_organisers.add(user)
        audit.record(competition, actor, "removed organiser", user.username)
