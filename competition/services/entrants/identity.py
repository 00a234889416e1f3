"""Who may enter by what they have proven, and the name and student id that organisers know them by."""

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet

from competition.models import Competition, Entry, RosterRow, User
from competition.models.folding import fold
from competition.services.entrants import roster_claims
from competition.services.guards.errors import Forbidden, Refusal
from competition.services.guards.locking import lock_account, locked


def _how_to_prove() -> str:
    ways = ["confirm it on your account's page"] * settings.HAS_MAIL
    ways += [f"log in with {settings.OIDC_NAME}"] * bool(settings.OIDC_ISSUER)
    return ", or ".join(ways)


def why_barred(competition: Competition, user: User) -> str:
    """Say why someone who is not an organiser cannot join, and what they can do; empty if they can."""
    if competition.entry == Entry.ROSTER:
        rows, proven = competition.roster, roster_claims.proven_addresses(user)
        if not (rows.filter(user=user) | rows.filter(user=None, email__in=proven)).exists():
            other_way = (
                f" If the roster has your address, you can also {how}." if (how := _how_to_prove()) else ""
            )
            return f"Entry is by roster. Open the personal link that the organisers gave you.{other_way}"
    if competition.entry == Entry.DOMAIN:
        domains = competition.mail_domains.split(", ")
        endings = tuple(mark + domain for domain in domains for mark in "@.")
        if not any(address.endswith(endings) for address in roster_claims.proven_addresses(user)):
            how = _how_to_prove() or "ask the organisers"
            return f"Entry needs a proven address at {' or '.join(domains)}. If you have one, {how}."
    return ""


def require_entry(competition: Competition, user: User) -> None:
    """Refuse someone whom the kind of entry, or a lack of details, keeps out. Call this under the lock."""
    if reason := why_barred(competition, user):
        raise Forbidden(reason)
    _require_details(competition, User.objects.get(pk=user.pk))


def needs_details(competition: Competition, user: User) -> bool:
    """Say whether someone must give a name and a student id. The roster gives those of anyone who is on it."""
    return competition.requires_details and not competition.roster.filter(user=user).exists()


def _require_details(competition: Competition, user: User) -> None:
    if not needs_details(competition, user):
        return
    for field, value in (("full_name", user.full_name), ("student_id", user.student_id)):
        if not value:
            raise Refusal(f"{competition.title} needs your full name and your student id.", field=field)
    others = User.objects.filter(memberships__competition=competition) | User.objects.filter(
        join_requests__competition=competition, join_requests__declined=False
    )
    taken = [
        *others.exclude(pk=user.pk).values_list("student_id", flat=True),
        *competition.roster.values_list("student_id", flat=True),
    ]
    if fold(user.student_id) in map(fold, taken):
        raise Refusal(
            f"Somebody else in {competition.title} has that student id. Check it, or ask the organisers.",
            field="student_id",
        )


def set_details(user: User, full_name: str, student_id: str) -> None:
    """Change someone's name and student id, unless a running competition of theirs would refuse them."""
    with transaction.atomic():
        lock_account(user)
        account = User.objects.filter(pk=user.pk)
        if not account.exclude(full_name=full_name, student_id=student_id).update(
            full_name=full_name, student_id=student_id
        ):
            return
        running = Competition.objects.filter(requires_details=True, revealed_at=None)
        theirs = running.filter(memberships__user=user) | running.filter(join_requests__user=user)
        for pk in sorted(set(theirs.exclude(organisers=user).values_list("pk", flat=True))):
            with locked(pk) as competition:
                _require_details(competition, account.get())


def roster_rows(user: User) -> QuerySet[RosterRow]:
    """Return the rows that name someone in competitions which they have joined."""
    rows = user.roster_rows.filter(competition__memberships__user=user)
    return rows.select_related("competition").order_by("pk")
