"""Who may see what. Pages and the API begin every request here."""

from dataclasses import dataclass

from django.contrib.auth.models import AnonymousUser
from django.db.models import Q, QuerySet
from django.utils.crypto import constant_time_compare

from competition.models import Competition, Entry, Membership, Submission, Team, User
from competition.services import audit
from competition.services.errors import Forbidden, NotFound, WrongState

Visitor = User | AnonymousUser


@dataclass(frozen=True)
class Visit:
    """A competition as one person finds it."""

    competition: Competition
    user: Visitor
    team: Team | None
    is_organiser: bool

    @property
    def is_insider(self) -> bool:
        return self.is_organiser or self.team is not None

    @property
    def sees_board(self) -> bool:
        return self.is_insider or self.competition.entry == Entry.PUBLIC

    def require_board(self) -> None:
        if not self.sees_board:
            raise Forbidden("Only this competition's participants can see its results.")

    def require_organiser(self) -> None:
        if not self.is_organiser:
            raise Forbidden("Only this competition's organisers can do that.")

    def require_team(self) -> Team:
        if self.team is None:
            raise Forbidden("Join the competition first: joining accepts its rules.")
        return self.team

    def require_data(self) -> None:
        if self.is_organiser:
            return
        self.require_team()
        if self.competition.is_upcoming and self.competition.opens_at:
            opens = audit.moment(self.competition, self.competition.opens_at)
            raise WrongState(f"The data is released when the competition opens, at {opens}.")


def organises(user: Visitor, competition: Competition) -> bool:
    if not isinstance(user, User):
        return False
    return user.is_superuser or competition.organisers.filter(pk=user.pk).exists()


def team_of(user: Visitor, competition: Competition) -> Team | None:
    if not isinstance(user, User):
        return None
    membership = Membership.objects.select_related("team").filter(competition=competition, user=user).first()
    return membership.team if membership else None


def visit(slug: str, user: Visitor, *, code: str = "") -> Visit:
    """Find a competition. A draft, or a link-only one without its code, looks like no competition at all."""
    competition = None if "\0" in slug else Competition.objects.filter(slug=slug).first()
    if competition is not None:
        found = _visit(competition, user)
        invited = competition.entry != Entry.LINK or constant_time_compare(code, competition.invite_code)
        if found.is_organiser or (not competition.is_draft and (found.team or invited)):
            return found
    raise NotFound("There is no such competition. If it is link-only, use the invitation link.")


def _visit(competition: Competition, user: Visitor) -> Visit:
    return Visit(competition, user, team_of(user, competition), organises(user, competition))


def competitions(user: Visitor) -> QuerySet[Competition]:
    """The competitions to list for someone, newest first."""
    everything = Competition.objects.order_by("-id")
    listed = Q(published_at__isnull=False) & ~Q(entry=Entry.LINK)
    if not isinstance(user, User):
        return everything.filter(listed)
    if user.is_superuser:
        return everything
    joined = Q(pk__in=user.memberships.values("competition"), published_at__isnull=False)
    return everything.filter(listed | joined | Q(pk__in=user.organised.values("pk")))


def submission(submission_id: int, user: Visitor) -> tuple[Submission, Visit]:
    """A submission, for its own team and for organisers. To anyone else it does not exist."""
    row = Submission.objects.select_related("competition", "team").filter(pk=submission_id).first()
    if row is not None:
        found = _visit(row.competition, user)
        if found.is_organiser or found.team == row.team:
            return row, found
    raise NotFound("Your team has no such submission.")
