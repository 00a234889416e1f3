"""Merging two teams: whether they may, and what the merged team will have."""

from dataclasses import dataclass

from django.db.models import Max, QuerySet
from django.utils import timezone

from competition.models import Competition, Invitation, Membership, State, Submission, Team, User
from competition.services.guards import access, audit, chain, consequences, deadlines, notices
from competition.services.guards.errors import Refusal, WrongState
from competition.services.submissions import best_entries, finals, quota


def why_fixed(competition: Competition) -> str:
    """Say why teams can no longer change; empty while they can."""
    if competition.state in (State.CLOSED, State.REVEALED):
        return "Teams are fixed once the competition closes."
    if competition.merger_deadline and competition.merger_deadline <= timezone.now():
        return "The merger deadline has passed, so teams are fixed."
    return ""


def require_movable(competition: Competition, *teams: Team) -> None:
    """Refuse to change the members of teams that are fixed or disqualified."""
    if reason := why_fixed(competition):
        raise WrongState(reason)
    if any(team.is_disqualified for team in teams):
        raise WrongState("A disqualified team cannot change.")
    if extension := deadlines.running_extensions(competition).filter(team__in=teams).first():
        raise WrongState(
            f"{extension.team.name} has been given more time, and cannot change until that is over."
        )


def require_free_choice(competition: Competition, people: QuerySet[User]) -> None:
    """Refuse to move anyone whose team the roster sets."""
    if competition.roster.filter(user__in=people).exclude(team="").exists():
        raise WrongState("The roster sets that team's members. Ask the organisers to change it.")


def require_compatible(competition: Competition, host: Team, guest: Team) -> None:
    """Refuse a pair of teams that waiting will not help."""
    require_movable(competition, host, guest)
    require_free_choice(competition, User.objects.filter(memberships__team__in=[host, guest]))
    if host.standing != guest.standing:
        raise WrongState("An organiser's team is unranked, and cannot merge with a ranked one.")
    size = Membership.objects.filter(team__in=[host, guest]).count()
    if size > competition.max_team_size:
        raise WrongState(f"That would make a team of {size}, and the limit is {competition.max_team_size}.")


def _require_separate_ladders(host: Team, guest: Team) -> None:
    # Or the verdict on a waiting entry would depend on whether a worker or the merge came first.
    if Submission.objects.pending().filter(team__in=[host, guest]).exists():
        raise WrongState("One of the teams has a submission in the queue. Try again when it is scored.")
    # A new team's first score is always shown, so leaving and coming back would show any score at will.
    for left, leavers in ((host, guest), (guest, host)):
        was_there = left.submissions.filter(charged__memberships__team=leavers).exists()
        if was_there and leavers.submissions.filter(status=Submission.Status.SCORED).exists():
            raise WrongState("On a Ladder, someone who left a team and has scored since cannot return to it.")


@dataclass(frozen=True)
class Merger:
    """What accepting an invitation would do."""

    invitation: Invitation
    members: list[str]
    finals: list[Submission]
    # The guest's chosen finals that find no place.
    dropped: list[Submission]
    quota: quota.Quota
    obstacle: Refusal | None

    @property
    def key(self) -> str:
        """A hash of the people and the lost choices, so that a page that showed others can be told apart."""
        return consequences.key_of([*self.members, *(str(row.pk) for row in self.dropped)])

    @property
    def repeated_finals(self) -> str:
        return finals.repeat_warning(self.finals)


def plan_merger(competition: Competition, invitation: Invitation) -> Merger:
    """Work out a merge without making it. The host's choices stay, and the guest's fill the free places."""
    host, guest = invitation.host, invitation.guest
    rows = list(Submission.objects.filter(team__in=[host, guest]).order_by("pk"))
    chosen = [row for row in rows if row.chosen]
    chosen.sort(key=lambda row: (row.team_id != host.pk, competition.loss(row.quiz_score)))
    dropped = chosen[competition.max_finals :]
    for row in dropped:
        row.chosen = False
    picked = finals.final_ids(competition, rows)
    together, obstacle = quota.remaining(competition, host, guest), None
    try:
        require_compatible(competition, host, guest)
        quota.require_room_to_merge(competition, together)
        if competition.uses_ladder:
            _require_separate_ladders(host, guest)
    except WrongState as refusal:
        obstacle = refusal
    return Merger(
        invitation=invitation,
        members=[user.username for team in (host, guest) for user in access.members(team)],
        finals=[row for row in rows if row.pk in picked],
        dropped=dropped,
        quota=together,
        obstacle=obstacle,
    )


def merge(competition: Competition, actor: audit.Actor, merger: Merger) -> Team:
    """Move the guest's people and submissions into the host, and tell them all. Call this under the lock."""
    if merger.obstacle:
        raise merger.obstacle
    host, guest = merger.invitation.host, merger.invitation.guest
    lapse_invitations_to(host, guest)
    competition.join_requests.filter(removed_from=host).update(removed_from=None)
    both = Submission.objects.filter(team__in=[host, guest])
    Team.objects.filter(pk=host.pk).update(merged_after=both.aggregate(last=Max("pk"))["last"] or 0)
    both.filter(pk__in=[row.pk for row in merger.dropped]).update(chosen=False)
    guest.submissions.update(team=host)
    for file in guest.hand_ins.filter(name__in=list(host.hand_ins.values_list("name", flat=True))):
        # Or the next upload of that name would replace both.
        guest.hand_ins.filter(pk=file.pk).update(name=f"{file.pk}-{file.name[-180:]}")
    for rows in (guest.memberships, guest.hand_ins, guest.frozen):
        rows.update(team=host)
    news = [f"{guest.name} has joined {host.name}."]
    news += [
        f"Submission {row.pk} is no longer chosen as a final, as no place was left for it."
        for row in merger.dropped
    ]
    notices.tell(host, " ".join([*news, merger.repeated_finals]).strip())
    detail = f"{guest.name} joined {host.name}, which now has {', '.join(merger.members)}."
    audit.record(competition, actor, "merge", detail, affects_entrants=False)
    chain.sign(competition, "merge", team=guest.pk, into=host.pk)
    guest.delete()
    best_entries.refresh_team(competition, host.pk)
    return host


def lapse_invitations_to(*teams: Team) -> None:
    """End the invitations to teams whose members change: they were meant for the people who were in them."""
    lapsed = Invitation.objects.filter(guest__in=teams)
    for invitation in lapsed.exclude(host__in=teams).select_related("host", "guest"):
        text = f"Your invitation to {invitation.guest.name} has lapsed, because that team's members changed."
        notices.tell(invitation.host, text)
    lapsed.delete()
