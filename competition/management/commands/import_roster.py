import argparse
from pathlib import Path

from django.conf import settings
from django.db import transaction

from competition.management.base import HoldoutCommand, find_competition, write_sheet
from competition.services.entrants import roster, roster_claims
from competition.services.entrants.roster_file import read_roster
from competition.services.guards import audit


class Command(HoldoutCommand):
    help = "Make a list of students the competition's roster, in place of any earlier one. Entry is then by roster."

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("slug")
        parser.add_argument(
            "file", type=Path, help="CSV or xlsx: email, and any of name, student_id, username, team"
        )
        parser.add_argument(
            "--preview", action="store_true", help="say what would change, and change nothing"
        )
        parser.add_argument(
            "--links", type=Path, metavar="FILE", help="write the personal links, as CSV or xlsx"
        )

    def handle(self, *, slug: str, file: Path, preview: bool, links: Path | None, **_: object) -> None:
        competition, read = find_competition(slug), read_roster(file)
        with transaction.atomic():  # so that links which cannot be written leave the roster as it was
            changes = roster.import_roster(competition, audit.COMMAND_LINE, read.students, preview=preview)
            if links and not preview:
                write_sheet(roster_claims.links(competition, settings.PUBLIC_URL), links)
        for note in read.notes:
            self.stderr.write(f"Note: {note}")
        lines = {
            "Added": changes.added if preview else [],
            "Changed": changes.changed,
            "Removed": changes.removed,
        }
        for label, rows in lines.items():
            for row in rows:
                self.stdout.write(f"{label}: {row}")
        self.stdout.write("\n".join([*changes.effects, str(changes)]))
        if preview:
            self.stdout.write("This was a preview. Nothing has changed.")
        elif links:
            where = (
                ""
                if settings.PUBLIC_URL
                else " Put the site's address before each, or set HOLDOUT_PUBLIC_URL."
            )
            self.stdout.write(f"Wrote the links of those who have not joined to {links}.{where}")
