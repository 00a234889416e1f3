import argparse
import shutil
from pathlib import Path

from django.core.management.base import CommandError

from competition import storage
from competition.management.base import HoldoutCommand, find_competition
from competition.models import Submission
from competition.services.files.uploads import Upload
from competition.services.guards import audit
from competition.services.submissions import baselines
from competition.services.workers import job_runner
from scoring.data.spreadsheet import as_written


class Command(HoldoutCommand):
    help = "Put a file of predictions on the boards under a name, for the teams to beat. Returns when it is scored."

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("file", type=Path, help="predictions, as a team would send them")
        parser.add_argument("--name", required=True)
        parser.add_argument(
            "--reference", action="store_true", help="measure improvements and the target against it"
        )

    def handle(self, *, slug: str, file: Path, name: str, reference: bool, **_: object) -> None:
        competition = find_competition(slug)
        with storage.scratch() as scratch:
            try:
                copy = Upload(shutil.copyfile(file, scratch / "baseline"), file.name)
            except OSError as error:
                raise CommandError(f"Cannot read {file}: {error.strerror}.") from None
            row = baselines.add(competition, audit.COMMAND_LINE, name, copy)
        job_runner.finish_scoring(competition)
        row.refresh_from_db()
        if row.status == Submission.Status.INVALID:
            baselines.remove(row.team, audit.COMMAND_LINE)
        if row.status != Submission.Status.SCORED:
            raise CommandError(f"{file} was not scored: {row.error}")
        if reference and competition.reference_baseline != row.team:
            baselines.set_reference(competition, audit.COMMAND_LINE, row.team)
        for note in row.notes:
            self.stderr.write(f"Note: {note}")
        self.stdout.write(f"{row.team.name} is on the board, with {as_written(row.quiz_score)} on quiz.")
