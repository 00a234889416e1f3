"""Entries that the server failed to score, and what can still be scored again."""

from django.db.models import Exists, F, OuterRef

from competition.models import Competition, Job, Submission
from competition.models.leased import SubmissionQuerySet


def results_are_fixed(competition: Competition) -> bool:
    """Say whether the reveal is done or under way. One that has failed leaves room to mend its cause."""
    if not competition.reveal_started_at:
        return False
    return competition.revealed_at is not None or competition.jobs.pending(Job.Kind.REVEAL).exists()


def rescorable(competition: Competition) -> SubmissionQuerySet:
    """Return what can be scored again. A merged team's Ladder cannot be replayed, since it was two."""
    rows = competition.submissions.exclude(file="")
    if results_are_fixed(competition):
        return rows.filter(late=True)
    if competition.reveal_started_at:
        rows = rows.failed()
    if competition.uses_ladder:
        rows = rows.filter(pk__gt=F("team__merged_after"))
    return rows


def rescorable_failures(competition: Competition) -> SubmissionQuerySet:
    """Return the failed entries that can be scored again."""
    return rescorable(competition).failed()


def awaited_failures(competition: Competition) -> SubmissionQuerySet:
    """Return the failed entries that are still owed a score, for which an automatic reveal waits."""
    sent_again = Submission.objects.filter(
        team=OuterRef("team"), sha256=OuterRef("sha256"), status=Submission.Status.SCORED
    )
    return rescorable_failures(competition).filter(~Exists(sent_again), late=False)
