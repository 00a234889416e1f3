"""What Holdout's management commands have in common."""

from datetime import datetime
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError

from competition.cli.spelling import for_terminal
from competition.models import Competition, User
from competition.runtime import bootstrap
from competition.services.guards.errors import Refusal
from scoring.data.errors import InputError
from scoring.data.spreadsheet import Sheet


def _hint_if_empty() -> str:
    """Suggest why nothing is found: a command that is run from another folder meets a new, empty server."""
    if Competition.objects.exists() or User.objects.exists():
        return ""
    return f" Nothing is stored in {settings.DATA_DIR} yet. Is HOLDOUT_DATA_DIR the server's?"


def find_competition(slug: str) -> Competition:
    """Return a competition, or refuse with the names of those that exist."""
    if found := Competition.objects.filter(slug=slug).first():
        return found
    known = ", ".join(Competition.objects.order_by("slug").values_list("slug", flat=True))
    raise CommandError(
        f"There is no competition named {slug}. There are: {known or 'none'}.{_hint_if_empty()}"
    )


def read_time(flag: str, text: str, zone: ZoneInfo) -> datetime:
    """Read a flag's time. Without an offset it is in the competition's zone, where it must name one moment."""
    try:
        at = datetime.fromisoformat(text)
    except ValueError:
        raise CommandError(f"{flag} {text!r} is not an ISO time such as 2031-06-30T17:00+02:00.") from None
    if at.tzinfo:
        return at
    first, second = (at.replace(tzinfo=zone, fold=fold) for fold in (0, 1))
    if first.utcoffset() != second.utcoffset():
        raise CommandError(f"The clocks change at {text} in {zone}. Add an offset, such as +01:00.")
    return first


def write_sheet(sheet: Sheet, out: Path) -> None:
    """Write a table as a workbook, or as CSV, by the ending of the name."""
    try:
        out.write_bytes(sheet.workbook() if out.suffix.lower() == ".xlsx" else sheet.csv().encode())
    except OSError as error:
        raise CommandError(f"Cannot write {out}: {error.strerror}.") from None


class HoldoutCommand(BaseCommand):
    """A command that works on a new data directory, and turns a refusal into a message and exit status 1."""

    requires_system_checks: list[str] = []

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            bootstrap.migrate()
            with bootstrap.plain_database_errors():
                return super().execute(*args, **options)
        except InputError as error:
            raise CommandError(for_terminal(error.message)) from None
        except Refusal as error:
            hint = _hint_if_empty() if error.field == "username" else ""
            raise CommandError(f"{error}{hint}") from None
