"""Forming teams. Everyone starts alone, so every invitation is an offer to merge two teams."""

import unicodedata
from itertools import count

from django.db.models import Max, Value
from django.db.models.functions import Lower
from django.utils import timezone

from competition.models import Competition, Invitation, Membership, State, Submission, Team, User
from competition.services import access, bests, quota
from competition.services.errors import Forbidden, NotFound, Refusal, WrongState
from competition.services.locking import locked

MAX_NAME_LENGTH = 60
# Controls, invisible characters and the marks that turn text around would let one name pass for another.
_UNPRINTABLE = {"Cc", "Cf", "Cs", "Zl", "Zp"}
# Except within a name, where emoji and some scripts need these.
_JOINERS = "\u200c\u200d"


def find_user(username: str) -> User:
    user = User.objects.filter(username__iexact=username.replace("\0", "").strip(), is_active=True).first()
    if user is None:
        raise Refusal(f"Nobody has the username {username}.", field="username")
    return user


def _named(competition: Competition, name: str) -> Team | None:
    return competition.teams.alias(folded=Lower("name")).filter(folded=Lower(Value(name))).first()


def found(competition: Competition, user: User, standing: str) -> Team:
    """A new team named after its one member, numbered if that name is taken."""
    names = (user.username if n == 1 else f"{user.username} {n}" for n in count(1))
    name = next(name for name in names if not _named(competition, name))
    return Team.objects.create(competition=competition, name=name, standing=standing)


def _team_of(user: User, competition: Competition) -> Team:
    team = access.team_of(user, competition)
    if team is None:
        raise Forbidden("Join the competition first.")
    return team


def rename(competition: Competition, user: User, name: str) -> None:
    name = " ".join(name.split()).strip(_JOINERS + " ")
    if not 0 < len(name) <= MAX_NAME_LENGTH:
        raise Refusal(f"A team's name has 1 to {MAX_NAME_LENGTH} characters.", field="name")
    if any(unicodedata.category(c) in _UNPRINTABLE and c not in _JOINERS for c in name):
        raise Refusal("A team's name cannot hold control characters or invisible ones.", field="name")
    with locked(competition.pk) as competition:
        if competition.reveal_started_at:
            raise WrongState("Names are fixed once the reveal starts.")
        team = _team_of(user, competition)
        if _named(competition, name) not in (None, team):
            raise Refusal("Another team has that name.", field="name")
        Team.objects.filter(pk=team.pk).update(name=name)


def why_fixed(competition: Competition) -> str:
    """Why teams can no longer change; empty while they can."""
    if competition.state in (State.CLOSED, State.REVEALED):
        return "Teams are fixed once the competition closes."
    if competition.merger_deadline and competition.merger_deadline <= timezone.now():
        return "The merger deadline has passed, so teams are fixed."
    return ""


def _require_movable(competition: Competition, *teams: Team) -> None:
    if reason := why_fixed(competition):
        raise WrongState(reason)
    if any(team.standing == Team.Standing.DISQUALIFIED for team in teams):
        raise WrongState("A disqualified team cannot change.")


def _require_compatible(competition: Competition, host: Team, guest: Team) -> None:
    _require_movable(competition, host, guest)
    if host.standing != guest.standing:
        raise WrongState("An organiser's team is unranked, and cannot merge with a ranked one.")
    size = Membership.objects.filter(team__in=[host, guest]).count()
    if size > competition.max_team_size:
        raise WrongState(f"That would make a team of {size}, and the limit is {competition.max_team_size}.")


def invite(competition: Competition, user: User, username: str) -> Invitation:
    """Invite someone, and with them the rest of their team."""
    invited = find_user(username)
    with locked(competition.pk) as competition:
        host, guest = _team_of(user, competition), access.team_of(invited, competition)
        if guest is None:
            raise Refusal(f"{invited.username} must join the competition first.", field="username")
        if guest == host:
            raise Refusal(f"{invited.username} is in your team already.", field="username")
        _require_compatible(competition, host, guest)
        return Invitation.objects.get_or_create(host=host, guest=guest)[0]


def drop_invitation(competition: Competition, user: User, invitation_id: int) -> None:
    """Withdraw an invitation that the user's team sent, or decline one that it received."""
    team = _team_of(user, competition)
    if (
        not (team.invitations_sent.all() | team.invitations_received.all())
        .filter(pk=invitation_id)
        .delete()[0]
    ):
        raise NotFound("That invitation is no longer open.")


def accept(competition: Competition, user: User, invitation_id: int) -> Team:
    """Merge the user's team into the one that invited it, with its submissions and the quota they used."""
    with locked(competition.pk) as competition:
        guest = _team_of(user, competition)
        invitation = guest.invitations_received.select_related("host").filter(pk=invitation_id).first()
        if invitation is None:
            raise NotFound("That invitation is no longer open.")
        host = invitation.host
        _require_compatible(competition, host, guest)
        quota.require_room_to_merge(competition, [host, guest])
        both = Submission.objects.filter(team__in=[host, guest])
        if competition.uses_ladder:
            _require_separate_ladders(host, guest)
        Team.objects.filter(pk=host.pk).update(merged_after=both.aggregate(last=Max("pk"))["last"] or 0)
        if both.filter(chosen=True).count() > competition.max_finals:
            guest.submissions.update(chosen=False)
        guest.submissions.update(team=host)
        guest.memberships.update(team=host)
        guest.delete()
        bests.refresh_team(competition, host.pk)
        return host


def _require_separate_ladders(host: Team, guest: Team) -> None:
    # Or the verdict on a waiting entry would depend on whether a worker or the merge came first.
    if Submission.objects.filter(team__in=[host, guest], status__in=Submission.PENDING).exists():
        raise WrongState("One of the teams has a submission in the queue. Try again when it is scored.")
    # A new team's first score is always shown, so leaving and coming back would show any score at will.
    for left, leavers in ((host, guest), (guest, host)):
        was_there = left.submissions.filter(charged__memberships__team=leavers).exists()
        if was_there and leavers.submissions.filter(status=Submission.Status.SCORED).exists():
            raise WrongState("On a Ladder, someone who left a team and has scored since cannot return to it.")


def leave(competition: Competition, user: User) -> Team:
    """Start a new team of one. The submissions stay with the old team, and still count against both."""
    with locked(competition.pk) as competition:
        old = _team_of(user, competition)
        _require_movable(competition, old)
        if old.memberships.count() == 1:
            raise WrongState("You are the only member, so there is no team to leave.")
        team = found(competition, user, old.standing)
        old.memberships.filter(user=user).update(team=team)
        # Or someone could gather several teams' scores by passing through them.
        for submission in old.submissions.exclude(charged=user):
            submission.charged.add(user)
        return team
