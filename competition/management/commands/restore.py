import argparse
from pathlib import Path

from competition import backups
from competition.management.base import HoldoutCommand
from holdout_client.progress_bars import progress_bar


class Command(HoldoutCommand):
    help = "Load a backup into a server that has no accounts or competitions, on either database."

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")

    def handle(self, *, file: Path, **_: object) -> None:
        with progress_bar() as progress:
            contents = backups.restore(file, progress)
        self.stdout.write(f"Restored the backup of {contents.created_at}: {contents}.")
