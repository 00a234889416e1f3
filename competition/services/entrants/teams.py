"""Forming teams. Everyone starts alone, so every invitation is an offer to merge two teams."""

from competition.models import Competition, Invitation, Team, User
from competition.services.entrants import merging, team_names
from competition.services.guards import access, audit, names, notices, usernames
from competition.services.guards.errors import AlreadyDone, NotFound, Refusal, WrongState
from competition.services.guards.locking import locked


def create_team(competition: Competition, user: User, standing: str) -> Team:
    """Create a team that is named after its founder."""
    name = team_names.default_for(competition, user)
    return Team.objects.create(competition=competition, name=name, standing=standing)


def rename(competition: Competition, user: User, name: str) -> None:
    name = names.clean(name)
    with locked(competition.pk) as competition:
        if competition.reveal_started_at:
            raise WrongState("Names are fixed once the reveal starts.")
        team = access.require_team(user, competition)
        if names.is_taken(competition, name, by_other_than=team):
            raise Refusal("Another team has that name.", field="name")
        team_names.set_name(team, name)


def invite(competition: Competition, user: User, username: str) -> Invitation:
    """Invite someone, and with them the rest of their team as it is now."""
    invited = usernames.find_user(username)
    with locked(competition.pk) as competition:
        host, guest = access.require_team(user, competition), access.team_of(invited, competition)
        if guest is None:
            raise Refusal(f"{invited.username} is not in this competition yet.", field="username")
        if guest == host:
            raise Refusal(f"{invited.username} is in your team already.", field="username")
        merging.require_compatible(competition, host, guest)
        return Invitation.objects.get_or_create(host=host, guest=guest)[0]


def _invitation(invitation_id: int) -> Invitation:
    invitations = Invitation.objects.select_related("host", "guest")
    return access.read_again(invitations, invitation_id, "That invitation is no longer open.")


def drop_invitation(competition: Competition, user: User, invitation_id: int) -> None:
    """Withdraw an invitation that the user's team sent, or decline one that it received."""
    with locked(competition.pk) as competition:
        team, invitation = access.require_team(user, competition), _invitation(invitation_id)
        if team not in (invitation.host, invitation.guest):
            raise NotFound("Your team has no such invitation.")
        if team == invitation.guest:
            notices.tell(invitation.host, f"{team.name} has declined your invitation.")
        invitation.delete()


def accept(competition: Competition, user: User, invitation_id: int, *, shown: str | None = None) -> Team:
    """Merge the user's team into the one that invited it. `shown` is the key of the merger that they saw."""
    with locked(competition.pk) as competition:
        guest, invitation = access.require_team(user, competition), _invitation(invitation_id)
        if invitation.guest != guest:
            raise NotFound("Your team has no such invitation.")
        merger = merging.plan_merger(competition, invitation)
        if not merger.obstacle and shown not in (None, merger.key):
            raise WrongState("The members or the finals changed after you opened the page. Look again first.")
        return merging.merge(competition, user, merger)


def leave(competition: Competition, user: User) -> Team:
    """Start a new team of one. The submissions stay with the old team, and still count against both."""
    with locked(competition.pk) as competition:
        old = access.require_team(user, competition)
        merging.require_movable(competition, old)
        merging.require_free_choice(competition, User.objects.filter(pk=user.pk))
        if old.memberships.count() == 1:
            raise AlreadyDone("You are a team of one, so there is no team to leave.")
        merging.lapse_invitations_to(old)
        news = f"{user.username} has left the team."
        if team_names.drop_name_of(competition, old, user):
            news += f" It is now called {old.name}."
        team = create_team(competition, user, old.standing)
        old.memberships.filter(user=user).update(team=team)
        charge_for_past_entries(old, user)
        notices.tell(old, news)
        notices.unread(competition, user).delete()
        detail = f"The team's submissions stay with {old.name}."
        audit.record(competition, user, "left a team", detail, affects_entrants=False)
        return team


def charge_for_past_entries(team: Team, user: User) -> None:
    """Count a team's entries against someone who goes, or they could gather scores by passing through teams."""
    user.charged_submissions.add(*team.submissions.values_list("pk", flat=True))
