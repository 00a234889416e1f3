"""The signed statements that entrants keep, to hold the bundle against."""

from datetime import datetime
from typing import Any

from django.db import transaction

from competition.models import Competition, Link
from competition.services.guards import chain, due_milestones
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
    """Say in every chain that it goes on from a backup."""
    with transaction.atomic():
        for competition in (
            Competition.objects.exclude(signing_key="").select_for_update(no_key=True).order_by("pk")
        ):
            chain.sign(competition, "restore", backup=backup_made_at)
