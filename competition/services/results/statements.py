"""The signed statements that entrants keep, to hold the bundle against."""

from datetime import datetime
from typing import Any

from django.db import transaction

from competition.models import Competition, Link
from competition.services.guards import audit, chain, due_milestones, notices
from competition.services.guards.locking import locked
from competition.services.setup import lifecycle
from scoring.results.commitment import committed_terms


def public(competition: Competition) -> list[Link]:
    """Return the statements that concern everyone, with any that the clock has just made due."""
    is_due = due_milestones.due().filter(competition=competition, is_frozen=False).exists()
    if is_due or chain.with_unsigned_close().filter(pk=competition.pk).exists():
        with locked(competition.pk):
            pass
    return sorted(competition.links.filter(kind__in=chain.PUBLIC_KINDS), key=lambda link: link.number)


def terms(competition: Competition) -> dict[str, Any] | None:
    """Return what the commitment is the hash of, if that gives nothing away: under version 2."""
    if not competition.signing_key:
        return None
    return committed_terms(
        competition.salt, competition.split.checksums, lifecycle.judging_rules(competition)
    )


def sign_restore(backup_made_at: datetime) -> None:
    """Say in every chain that it goes on from a backup, and tell whoever may have lost an entry."""
    with transaction.atomic():
        for competition in (
            Competition.objects.exclude(signing_key="").select_for_update(no_key=True).order_by("pk")
        ):
            chain.sign(competition, "restore", backup=backup_made_at)
            if not competition.reveal_started_at:
                text = (
                    f"The server has gone back to a backup of {audit.format_time(competition, backup_made_at)}. "
                    "Anything that was sent after that must be sent again."
                )
                audit.record(competition, audit.COMMAND_LINE, "restore from a backup", text)
                notices.tell_members(competition.pk, competition.memberships.all(), text)
