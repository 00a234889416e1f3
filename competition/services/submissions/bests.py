"""Keeping each team's best entry, and the record-breaking entries, up to date. Call these under the lock."""

from django.db.models import QuerySet

from competition.models import Competition, Submission, Team
from scoring.results.ranking import loss


def best_first(competition: Competition) -> str:
    return "-quiz_score" if competition.headline.higher_is_better else "quiz_score"


def shown(rows: QuerySet[Submission]) -> QuerySet[Submission]:
    """The entries that have a quiz score on the board."""
    return rows.filter(late=False, quiz_score__isnull=False)


def ladder_step(competition: Competition, submission: Submission) -> Submission | None:
    """The entry that a new one must beat: the last that passed or, after a merge, the better of the two."""
    earlier = shown(Submission.objects.filter(team=submission.team_id, pk__lt=submission.pk))
    return earlier.order_by(best_first(competition), "-pk").first()


def refresh_team(competition: Competition, team_id: int) -> None:
    team = Team.objects.get(pk=team_id)
    rows = team.submissions.filter(late=False)
    best = None
    if team.standing != Team.Standing.DISQUALIFIED:
        best = shown(rows).order_by(best_first(competition), "pk").first()
    score = best.quiz_score if best else None
    Team.objects.filter(pk=team_id).update(
        best=best,
        best_loss=None if score is None else loss(score, competition.headline.higher_is_better),
        entries=rows.filter(status=Submission.Status.SCORED).count(),
    )


def enter(competition: Competition, submission: Submission) -> None:
    """Put a newly scored entry on the board. The result does not depend on the order of the calls."""
    refresh_team(competition, submission.team_id)
    if submission.quiz_score is None or submission.team.standing != Team.Standing.RANKED:
        return
    higher = competition.headline.higher_is_better
    as_good = {"quiz_score__gte" if higher else "quiz_score__lte": submission.quiz_score}
    no_better = {"quiz_score__lte" if higher else "quiz_score__gte": submission.quiz_score}
    records = competition.submissions.filter(is_record=True)
    if not records.filter(pk__lt=submission.pk, **as_good).exists():
        records.filter(pk__gt=submission.pk, **no_better).update(is_record=False)
        Submission.objects.filter(pk=submission.pk).update(is_record=True)


def refresh_records(competition: Competition) -> None:
    """Find the records afresh, after scores have been taken off the board."""
    ranked = shown(competition.submissions.filter(team__standing=Team.Standing.RANKED))
    higher = competition.headline.higher_is_better
    records, best = [], float("inf")
    for pk, score in ranked.order_by("pk").values_list("pk", "quiz_score"):
        if score is not None and loss(score, higher) < best:
            records.append(pk)
            best = loss(score, higher)
    competition.submissions.filter(is_record=True).update(is_record=False)
    Submission.objects.filter(pk__in=records).update(is_record=True)


def set_standing(competition: Competition, team: Team, standing: str, *, reason: str = "") -> None:
    Team.objects.filter(pk=team.pk).update(standing=standing, disqualified_for=reason)
    refresh_team(competition, team.pk)
    refresh_records(competition)
