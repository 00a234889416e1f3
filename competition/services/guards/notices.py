"""Telling a team's members what somebody else's act did to it."""

from django.db.models import QuerySet

from competition.models import Competition, Membership, Notice, Team, User


def tell(team: Team, text: str) -> None:
    """Leave a notice for each present member."""
    tell_members(team.competition_id, team.memberships.all(), text)


def tell_members(competition_id: int, members: QuerySet[Membership], text: str) -> None:
    Notice.objects.bulk_create(
        Notice(competition_id=competition_id, user_id=user_id, text=text)
        for user_id in members.order_by("pk").values_list("user", flat=True)
    )


def unread(competition: Competition, user: User) -> QuerySet[Notice]:
    """Return someone's notices, oldest first."""
    return user.notices.filter(competition=competition).order_by("pk")


def dismiss(competition: Competition, user: User, *, up_to: int) -> None:
    """Remove the notices that a page showed, and keep any that came later."""
    unread(competition, user).filter(pk__lte=up_to).delete()
