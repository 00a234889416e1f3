"""The Netflix Prize's rules: the target, progress prizes and the winner."""

from copy import copy
from dataclasses import dataclass
from datetime import datetime

from django.utils import timezone

from competition.models import Competition, ProgressPrize, Submission, Team
from competition.services.guards import access, audit, consequences, deadlines, due_prizes
from competition.services.guards.errors import AlreadyDone, Refusal, WrongState
from competition.services.guards.locking import locked
from competition.services.submissions import boards


def add_progress_prize(competition: Competition, actor: audit.Actor, name: str, at: datetime) -> None:
    """Add a prize for the best quiz score at a date between now and the close."""
    if at <= timezone.now():
        raise Refusal("A progress prize needs a date in the future.", field="at")
    with locked(competition.pk) as competition:
        if competition.reveal_started_at:
            raise WrongState("The reveal has started.")
        if competition.progress_prizes.filter(name=name, at=at).exists():
            raise AlreadyDone(f"{name} has been added already.")
        deadlines.require_by_the_close(competition, at)
        ProgressPrize.objects.create(competition=competition, name=name, at=at)
        audit.record(
            competition, actor, "added progress prize", f"{name}, at {audit.format_time(competition, at)}."
        )


def _read_again(competition: Competition, prize: ProgressPrize) -> ProgressPrize:
    return access.read_again(competition.progress_prizes, prize.pk, "That prize has been removed.")


def remove_progress_prize(prize: ProgressPrize, actor: audit.Actor) -> None:
    """Remove a prize whose date has not come. A draft's prizes can always go."""
    with locked(prize.competition_id) as competition:
        prize = _read_again(competition, prize)
        if prize.decided_at or (prize.at <= timezone.now() and not competition.is_draft):
            raise WrongState("This prize has been decided.")
        prize.delete()
        audit.record(competition, actor, "removed progress prize", prize.name)


def decide_by_hand(prize: ProgressPrize, actor: audit.Actor) -> None:
    """Decide a prize without its failed entries, or decide it afresh, as after a disqualification."""
    with locked(prize.competition_id) as competition:
        prize = _read_again(competition, prize)
        if competition.is_draft or (prize.at > timezone.now() and not prize.decided_at):
            raise WrongState("This prize's date has not come.")
        if due_prizes.queued_for(prize).exists():
            raise WrongState("Entries that were sent in time are in the queue. Wait until they are scored.")
        before = copy(prize)
        due_prizes.decide(prize, actor)
        if before.decided_at and (before.submission_id, before.score) == (prize.submission_id, prize.score):
            raise AlreadyDone(f"{prize.name} stays as it is, since its best ranked entry is still the same.")
        if before.decided_at:
            consequences.warn(f"{prize.name} is taken from {due_prizes.describe_winner(before)}.")
        if failed := due_prizes.failed_for(prize).count():
            consequences.warn(
                f"Entries that were sent in time but failed on the server do not count: {failed}."
            )
        consequences.warn(
            f"{prize.name} goes to {due_prizes.describe_winner(prize)}. Entrants see this in the log."
        )


@dataclass(frozen=True)
class Award:
    """A progress prize as a page shows it."""

    prize: ProgressPrize
    decided: bool
    submission: Submission | None
    # Its date has come, but entries that were sent by then have not been scored.
    waiting: bool


def progress_awards(competition: Competition) -> list[Award]:
    """Return each prize with its outcome. One that has just fallen due shows what the next lock will store."""
    found = []
    for prize in competition.progress_prizes.select_related("submission__team").order_by("at"):
        due = not prize.decided_at and prize.at <= timezone.now() and not competition.is_draft
        if due and due_prizes.is_ready(prize):
            due_prizes.set_winner(prize)
        decided = prize.decided_at is not None
        found.append(Award(prize, decided, prize.submission, waiting=due and not decided))
    return found


def winner(competition: Competition) -> Team | None:
    """Return the first on the final board, unless the rules ask for a target that it missed on test."""
    first = competition.standings.filter(rank=1).select_related("team").first()
    if first is None or (
        competition.winner_needs_target and not boards.reaches_target(competition, first.score, boards.TEST)
    ):
        return None
    return first.team
