"""Who may see what. Pages and the API begin every request here."""

from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from django.contrib.auth.models import AnonymousUser
from django.db.models import Manager, Model, Q, QuerySet
from django.utils.crypto import constant_time_compare

from competition.models import Competition, Entry, JoinRequest, Submission, Team, User
from competition.services.guards import audit, lookups
from competition.services.guards.errors import Forbidden, Gone, NotFound, WrongState

Visitor = User | AnonymousUser
Row = TypeVar("Row", bound=Model)


class NotJoined(Forbidden):
    """Refuses someone who is outside a competition. A page adds the way in, if they have one."""

    def __init__(self, message: str, visit: "Visit") -> None:
        super().__init__(message)
        self.visit = visit


@dataclass(frozen=True)
class Visit:
    """A competition as one person finds it."""

    competition: Competition
    user: Visitor
    team: Team | None

    @cached_property
    def is_organiser(self) -> bool:
        return organises(self.user, self.competition)

    @property
    def is_insider(self) -> bool:
        return self.team is not None or self.is_organiser

    @property
    def sees_board(self) -> bool:
        return self.competition.entry == Entry.PUBLIC or self.is_insider

    @cached_property
    def join_request(self) -> JoinRequest | None:
        """The row that keeps this person out: a request that waits or was declined, or their removal."""
        if self.team or not isinstance(self.user, User):
            return None
        return barring_request(self.user, self.competition)

    @property
    def is_disqualified(self) -> bool:
        return self.team is not None and self.team.is_disqualified

    def require_board(self) -> None:
        if not self.sees_board:
            raise NotJoined("Only this competition's participants can see its results.", self)

    def require_organiser(self) -> None:
        if not self.is_organiser:
            raise Forbidden("Only this competition's organisers can do that.")

    def require_team(self) -> Team:
        if self.team is None:
            if self.competition.archived_at:
                raise NotJoined("You have no team in this competition.", self)
            raise NotJoined(why_outside(self.join_request), self)
        return self.team

    def require_data(self) -> None:
        """Refuse someone who may not download the public files now."""
        if self.is_organiser:
            return
        self.require_team()
        if self.is_disqualified:
            raise Forbidden("Your team has been disqualified, so the data is no longer open to you.")
        if self.competition.is_upcoming and self.competition.opens_at:
            opens = audit.named_moment(self.competition, self.competition.opens_at)
            raise WrongState(f"The data is released when the competition opens, at {opens}.", moment=opens)


def find_row(rows: "Manager[Row] | QuerySet[Row]", pk: int, what: str) -> Row:
    """Return one of a competition's rows. One that has been deleted means that the page was out of date."""
    if row := rows.filter(pk=pk).first():
        return row
    if rows.model._default_manager.filter(pk=pk).exists():
        raise NotFound(f"This competition has no such {what}.")
    raise Gone(f"That {what} is no longer there.")


def read_again(rows: "Manager[Row] | QuerySet[Row]", pk: int, if_gone: str) -> Row:
    """Return a row as it is now, or refuse with `if_gone` if it has been deleted."""
    if row := rows.filter(pk=pk).first():
        return row
    raise Gone(if_gone)


def read_team_again(competition: Competition, team: Team) -> Team:
    """Return a team as it is now, or refuse. Call this under the lock."""
    gone = f"{team.name} has merged into another team, or has no members left."
    return read_again(competition.teams, team.pk, gone)


def require_user(user: Visitor) -> User:
    """Return the person who is logged in, or refuse."""
    if not isinstance(user, User):
        raise Forbidden("Log in first.")
    return user


def barring_request(user: User, competition: Competition) -> JoinRequest | None:
    """Return the row that keeps someone out. A request counts only while entry is by approval."""
    request = lookups.join_request(user.pk, competition.pk)
    if (
        request
        and (request.removed or competition.entry == Entry.APPROVAL)
        and not organises(user, competition)
    ):
        return request
    return None


def why_outside(request: JoinRequest | None) -> str:
    """Tell someone who has no team what they can do about it."""
    if request is None:
        return "Join the competition first: joining accepts its rules."
    if request.removed:
        return "The organisers have removed you from this competition."
    if request.declined:
        return "The organisers have declined your request to join."
    return "Your request to join is waiting for an organiser's approval."


def organises(user: Visitor, competition: Competition) -> bool:
    if not isinstance(user, User):
        return False
    return user.is_superuser or lookups.is_named_organiser(user.pk, competition.pk)


def organisers_among(people: QuerySet[User], competition: Competition) -> QuerySet[User]:
    """Return those who organise a competition now, administrators included."""
    return people.filter(Q(is_superuser=True) | Q(pk__in=competition.organisers.values("pk")))


def unrankable_among(people: QuerySet[User], competition: Competition) -> QuerySet[User]:
    """Return those whose team cannot be ranked, because they organise the competition or once did."""
    present = organisers_among(User.objects.all(), competition).values("pk")
    return people.filter(Q(pk__in=present) | Q(pk__in=competition.former_organisers.values("pk")))


def members(team: Team) -> QuerySet[User]:
    """Return a team's people, in the order in which they joined the competition."""
    return User.objects.filter(memberships__team=team).order_by("memberships__pk")


def team_of(user: Visitor, competition: Competition) -> Team | None:
    if not isinstance(user, User):
        return None
    return lookups.team_of(user.pk, competition.pk)


def require_team(user: User, competition: Competition) -> Team:
    """Return someone's team as it is now, or refuse."""
    return _visit(competition, user).require_team()


def visit(slug: str, user: Visitor, *, code: str = "") -> Visit:
    """Find a competition. A draft, or a link-only one without its code, looks like no competition at all."""
    if competition := lookups.competition_named(slug):
        found = _visit(competition, user)
        invited = competition.entry != Entry.LINK or _is_invitation(competition, code)
        if (not competition.is_draft and (found.team or invited)) or found.is_organiser:
            return found
        if found.join_request and found.join_request.removed:
            raise Forbidden(why_outside(found.join_request))
    raise NotFound("There is no such competition. If it is link-only, use the invitation link.")


def _is_invitation(competition: Competition, code: str) -> bool:
    """Say whether a code is that of the invitation link, or of a personal one."""
    if constant_time_compare(code, competition.invite_code):
        return True
    return code.isalnum() and competition.roster.filter(link_code=code).exists()


def _visit(competition: Competition, user: Visitor) -> Visit:
    return Visit(competition, user, team_of(user, competition))


def competitions(user: Visitor) -> QuerySet[Competition]:
    """Return the competitions to list for someone, newest first."""
    everything = Competition.objects.order_by("-id")
    listed = Q(published_at__isnull=False) & ~Q(entry=Entry.LINK)
    if not isinstance(user, User):
        return everything.filter(listed)
    if user.is_superuser:
        return everything
    joined = Q(pk__in=user.memberships.values("competition"), published_at__isnull=False)
    return everything.filter(listed | joined | Q(pk__in=user.organised.values("pk")))


def submission(submission_id: int, user: Visitor) -> tuple[Submission, Visit]:
    """Find a submission for its own team or an organiser. To anyone else it does not exist."""
    if row := lookups.submission(submission_id):
        found = _visit(row.competition, user)
        if found.team and found.team.pk == row.team_id:
            row.team = found.team
            return row, found
        if found.is_organiser:
            return row, found
    raise NotFound("Your team has no such submission.")
