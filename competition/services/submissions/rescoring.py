"""Scoring submissions again, at an organiser's request."""

from django.db.models import QuerySet
from django.template.defaultfilters import pluralize

from competition import celery
from competition.models import Competition, Submission
from competition.services.guards import audit, due_milestones, failures
from competition.services.guards.errors import WrongState
from competition.services.guards.locking import locked
from competition.services.queue import leases
from competition.services.submissions import best_entries


def score_again(competition: Competition, actor: audit.Actor, rows: QuerySet[Submission]) -> int:
    """Queue submissions afresh, and return how many. On a Ladder each team's later entries follow them."""
    with locked(competition.pk) as competition:
        rows = rows.filter(competition=competition)
        found = list(rows.order_by("pk"))
        if not found:
            return 0
        if rows.exclude(pk__in=failures.rescorable(competition).values("pk")).exists():
            if competition.reveal_started_at:
                raise WrongState("The reveal has started, so the entries are fixed.")
            if not all(row.file for row in found):
                raise WrongState("The file was invalid, so it was not kept. The team can upload again.")
            raise WrongState(
                "The team has merged since, so the Ladder's verdict stands. It can upload again."
            )
        if competition.uses_ladder:
            earliest = {row.team_id: row.pk for row in reversed(found) if not row.late}
            for team_id, pk in earliest.items():
                _requeue(Submission.objects.filter(team=team_id, pk__gt=pk, status__in=Submission.USES_QUOTA))
        count = sum(_requeue(Submission.objects.filter(pk=row.pk)) for row in found)
        for team_id in {row.team_id for row in found}:
            best_entries.refresh_team(competition, team_id)
        best_entries.refresh_records(competition)
        due_milestones.unsettle(competition)
        named = ", ".join(str(row.pk) for row in found[:20])
        if count > 20:
            named += " and others"
        audit.record(competition, actor, "scoring again", f"Submission{pluralize(count)} {named}.")
        celery.wake_on_commit(celery.SCORES)
        return count


def _requeue(rows: QuerySet[Submission]) -> int:
    return leases.restart(rows, quiz_score=None, quiz_extras={}, hints=[], held_back=False, test_score=None)
