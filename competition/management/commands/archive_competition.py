import argparse

from competition.management.base import HoldoutCommand, find_competition
from competition.models import Job
from competition.services.guards import audit
from competition.services.setup import archiving
from competition.services.workers import job_runner


class Command(HoldoutCommand):
    help = "Delete a revealed competition's uploads that were not finals. Its boards stay. This cannot be undone."

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("slug")
        parser.add_argument(
            "--erase-people",
            action="store_true",
            help="also erase the roster, hand-ins, members, names and ids",
        )

    def handle(self, *, slug: str, erase_people: bool, **_: object) -> None:
        competition = find_competition(slug)
        if competition.jobs.pending(Job.Kind.REPORTS).exists():
            job_runner.finish_job(competition, Job.Kind.REPORTS)
        archiving.archive(competition, audit.COMMAND_LINE, erase_people=erase_people)
        self.stdout.write(f"{slug} is archived.")
