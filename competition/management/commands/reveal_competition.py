import argparse

from competition.management.base import HoldoutCommand, find_competition
from competition.models import Job
from competition.services.guards import audit
from competition.services.results import bundles, prizes, reveal
from competition.services.workers import job_runner
from holdout_client.progress_bars import progress_bar


class Command(HoldoutCommand):
    help = "Score the test set of a closed competition and publish the final board. Returns when done."

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("--publish-bundle", action="store_true", help="also publish answers and finals")

    def handle(self, *, slug: str, publish_bundle: bool, **_: object) -> None:
        competition = reveal.start(find_competition(slug), audit.COMMAND_LINE)
        with progress_bar() as progress:
            progress("Waiting for the queue", 0)
            job_runner.finish_scoring(competition)
            job_runner.finish_job(competition, Job.Kind.REVEAL, progress)
            if publish_bundle:
                bundles.publish(competition, audit.COMMAND_LINE)
                job_runner.finish_job(competition, Job.Kind.BUNDLE, progress)
        competition.refresh_from_db()
        winner = prizes.winner(competition)
        outcome = f"The winner is {winner.name}." if winner else "There is no winner."
        self.stdout.write(f"{competition.slug} is revealed. {outcome}")
