import argparse

from competition.management.base import HoldoutCommand, find_competition
from competition.services.guards import audit
from competition.services.setup import lifecycle


class Command(HoldoutCommand):
    help = "End a competition's submissions now."

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("slug")

    def handle(self, *, slug: str, **_: object) -> None:
        competition = lifecycle.close(find_competition(slug), audit.COMMAND_LINE)
        self.stdout.write(f"{competition.slug} is {competition.state}.")
