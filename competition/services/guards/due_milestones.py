"""Freezing the teams at a milestone, and settling their finals once all that they had sent is scored.

Taking the lock does both, so no act can come between a milestone's time and its record. Nothing here opens a file.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import count

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from competition.models import Competition, Extension, FrozenTeam, Milestone, Notice, Submission, Team
from competition.services.guards import audit, chain
from scoring.results import ranking

_STILL_CHOSEN = (
    "Your chosen finals stay chosen for the next deadline, so drop them when you have better ones."
)


def due() -> QuerySet[Milestone]:
    """Return the milestones whose time has come and that are not settled."""
    return Milestone.objects.filter(is_settled=False, at__lte=timezone.now())


def _unfrozen_extensions(milestone: Milestone) -> QuerySet[Extension]:
    frozen = FrozenTeam.objects.filter(milestone=milestone, team=OuterRef("team"))
    return milestone.extensions.filter(~Exists(frozen))


def has_a_step_due(milestone: Milestone) -> bool:
    """Say whether taking the lock would now change a milestone whose time has come."""
    if not milestone.is_frozen:
        return True
    extended = list(_unfrozen_extensions(milestone).values_list("until", flat=True))
    return min(extended) <= timezone.now() if extended else not _has_queued(milestone)


def advance(competition: Competition) -> None:
    """Freeze and settle whatever is due. Call this under the lock."""
    if competition.is_draft:
        return
    for milestone in due().filter(competition=competition).order_by("at"):
        _freeze(competition, milestone, timezone.now())
        _settle(competition, milestone)


def end_all(competition: Competition) -> None:
    """Freeze the milestones that a reveal overtakes, with the teams as they stand. Call this under the lock."""
    now = timezone.now()
    competition.milestones.filter(at__gt=now).update(at=now)
    Extension.objects.filter(milestone__competition=competition, until__gt=now).update(until=now)
    advance(competition)


def unsettle(competition: Competition) -> None:
    """Have the finals and ranks worked out afresh, since a score or a standing changes. Call this under the lock."""
    if not competition.revealed_at:
        competition.milestones.update(is_settled=False)


def _freeze(competition: Competition, milestone: Milestone, now: datetime) -> None:
    if not milestone.is_frozen:
        teams = competition.teams.exclude(extensions__milestone=milestone)
        _freeze_teams(milestone, teams, milestone.at)
        milestone.is_frozen = True
        milestone.save(update_fields=["is_frozen"])
        detail = f"The teams' members and finals for {milestone.name} are frozen."
        audit.record(competition, audit.AUTOMATIC, "milestone", detail)
        chain.sign(competition, "milestone", name=milestone.name, deadline=milestone.at)
    for extension in _unfrozen_extensions(milestone).filter(until__lte=now):
        deadline = max(extension.until, milestone.at)
        _freeze_teams(milestone, competition.teams.filter(pk=extension.team_id), deadline)


def _freeze_teams(milestone: Milestone, teams: QuerySet[Team], deadline: datetime) -> None:
    competition = milestone.competition
    frozen = {
        team.pk: FrozenTeam(
            milestone=milestone,
            team=team,
            name=team.name,
            standing=team.standing,
            is_baseline=team.model == Team.NAMED_BASELINE,
            deadline=deadline,
        )
        for team in teams.order_by("pk")
    }
    sent = competition.submissions.filter(team__in=teams, created_at__lt=deadline, late=False)
    for pk, team_id, chosen in sent.order_by("pk").values_list("pk", "team", "chosen"):
        frozen[team_id].sent.append(pk)
        if chosen:
            frozen[team_id].chosen.append(pk)
    FrozenTeam.objects.bulk_create(frozen.values(), batch_size=500)
    members = list(competition.memberships.filter(team__in=teams).order_by("pk").values_list("team", "user"))
    Member = FrozenTeam.members.through
    Member.objects.bulk_create(
        (Member(frozenteam_id=frozen[team].pk, user_id=user) for team, user in members), batch_size=500
    )
    if not competition.reveal_started_at:
        text = f"{milestone.name} has passed. {_STILL_CHOSEN}"
        Notice.objects.bulk_create(
            Notice(competition=competition, user_id=user, text=text)
            for team, user in members
            if frozen[team].chosen
        )


def _has_queued(milestone: Milestone) -> bool:
    in_time = Q(created_at__lt=milestone.at)
    for team_id, until in milestone.extensions.values_list("team", "until"):
        in_time |= Q(team=team_id, created_at__lt=until)
    return milestone.competition.submissions.pending().filter(in_time, late=False).exists()


def _settle(competition: Competition, milestone: Milestone) -> None:
    if _has_queued(milestone) or _unfrozen_extensions(milestone).exists():
        return
    higher = competition.headline.higher_is_better
    scored = competition.submissions.filter(status=Submission.Status.SCORED)
    scores = {
        pk: (score, competition.distinct_by(digest))
        for pk, score, digest in scored.values_list("pk", "quiz_score", "digest")
    }
    teams, entries = {team.pk: team for team in milestone.teams.all()}, defaultdict(list)
    for team in teams.values():
        if team.standing != Team.Standing.DISQUALIFIED:
            entries[team.pk] = [ranking.Entry(pk, team.pk, *scores[pk]) for pk in team.sent if pk in scores]
        chosen = [entry.submission for entry in entries[team.pk] if entry.submission in team.chosen]
        team.finals = ranking.select_finals(
            entries[team.pk], chosen, competition.max_finals, higher, competition.uses_ladder
        )
        team.quiz_score = team.quiz_rank = team.quiz_position = None
    every_entry = (entry for own in entries.values() for entry in own)
    for position, (team, entry, rank) in enumerate(in_order(teams, every_entry, higher)):
        team.quiz_position, team.quiz_score, team.quiz_rank = position, entry.score, rank
    columns = ["finals", "quiz_score", "quiz_rank", "quiz_position"]
    FrozenTeam.objects.bulk_update(teams.values(), columns, batch_size=100)
    milestone.is_settled = True
    milestone.save(update_fields=["is_settled"])


def in_order(
    teams: dict[int, FrozenTeam], entries: Iterable[ranking.Entry], higher_is_better: bool
) -> Iterator[tuple[FrozenTeam, ranking.Entry, int | None]]:
    """Yield the rows of a board, best first: the team, its best entry, and its rank if it is ranked."""
    ranks = count(1)
    for entry in ranking.standings(entries, higher_is_better):
        team = teams[entry.team]
        yield team, entry, next(ranks) if team.standing == Team.Standing.RANKED else None
