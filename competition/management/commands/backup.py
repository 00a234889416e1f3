import argparse
from pathlib import Path

from competition import backups
from competition.management.base import HoldoutCommand
from competition.services.guards import audit
from holdout_client.progress_bars import progress_bar


class Command(HoldoutCommand):
    help = "Write the database and all files to one zip, while the server runs. Entrants see this in the log."

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")

    def handle(self, *, file: Path, **_: object) -> None:
        with progress_bar() as progress:
            written = backups.back_up(file, audit.COMMAND_LINE, progress)
        for name in sorted(written.missing):
            self.stderr.write(f"Warning: storage has lost {name}, so the backup lacks it.")
        self.stdout.write(f"Wrote {file}: {written.contents}. Keep it secret: it holds the answers.")
