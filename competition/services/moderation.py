"""What organisers do while a competition runs."""

from functools import partial

from django.db import transaction
from django.db.models import F, QuerySet

from competition import celery
from competition.models import Announcement, Competition, Job, Submission, Team
from competition.services import access, audit, bests, leases
from competition.services.errors import Refusal, WrongState
from competition.services.locking import locked


def _require_undecided(competition: Competition) -> None:
    """A reveal that has failed leaves room to mend its cause, such as one team's unreadable file."""
    under_way = competition.jobs.filter(kind=Job.Kind.REVEAL, status__in=Job.PENDING).exists()
    if competition.revealed_at or under_way:
        raise WrongState("The reveal has started, so the entries are fixed.")


def rescorable(competition: Competition) -> QuerySet[Submission]:
    """What can be scored again. A merged team's Ladder cannot be replayed, since it was two."""
    rows = competition.submissions.all()
    if competition.reveal_started_at:
        return rows.filter(late=True)
    return rows.filter(pk__gt=F("team__merged_after")) if competition.uses_ladder else rows


def mendable_failures(competition: Competition) -> QuerySet[Submission]:
    return rescorable(competition).filter(status=Submission.Status.FAILED)


def score_again(competition: Competition, actor: audit.Actor, rows: QuerySet[Submission]) -> int:
    """Queue submissions afresh, and return how many. On a Ladder each team's later entries follow them."""
    with locked(competition.pk) as competition:
        found = list(rows.filter(competition=competition).order_by("pk").values_list("pk", "team", "late"))
        if not found:
            return 0
        if rows.exclude(pk__in=rescorable(competition).values("pk")).filter(competition=competition).exists():
            if competition.reveal_started_at:
                raise WrongState("The reveal has started, so the entries are fixed.")
            raise WrongState(
                "The team has merged since, so the Ladder's verdict stands. It can upload again."
            )
        count = 0
        for pk, team_id, late in found:
            if competition.uses_ladder and not late:
                later = Submission.objects.filter(team=team_id, pk__gt=pk, status__in=Submission.USES_QUOTA)
                _requeue(later)
            count += _requeue(Submission.objects.filter(pk=pk))
        for team_id in {team_id for _, team_id, _ in found}:
            bests.refresh_team(competition, team_id)
        bests.refresh_records(competition)
        named = ", ".join(str(pk) for pk, *_ in found[:20]) + (" and others" if count > 20 else "")
        audit.record(competition, actor, "scoring again", f"Submission{'s' * (count > 1)} {named}.")
        transaction.on_commit(partial(celery.wake, celery.SCORES))
        return count


def _requeue(rows: QuerySet[Submission]) -> int:
    return leases.restart(rows, quiz_score=None, quiz_extras={}, held_back=False, test_score=None)


def disqualify(team: Team, actor: audit.Actor, reason: str) -> None:
    if not reason.strip():
        raise Refusal("Give a reason. Entrants will see it.", field="reason")
    with locked(team.competition_id) as competition:
        _require_undecided(competition)
        if not Team.objects.filter(pk=team.pk, standing=Team.Standing.RANKED).exists():
            raise WrongState("Only a ranked team can be disqualified.")
        bests.set_standing(competition, team, Team.Standing.DISQUALIFIED, reason=reason[:500])
        audit.record(competition, actor, "disqualification", f"{team.name}: {reason[:500]}")


def reinstate(team: Team, actor: audit.Actor) -> None:
    with locked(team.competition_id) as competition:
        _require_undecided(competition)
        if not Team.objects.filter(pk=team.pk, standing=Team.Standing.DISQUALIFIED).exists():
            raise WrongState("This team is not disqualified.")
        members = [membership.user for membership in team.memberships.select_related("user")]
        ranked = members and not any(access.organises(user, competition) for user in members)
        bests.set_standing(competition, team, Team.Standing.RANKED if ranked else Team.Standing.UNRANKED)
        audit.record(competition, actor, "reinstatement", team.name)


def announce(competition: Competition, actor: audit.Actor, body: str) -> Announcement:
    if not body.strip():
        raise Refusal("The announcement is empty.", field="body")
    with locked(competition.pk) as competition:
        audit.record(competition, actor, "announcement", body[:200], affects_entrants=False)
        return Announcement.objects.create(competition=competition, body=body)
