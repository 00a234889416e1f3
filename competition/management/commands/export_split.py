import argparse
from pathlib import Path
from typing import Any

from competition.management.base import HoldoutCommand
from competition.services.files import folders
from competition.services.guards import audit


class Command(HoldoutCommand):
    help = "Write a competition's split folder, answers included. Entrants see this in the audit log."

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("--out", type=Path, required=True, metavar="DIR")

    def handle(self, *args: Any, **options: Any) -> None:
        folders.export_split(self.competition(options["slug"]), audit.COMMAND_LINE, options["out"])
        self.stdout.write(f"Wrote {options['out']}. Its folder secret/ holds the answers.")
