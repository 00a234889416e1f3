"""Importing a roster, and importing it again when it changes."""

from collections import Counter
from dataclasses import dataclass, field

from allauth.account.models import EmailAddress
from django.db import transaction
from django.db.models import QuerySet

from competition.models import Competition, Entry, RosterRow, User
from competition.models.competitions import random_name
from competition.services.entrants import roster_teams
from competition.services.entrants.roster_file import FIELDS, Student
from competition.services.guards import audit, usernames
from competition.services.guards.errors import Refusal, WrongState
from competition.services.guards.locking import locked

_LABELS = dict(zip(FIELDS, ("address", "name", "student id", "username", "team"), strict=True))


@dataclass
class Changes:
    """What an import does. The lists hold lines for the organiser to read."""

    students: int
    added: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    effects: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        counts = f"{len(self.added):,} added, {len(self.changed):,} changed, {len(self.removed):,} removed"
        return f"{self.students:,} on the roster: {counts}."


def import_roster(
    competition: Competition, actor: audit.Actor, students: list[Student], *, preview: bool = False
) -> Changes:
    """Make the roster this list, and entry by it. A preview does the same, and undoes it."""
    with locked(competition.pk, leaves_boards=preview) as competition, transaction.atomic():
        if competition.archived_at:
            raise WrongState("The competition is archived, so its roster is fixed.")
        _require_teams_fit(competition, students)
        changes = _replace_rows(competition, students)
        if tied := _tie_accounts(competition):
            changes.effects.append(f"These rows are tied to accounts that exist: {'; '.join(tied)}.")
        changes.effects += roster_teams.place(competition, actor)
        if competition.entry != Entry.ROSTER:
            audit.record(competition, actor, "changed entry", f"From {competition.entry} to {Entry.ROSTER}.")
            competition.entry = Entry.ROSTER
            competition.save(update_fields=["entry"])
            changes.effects.append("From now on, only people on the roster can join.")
        if others := list(not_on_roster(competition).values_list("username", flat=True)):
            changes.effects.append(
                f"These have joined, and no row is tied to them: {', '.join(others)}. "
                "They stay until you remove them under Teams."
            )
        if changes.added or changes.changed or changes.removed:
            # Without the students' details, which could never be erased from the log.
            audit.record(competition, actor, "imported the roster", str(changes), affects_entrants=False)
        transaction.set_rollback(preview)
    return changes


def not_on_roster(competition: Competition) -> QuerySet[User]:
    """Return the entrants, other than organisers, to whom no row is tied."""
    entrants = User.objects.filter(memberships__competition=competition, is_superuser=False)
    others = entrants.exclude(roster_rows__competition=competition).exclude(organised=competition)
    return others.order_by("folded_username")


def _require_teams_fit(competition: Competition, students: list[Student]) -> None:
    sizes: Counter[str] = Counter()
    for student in students:
        sizes[student.team] += 1
        if student.team and sizes[student.team] > competition.max_team_size:
            raise Refusal(
                f"{student.place.capitalize()}: the team {student.team} has more members than the limit of "
                f"{competition.max_team_size}. Raise the limit in the settings or, if this column is not "
                "about teams, rename it."
            )


def _describe(row: RosterRow) -> str:
    return ", ".join(filter(None, (row.email, row.full_name, row.student_id, row.team)))


def _match(rows: list[RosterRow], students: list[Student]) -> dict[Student, RosterRow]:
    """Find each student's present row: by their address or, if that has changed, by their id."""
    matched: dict[Student, RosterRow] = {}
    for key in ("email", "student_id"):
        taken = set(matched.values())
        free = {getattr(row, key): row for row in rows if row not in taken and getattr(row, key)}
        matched |= {
            s: free[getattr(s, key)] for s in students if s not in matched and getattr(s, key) in free
        }
    return matched


def _replace_rows(competition: Competition, students: list[Student]) -> Changes:
    rows, changes = list(competition.roster.order_by("pk")), Changes(len(students))
    matched, new = _match(rows, students), []
    for student in students:
        values = {name: getattr(student, name) for name in FIELDS}
        if (row := matched.get(student)) is None:
            new.append(RosterRow(competition=competition, **values))
        elif differing := {name: value for name, value in values.items() if getattr(row, name) != value}:
            words = (f"{_LABELS[name]} from “{getattr(row, name)}” to “{v}”" for name, v in differing.items())
            changes.changed.append(f"{row.email}: {'; '.join(words)}")
            if "email" in differing and not row.user_id:
                differing["link_code"] = random_name()  # the old link may have gone to somebody else
            RosterRow.objects.filter(pk=row.pk).update(**differing)
    kept = set(matched.values())
    gone = [row for row in rows if row not in kept]
    changes.added, changes.removed = [*map(_describe, new)], [*map(_describe, gone)]
    for row in gone:
        if row.user_id:
            competition.memberships.filter(user=row.user_id).update(dropped_address=row.email)
    RosterRow.objects.filter(pk__in=[row.pk for row in gone]).delete()
    RosterRow.objects.bulk_create(new, batch_size=500)
    return changes


def _tie_accounts(competition: Competition) -> list[str]:
    """Tie each free row to the account that has its username now, or an entrant with its address. Name them."""
    free = competition.roster.filter(user=None)
    # Of entrants alone, or a roster would tell whose any address is. Others are tied as they join.
    confirmed = EmailAddress.objects.filter(verified=True, user__memberships__competition=competition)
    by_address, lines = {address.email: address.user for address in confirmed.select_related("user")}, []
    dropped = competition.memberships.exclude(dropped_address="").select_related("user")
    by_address |= {member.dropped_address: member.user for member in dropped}
    tied = set(competition.roster.values_list("user", flat=True))
    for row in free.order_by("pk"):
        named = usernames.matching(row.username) if row.username else []
        user = named[0] if len(named) == 1 else by_address.get(row.email)
        if user and user.pk not in tied:
            tied.add(user.pk)
            RosterRow.objects.filter(pk=row.pk).update(user=user)
            dropped.filter(user=user).update(dropped_address="")
            lines.append(f"{row.email} to {user.username}")
    return lines
