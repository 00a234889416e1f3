"""The last call: the countdown that begins when a ranked team reaches the target on quiz."""

from datetime import timedelta

from django.template.defaultfilters import pluralize
from django.utils import timezone

from competition.models import Competition, State, Submission
from competition.services.guards import audit, consequences
from competition.services.guards.errors import AlreadyDone, WrongState
from competition.services.guards.locking import locked
from competition.services.queue import news
from competition.services.submissions import boards


def _leader_on_target(competition: Competition) -> Submission | None:
    # The leader, not just the newest score: the target is unknown until the reference has its score.
    leader = competition.submissions.latest_record()
    if leader and boards.reaches_target(competition, leader.quiz_score, boards.QUIZ):
        return leader
    return None


def begin(competition: Competition) -> None:
    """Begin the last call if a ranked team has reached the target. It never restarts, nor delays a deadline.

    Call this under the lock, after anything that changes the leader, the target or the state.
    """
    days = competition.last_call_days
    if not days or competition.last_call_at or competition.state != State.OPEN:
        return
    leader = _leader_on_target(competition)
    if leader is None:
        return
    competition.last_call_at, competition.last_call_entry = timezone.now(), leader
    competition.deadline_without_call = competition.closes_at
    ends = competition.last_call_at + timedelta(days=days)
    competition.closes_at = min(ends, competition.closes_at or ends)
    competition.save()
    closes = audit.format_time(competition, competition.closes_at)
    effect = f"The deadline stays at {closes}."
    if competition.closes_at == ends:
        effect = f"Submissions then end in {days} day{pluralize(days)}."
    consequences.warn(f"{leader.team.name} has reached the target, so a last call begins at once. {effect}")
    detail = f"{leader.team.name} reached the target on quiz. Submissions end at {closes}."
    audit.record(competition, audit.AUTOMATIC, "last call", detail)
    news.send(competition, "last call", detail)


def withdraw(competition: Competition, actor: audit.Actor) -> None:
    """End the last call and go back to the organisers' own deadline. A later call can then begin."""
    with locked(competition.pk) as competition:
        if not competition.last_call_at:
            raise AlreadyDone("There is no last call to withdraw.")
        if competition.reveal_started_at:
            raise WrongState("The reveal has started, so the last call stands.")
        was_closed, caller = competition.state == State.CLOSED, competition.last_call_entry
        competition.closes_at = competition.deadline_without_call
        competition.last_call_at = competition.last_call_entry = competition.deadline_without_call = None
        effects = ["There is no deadline."]
        if competition.closes_at:
            effects = [f"The deadline is {audit.format_time(competition, competition.closes_at)}."]
        if was_closed and competition.state == State.OPEN:
            effects.append("The competition reopens.")
        leader = _leader_on_target(competition)
        if leader and (caller is None or leader.team_id == caller.team_id):
            # Or the same team would begin it again at once, and a mistaken target could never be mended.
            # A call that began under version 0.1.0 has no entry on record.
            competition.last_call_days = None
            effects.append(f"{leader.team.name} still meets the target, so last calls are switched off.")
        competition.save()
        consequences.warn(" ".join(["The last call ends.", *effects]))
        audit.record(competition, actor, "withdrew the last call", " ".join(effects))
        news.send(competition, "the last call is withdrawn", " ".join(effects))
        begin(competition)
