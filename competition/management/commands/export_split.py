import argparse
from pathlib import Path

from competition.management.base import HoldoutCommand, find_competition
from competition.services.files import stored_splits
from competition.services.guards import audit


class Command(HoldoutCommand):
    help = "Write a competition's split folder, answers included. Entrants see this in the audit log."

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("--out", type=Path, required=True, metavar="DIR")

    def handle(self, *, slug: str, out: Path, **_: object) -> None:
        stored_splits.export_split(find_competition(slug), audit.COMMAND_LINE, out)
        self.stdout.write(f"Wrote {out}. Its folder secret/ holds the answers.")
