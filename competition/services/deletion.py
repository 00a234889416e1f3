"""Deleting competitions and accounts."""

import logging
import re
from functools import partial

from django.db import transaction

from competition import storage
from competition.models import Competition, Invitation, Team, User
from competition.models.competitions import random_name
from competition.services import access, accounts, audit, bests
from competition.services.locking import locked

log = logging.getLogger(__name__)


def delete_competition(competition: Competition, actor: audit.Actor) -> None:
    """Remove a competition with its teams, submissions, log and files."""
    with locked(competition.pk) as competition:
        transaction.on_commit(partial(storage.discard, competition.folder))
        log.warning("competition %s was deleted by %s", competition.slug, actor)
        competition.delete()


def delete_account(user: User) -> None:
    """Remove a person. Their teams' submissions stay, since other people's ranks and receipts rest on them."""
    with transaction.atomic():
        accounts.require_another_administrator(user)
        for competition_id in sorted(user.memberships.values_list("competition", flat=True)):
            with locked(competition_id) as competition:
                if team := access.team_of(user, competition):
                    _withdraw(competition, team, user)
        user.delete()


def _withdraw(competition: Competition, team: Team, user: User) -> None:
    team.memberships.filter(user=user).delete()
    # Also any team that they founded and left.
    namesakes = competition.teams.filter(model="", name__regex=rf"^{re.escape(user.username)}( [0-9]+)?$")
    for namesake in namesakes:
        Team.objects.filter(pk=namesake.pk).update(name=f"Team {random_name()[:8]}")
    if team.submissions.exists() and not competition.revealed_at:
        team.refresh_from_db()
        detail = f"A member of {team.name} ({team.standing}) no longer has an account."
        audit.record(competition, audit.AUTOMATIC, "account deleted", detail, affects_entrants=False)
    if team.memberships.exists():
        return
    Invitation.objects.filter(host=team).delete()
    Invitation.objects.filter(guest=team).delete()
    if not team.submissions.exists():
        team.delete()
    elif team.standing == Team.Standing.RANKED and not competition.reveal_started_at:
        bests.set_standing(competition, team, Team.Standing.UNRANKED)
