"""Deciding progress prizes. Each is stored and logged once, and then changes only by an organiser's logged act."""

from django.db.models import QuerySet
from django.utils import timezone

from competition.models import Competition, ProgressPrize, Submission, Team
from competition.services.guards import audit, failures


def due() -> QuerySet[ProgressPrize]:
    """Return the prizes, of every opened competition, whose date has come and that are not decided."""
    return ProgressPrize.objects.filter(
        decided_at=None, at__lte=timezone.now(), competition__published_at__isnull=False
    )


def queued_for(competition: Competition, prize: ProgressPrize) -> QuerySet[Submission]:
    """Return the entries that were sent in time for a prize and are still in the queue."""
    return competition.submissions.filter(created_at__lt=prize.at, status__in=Submission.PENDING, late=False)


def failed_for(competition: Competition, prize: ProgressPrize) -> QuerySet[Submission]:
    """Return the ranked entries that were sent in time for a prize and that the server failed to score."""
    return failures.owed(competition).filter(created_at__lt=prize.at, team__standing=Team.Standing.RANKED)


def is_ready(competition: Competition, prize: ProgressPrize) -> bool:
    """Say whether everything that was sent in time for a prize has been scored."""
    return not queued_for(competition, prize).exists() and not failed_for(competition, prize).exists()


def fill_in(competition: Competition, prize: ProgressPrize) -> None:
    """Give a prize to the best ranked quiz score that was sent before its date, without saving."""
    records = competition.submissions.filter(created_at__lt=prize.at, is_record=True)
    best = records.select_related("team").order_by("pk").last()
    prize.decided_at, prize.submission = timezone.now(), best
    prize.winner = best.team.name if best else ""
    prize.score = best.quiz_score if best else None


def outcome(prize: ProgressPrize) -> str:
    """Say who has a decided prize."""
    if prize.score is None:
        return "nobody, as no ranked team had a score"
    return f"{prize.winner}, with {prize.score:.4f} (submission {prize.submission_id})"


def decide(competition: Competition, prize: ProgressPrize, actor: audit.Actor = audit.AUTOMATIC) -> None:
    """Store and log a prize's winner. Call this under the lock."""
    fill_in(competition, prize)
    prize.save()
    audit.record(competition, actor, "progress prize", f"{prize.name} goes to {outcome(prize)}.")


def decide_due(competition: Competition) -> None:
    """Decide each prize whose date has come and whose entries are scored. Call this under the lock."""
    for prize in due().filter(competition=competition).order_by("at"):
        if is_ready(competition, prize):
            decide(competition, prize)
