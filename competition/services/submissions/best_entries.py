"""Keeping each team's best entry, and the record-breaking entries, up to date. Call these under the lock."""

from django.db.models import Q, QuerySet

from competition.models import Competition, Submission, Team
from competition.services.guards import due_milestones


def _on_board(rows: QuerySet[Submission]) -> QuerySet[Submission]:
    return rows.filter(late=False, quiz_score__isnull=False)


def ladder_step(submission: Submission) -> Submission | None:
    """Return the entry that a new one must beat: the last that passed or, after a merge, the better of the two."""
    earlier = Submission.objects.filter(team=submission.team_id, pk__lt=submission.pk)
    best_first = "-quiz_score" if submission.competition.headline.higher_is_better else "quiz_score"
    return _on_board(earlier).order_by(best_first, "-pk").first()


def refresh_team(competition: Competition, team_id: int) -> None:
    """Find a team's best entry afresh, and count its entries."""
    _refresh(competition, Team.objects.get(pk=team_id))


def _refresh(competition: Competition, team: Team) -> None:
    rows = list(team.submissions.filter(late=False).values_list("pk", "quiz_score", "status"))
    shown = [(competition.loss(score), pk) for pk, score, _ in rows if score is not None]
    loss, best = min(shown) if shown and not team.is_disqualified else (None, None)
    entries = sum(status == Submission.Status.SCORED for _, _, status in rows)
    Team.objects.filter(pk=team.pk).update(best=best, best_loss=loss, entries=entries)


def enter(competition: Competition, submission: Submission) -> None:
    """Put a newly scored entry on the board. The result does not depend on the order of the calls."""
    _refresh(competition, submission.team)
    if submission.quiz_score is None or not submission.team.is_ranked:
        return
    as_good, no_better = Q(quiz_score__lte=submission.quiz_score), Q(quiz_score__gte=submission.quiz_score)
    if competition.headline.higher_is_better:
        as_good, no_better = no_better, as_good
    records = competition.submissions.filter(is_record=True)
    if not records.filter(as_good, pk__lt=submission.pk).exists():
        records.filter(no_better, pk__gt=submission.pk).update(is_record=False)
        Submission.objects.filter(pk=submission.pk).update(is_record=True)


def refresh_records(competition: Competition) -> None:
    """Find the records afresh, after scores have been taken off the board."""
    ranked = _on_board(competition.submissions.filter(team__standing=Team.Standing.RANKED))
    records, best = [], competition.loss(None)
    for pk, score in ranked.order_by("pk").values_list("pk", "quiz_score"):
        if (loss := competition.loss(score)) < best:
            records.append(pk)
            best = loss
    competition.submissions.filter(is_record=True).update(is_record=False)
    Submission.objects.filter(pk__in=records).update(is_record=True)


def set_standing(competition: Competition, team: Team, standing: str, *, reason: str = "") -> None:
    """Change a team's standing, and with it the board, the records and its standing at the milestones."""
    Team.objects.filter(pk=team.pk).update(standing=standing, disqualified_for=reason)
    # Losing its last member takes nothing from those who were in a team at the time.
    if team.memberships.exists() or standing == Team.Standing.DISQUALIFIED:
        team.frozen.update(standing=standing)
        due_milestones.unsettle(competition)
    refresh_team(competition, team.pk)
    refresh_records(competition)
