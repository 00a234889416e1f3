"""Deciding progress prizes. Each is stored and logged once, and then changes only by an organiser's logged act."""

from django.db.models import QuerySet
from django.utils import timezone

from competition.models import Competition, ProgressPrize, Submission, Team
from competition.services.guards import audit, failures


def _past_due() -> QuerySet[ProgressPrize]:
    return ProgressPrize.objects.filter(decided_at=None, at__lte=timezone.now())


def undecided() -> QuerySet[ProgressPrize]:
    """Return the prizes, of every opened competition, whose date has come and that are not decided."""
    return _past_due().filter(competition__published_at__isnull=False)


def queued_for(prize: ProgressPrize) -> QuerySet[Submission]:
    """Return the entries that were sent in time for a prize and are still in the queue."""
    return prize.competition.submissions.pending().filter(created_at__lt=prize.at, late=False)


def failed_for(prize: ProgressPrize) -> QuerySet[Submission]:
    """Return the ranked entries that were sent in time for a prize and that the server failed to score."""
    return failures.awaited_failures(prize.competition).filter(
        created_at__lt=prize.at, team__standing=Team.Standing.RANKED
    )


def is_ready(prize: ProgressPrize) -> bool:
    """Say whether everything that was sent in time for a prize has been scored."""
    return not queued_for(prize).exists() and not failed_for(prize).exists()


def set_winner(prize: ProgressPrize) -> None:
    """Give a prize to the best ranked quiz score that was sent before its date, without saving."""
    best = prize.competition.submissions.filter(created_at__lt=prize.at).latest_record()
    prize.decided_at, prize.submission, prize.winner, prize.score = timezone.now(), best, "", None
    if best:
        prize.winner, prize.score = best.team.name, best.quiz_score


def describe_winner(prize: ProgressPrize) -> str:
    if prize.score is None:
        return "nobody, as no ranked team had a score"
    return f"{prize.winner}, with {prize.score:.4f} (submission {prize.submission_id})"


def decide(prize: ProgressPrize, actor: audit.Actor = audit.AUTOMATIC) -> None:
    """Store and log a prize's winner. Call this under the lock."""
    set_winner(prize)
    prize.save()
    audit.record(
        prize.competition, actor, "progress prize", f"{prize.name} goes to {describe_winner(prize)}."
    )


def decide_ready(competition: Competition) -> None:
    """Decide each prize whose date has come and whose entries are scored. Call this under the lock."""
    if competition.is_draft:
        return
    for prize in _past_due().filter(competition=competition).order_by("at"):
        if is_ready(prize):
            decide(prize)
