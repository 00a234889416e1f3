"""Accepting an upload, and choosing finals."""

from dataclasses import dataclass

from django.utils import timezone

from competition import celery, storage
from competition.models import Competition, State, Submission, Team, User
from competition.services.files import stored_splits, uploads
from competition.services.files.uploads import Upload
from competition.services.guards import access, audit, chain, deadlines
from competition.services.guards.errors import Forbidden, Refusal, TooLarge, WrongState
from competition.services.guards.locking import locked
from competition.services.submissions import quota
from scoring.data.checksums import file_sha256

MAX_MESSAGE_LENGTH = 500
_SMALL_FILE = 2**20
_LATE = "Late submissions are taken after the reveal."


@dataclass(frozen=True)
class Accepted:
    submission: Submission
    # The team had sent this very file before, so nothing was added and no quota was used.
    duplicate: bool


def require_open(competition: Competition, team: Team, *, late: bool) -> None:
    """Refuse an upload that the clock, or the team's standing, does not allow."""
    state = competition.state
    if state == State.DRAFT:
        raise WrongState("The competition has not opened yet.")
    if state == State.CLOSED:
        _require_more_time(competition, team)
    if competition.archived_at:
        raise WrongState("The competition is archived, and takes no more submissions.")
    if state == State.REVEALED and not late:
        raise WrongState(
            "The competition is over. Send the file as a late submission to have it scored unranked."
        )
    if state != State.REVEALED and late:
        raise WrongState(f"The competition is still open. {_LATE}")
    if team.is_disqualified:
        raise Forbidden(f"Your team has been disqualified: {team.disqualified_for}")


def _require_more_time(competition: Competition, team: Team) -> None:
    closes_at = deadlines.close_for(competition, team)
    if closes_at is None:
        raise WrongState(f"The competition closed. {_LATE}")
    if competition.reveal_started_at or closes_at <= timezone.now():
        closed = audit.named_moment(competition, closes_at)
        raise WrongState(f"The competition closed at {closed}. {_LATE}", moment=closed)


def size_limit(competition: Competition) -> int:
    return stored_splits.split_of(competition).submission_limit


def require_size(competition: Competition, upload: Upload) -> None:
    if upload.path.stat().st_size > (limit := size_limit(competition)):
        raise TooLarge(f"The file is larger than this competition's limit of {limit:,} bytes.")


def _admit(
    competition: Competition, user: User, sha256: str, size: int, late: bool, limit: int
) -> tuple[Team, Submission | None]:
    """Refuse what the rules refuse. Return the user's team, and its earlier copy of the file if there is one."""
    team = access.require_team(user, competition)
    copies = team.submissions.filter(sha256=sha256).values_list("pk", "late", "status")
    counted = [
        pk for pk, was_late, status in copies if was_late == late and status != Submission.Status.FAILED
    ]
    earlier = Submission.objects.get(pk=min(counted)) if counted else None
    try:
        require_open(competition, team, late=late)
    except WrongState as refusal:
        if earlier is None:
            raise
        # A retry that arrives just after the deadline must not read as a lost entry.
        arrived = f"This file had arrived in time, as submission {earlier.pk}."
        raise WrongState(f"{refusal} {arrived}", moment=refusal.moment) from None
    if earlier is None:
        quota.require_room(competition, team)
        quota.require_space(team, size, limit)
    return team, earlier


def accept(
    competition: Competition, user: User, upload: Upload, *, message: str = "", late: bool = False
) -> Accepted:
    """Store the file, then commit its row, then wake a worker. Once this returns it will be scored."""
    if len(message) > MAX_MESSAGE_LENGTH or "\0" in message:
        raise Refusal(f"A message is text of at most {MAX_MESSAGE_LENGTH} characters.", field="message")
    require_size(competition, upload)
    sha256, size = file_sha256(upload.path), upload.path.stat().st_size
    limit = size_limit(competition)
    # Asked first without the lock, unless storing a refused or repeated file would take less time than asking.
    if size > _SMALL_FILE and (earlier := _admit(competition, user, sha256, size, late, limit)[1]):
        return Accepted(earlier, duplicate=True)
    file = uploads.store_with_checksum(competition.new_file_name("submissions"), upload.path, sha256=sha256)
    with uploads.discarded_if_refused(file.name), locked(competition.pk, leaves_boards=True) as competition:
        now = timezone.now()  # before the deadline is checked, so that a receipt's time is never past it
        team, earlier = _admit(competition, user, sha256, size, late, limit)
        if earlier:
            storage.discard_on_commit(file.name)
            return Accepted(earlier, duplicate=True)
        submission = Submission.objects.create(
            competition=competition,
            team=team,
            user=user,
            message=message,
            late=late,
            file=file.name,
            file_name=upload.name[:200],
            size=file.size,
            sha256=sha256,
            created_at=now,
        )
        chain.sign_receipt(competition, submission)
        submission.charged.add(*team.memberships.values_list("user", flat=True))
        celery.wake_on_commit(celery.SCORES)
    return Accepted(submission, duplicate=False)


def choose_final(submission: Submission, user: User, *, chosen: bool) -> Submission:
    """Choose or drop a final. This stays possible after the close, until the reveal starts."""
    with locked(submission.competition_id) as competition:
        submission = Submission.objects.get(pk=submission.pk)
        if access.team_of(user, competition) != submission.team:
            raise Forbidden("Only a team's own members choose its finals.")
        if competition.reveal_started_at:
            raise WrongState("The reveal has started, so the finals are fixed.")
        if chosen and not submission.chosen:
            if submission.status != Submission.Status.SCORED:
                raise WrongState(f"Only a scored submission can be a final; this one is {submission.status}.")
            if submission.team.submissions.filter(chosen=True).count() >= competition.max_finals:
                raise WrongState(
                    f"Your team has chosen all its finals ({competition.max_finals}). Drop one first."
                )
        submission.chosen = chosen
        submission.save(update_fields=["chosen"])
        return submission
