"""How a row of a roster comes to be an account's: by its personal link, or by an address that has been proven.

A link ties its own row and nothing else. It confirms no address, since whoever imported the roster holds it too.
"""

from allauth.account.models import EmailAddress
from django.conf import settings
from django.db.models import QuerySet
from django.urls import reverse

from competition.models import Competition, RosterRow, User
from competition.models.competitions import random_name
from competition.services.entrants import roster_teams
from competition.services.guards import access, audit, consequences
from competition.services.guards.errors import AlreadyDone, Forbidden, NotFound, Refusal, WrongState
from competition.services.guards.locking import locked
from competition.services.queue import mail
from scoring.data.spreadsheet import Sheet

# What a personal link gives to an account that lacks it, and a new link takes back.
_DETAILS = ("full_name", "student_id", "email")


def proven_addresses(user: User) -> list[str]:
    return list(EmailAddress.objects.filter(user=user, verified=True).values_list("email", flat=True))


def row_of_link(code: str) -> RosterRow:
    """Find a personal link's row, or refuse. In a draft there is none yet."""
    rows = RosterRow.objects.select_related("competition").filter(competition__published_at__isnull=False)
    if "\0" not in code and (row := rows.filter(link_code=code).first()):
        return row
    raise NotFound(
        "This personal link does not work. It may have been replaced, or the competition may not be open yet. "
        "Ask the organisers for your current link."
    )


def require_usable(row: RosterRow, user: access.Visitor) -> None:
    """Refuse a link that is another account's, and an account that cannot be this student's."""
    if row.user_id:
        if row.user_id != user.pk:
            raise Forbidden(
                "This personal link has been used. If that was you, log in with the account that you made. "
                "If not, ask the organisers for a new link."
            )
    elif access.organises(user, row.competition):
        raise Forbidden(f"This link is for {row.email}, and works once. You organise, so it stays unused.")
    elif user.pk and row.competition.roster.filter(user=user.pk).exists():
        raise Forbidden(
            "Your account is already that of another student on this roster. Log out to use this link or, if you "
            "joined by the wrong one, ask the organisers to free your account."
        )


def claim(competition: Competition, user: User, code: str) -> None:
    """Tie a row to an account by the code of its link, or else by a proven address. Call this under the lock."""
    if row := competition.roster.filter(link_code=code).first() if code and "\0" not in code else None:
        require_usable(row, user)
        for name in _DETAILS:
            User.objects.filter(pk=user.pk, **{name: ""}).update(**{name: getattr(row, name)})
    elif not competition.roster.filter(user=user).exists():
        row = competition.roster.filter(user=None, email__in=proven_addresses(user)).order_by("pk").first()
    if row:
        RosterRow.objects.filter(pk=row.pk).update(user=user)


def put_in_team(competition: Competition, user: User) -> None:
    """Move someone who has joined to the team that their row sets, if it sets one. Call this under the lock."""
    if row := competition.roster.filter(user=user).exclude(team="").first():
        roster_teams.place(competition, audit.AUTOMATIC, only=row.team)


def claim_everywhere(user: User) -> None:
    """In the competitions that someone has joined, tie the free rows with an address that they have just proven."""
    rows = RosterRow.objects.filter(
        user=None, email__in=proven_addresses(user), competition__memberships__user=user
    )
    for pk in sorted(set(rows.values_list("competition", flat=True))):
        with locked(pk) as competition:
            claim(competition, user, "")
            put_in_team(competition, user)


def renew_link(row: RosterRow, actor: audit.Actor) -> None:
    """End a row's link, make another, and free the row of any account, as when the wrong person has used it."""
    with locked(row.competition_id) as competition:
        rows = competition.roster.select_related("user")
        present = access.read_again(rows, row.pk, "That student is no longer on the roster.")
        consequences.warn(f"The present link of {present.email} stops working.")
        if present.user:
            consequences.warn(
                f"The row is no longer tied to the account {present.user.username}, which stays in the competition "
                "until you remove it under Teams."
            )
            if present.email not in proven_addresses(present.user):
                for name in _DETAILS:
                    User.objects.filter(pk=present.user.pk, **{name: getattr(present, name)}).update(
                        **{name: ""}
                    )
        RosterRow.objects.filter(pk=row.pk).update(user=None, link_code=random_name())
        audit.record(competition, actor, "new personal link", f"For row {row.pk}.", affects_entrants=False)


def not_joined(competition: Competition) -> QuerySet[RosterRow]:
    return competition.roster.exclude(user__in=competition.memberships.values("user")).order_by("pk")


def link_of(row: RosterRow, site: str) -> str:
    return site + reverse("personal_link", args=[row.link_code])


def links(competition: Competition, site: str) -> Sheet:
    """Return the personal link of each student who has not joined, for a mail merge."""
    rows = [[row.email, row.full_name, row.student_id, link_of(row, site)] for row in not_joined(competition)]
    return Sheet(["email", "name", "student_id", "link"], rows)


def mail_links(competition: Competition, actor: audit.Actor) -> int:
    """Mail each student who has not joined their link, and return how many."""
    if not settings.HAS_MAIL:
        raise Refusal("This server sends no mail. Download the links, and hand them out yourself.")
    with locked(competition.pk) as competition:
        if competition.is_draft:
            raise WrongState("The links work once the competition has opened. Send them then.")
        bodies = {
            row.email: f"You are on the roster of {competition.title}. To join, open your personal link:\n\n"
            f"{link_of(row, settings.PUBLIC_URL)}\n\nIt is for you alone, so do not pass it on."
            for row in not_joined(competition)
        }
        if not bodies:
            raise AlreadyDone("Everyone on the roster has joined.")
        consequences.warn(f"Each student who has not joined gets their link by mail: {len(bodies):,} in all.")
        mail.send_to_many(bodies, f"Your link to {competition.title}")
        audit.record(
            competition, actor, "mailed personal links", f"{len(bodies):,} in all.", affects_entrants=False
        )
        return len(bodies)
