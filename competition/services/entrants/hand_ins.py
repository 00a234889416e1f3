"""Teams' reports and code. They are stored and handed back, and never opened."""

from django.db.models import QuerySet, Sum
from django.utils import timezone

from competition import storage
from competition.models import Competition, HandIn, State, Team, User
from competition.services.files import uploads
from competition.services.files.stored_splits import Download
from competition.services.files.uploads import Upload
from competition.services.guards import access, audit, deadlines, notices
from competition.services.guards.errors import Forbidden, Gone, NotFound, Refusal, TooLarge, WrongState
from competition.services.guards.locking import locked

MOST_FILES = 20
_MEGABYTE = 2**20


def size_limit(competition: Competition) -> int:
    """Return the bytes that a team's files may take together."""
    return competition.hand_in_megabytes * _MEGABYTE


def listed(visit: access.Visit) -> QuerySet[HandIn]:
    """Return every team's files for an organiser, and else those of the visitor's team."""
    rows = HandIn.objects.filter(team__competition=visit.competition).select_related("team")
    return (rows if visit.is_organiser else rows.filter(team=visit.require_team())).order_by("team", "pk")


def find(visit: access.Visit, hand_in_id: int) -> HandIn:
    if row := listed(visit).filter(pk=hand_in_id).first():
        return row
    if HandIn.objects.filter(pk=hand_in_id).exists():
        raise NotFound("Your team has no such file.")
    raise Gone("That file has been replaced or removed.")


def download(row: HandIn) -> Download:
    return Download(row.name, row.file, row.size, row.sha256, is_untrusted=True)


def require_open(competition: Competition, team: Team) -> None:
    """Refuse to change a team's files, unless they are being taken."""
    if not competition.hand_in_megabytes or competition.archived_at:
        raise WrongState("This competition takes no hand-ins.")
    if competition.state == State.DRAFT:
        raise WrongState("The competition has not opened yet.")
    if team.is_disqualified:
        raise Forbidden(f"Your team has been disqualified: {team.disqualified_for}")
    if (due_at := deadlines.hand_ins_for(competition, team)) and due_at <= timezone.now():
        due = audit.named_moment(competition, due_at)
        raise WrongState(f"Hand-ins were due at {due}.", moment=due)


def upload_limit(visit: access.Visit) -> int:
    """Return the size of the largest file, or refuse if this person can hand in none now."""
    require_open(visit.competition, visit.require_team())
    return size_limit(visit.competition)


def _admit(competition: Competition, user: User, name: str, size: int) -> Team:
    team = access.require_team(user, competition)
    require_open(competition, team)
    others = team.hand_ins.exclude(name=name)
    if others.count() >= MOST_FILES:
        raise Refusal(f"A team can hand in {MOST_FILES} files. Put several in one zip file.")
    if (total := size + (others.aggregate(size=Sum("size"))["size"] or 0)) > size_limit(competition):
        raise TooLarge(
            f"With this file your team's would take {total / _MEGABYTE:,.1f} MB, and the limit is "
            f"{competition.hand_in_megabytes:,} MB in all. Remove one, or send a smaller file."
        )
    return team


def add(competition: Competition, user: User, upload: Upload) -> HandIn:
    """Keep a file for the user's team, in place of any of the same name."""
    name, size = upload.name[-200:], upload.path.stat().st_size
    if not size:
        raise Refusal(f"{name} is empty. Save it, and choose it again.")
    _admit(competition, user, name, size)  # first without the lock, so that a refused file is never stored
    file = uploads.store_with_checksum(competition.new_file_name("hand-ins"), upload.path)
    with uploads.discarded_if_refused(file.name), locked(competition.pk) as competition:
        team = _admit(competition, user, name, size)
        if same := team.hand_ins.filter(name=name, sha256=file.sha256).first():
            storage.discard_on_commit(file.name)
            return same
        delete(team.hand_ins.filter(name=name))
        return team.hand_ins.create(name=name, file=file.name, size=size, sha256=file.sha256)


def remove(row: HandIn, user: User) -> None:
    """Take a file back before the deadline, and tell any team-mates."""
    with locked(row.team.competition_id) as competition:
        team = access.require_team(user, competition)
        if not HandIn.objects.filter(pk=row.pk).exists():
            raise Gone("That file has been replaced or removed.")
        if not (own := team.hand_ins.filter(pk=row.pk)).exists():
            raise Forbidden("Only a team's own members remove its files.")
        require_open(competition, team)
        delete(own)
        if team.memberships.count() > 1:
            notices.tell(team, f"{user.username} has removed the hand-in {row.name}.")


def delete(rows: QuerySet[HandIn]) -> None:
    """Delete rows and their files. Call this under the lock."""
    for name in rows.values_list("file", flat=True):
        storage.discard_on_commit(name)
    rows.delete()
