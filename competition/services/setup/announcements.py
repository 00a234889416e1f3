"""What organisers tell everyone. Each announcement, edit and deletion is a line in the entrants' log."""

from django.utils import timezone

from competition.models import Announcement, Competition
from competition.services.guards import audit, consequences
from competition.services.guards.errors import CHANGED_MEANWHILE, AlreadyDone, Gone, Refusal, WrongState
from competition.services.guards.locking import locked
from competition.services.queue import news

ACTIONS = ADDED, EDITED, DELETED = ("announcement", "edited announcement", "deleted announcement")
_LOGGED_CHARACTERS = 200


def _require_text(body: str) -> None:
    if not body.strip():
        raise Refusal("The announcement is empty.", field="body")


def announce(competition: Competition, actor: audit.Actor, body: str) -> Announcement:
    """Post an announcement, unless it repeats the latest."""
    _require_text(body)
    with locked(competition.pk) as competition:
        latest = competition.announcements.order_by("pk").last()
        if latest and latest.body == body:
            raise AlreadyDone("That is the latest announcement already.")
        audit.record(competition, actor, ADDED, body[:_LOGGED_CHARACTERS])
        news.send(competition, "an announcement", body)
        return Announcement.objects.create(competition=competition, body=body)


def edit(announcement: Announcement, actor: audit.Actor, body: str, *, shown: str | None = None) -> None:
    """Replace an announcement's text, unless that is no longer the one whose key is `shown`."""
    _require_text(body)
    with locked(announcement.competition_id) as competition:
        row = competition.announcements.filter(pk=announcement.pk)
        present = row.values_list("body", flat=True).first()
        if present is None:
            raise Gone("That announcement has been deleted.")
        if present != body and shown not in (None, consequences.key_of([present])):
            raise WrongState(f"{CHANGED_MEANWHILE} “{present}”", field="body")
        if present != body:
            row.update(body=body, edited_at=timezone.now())
            audit.record(competition, actor, EDITED, body[:_LOGGED_CHARACTERS])


def delete(announcement: Announcement, actor: audit.Actor) -> None:
    with locked(announcement.competition_id) as competition:
        if not competition.announcements.filter(pk=announcement.pk).delete()[0]:
            raise Gone("That announcement has been deleted.")
        made = audit.format_time(competition, announcement.created_at)
        consequences.warn(
            f"The announcement of {made} leaves the overview. The audit log, which nobody can edit, "
            f"keeps up to {_LOGGED_CHARACTERS} characters of it."
        )
        audit.record(competition, actor, DELETED, f"The one of {made}.")
