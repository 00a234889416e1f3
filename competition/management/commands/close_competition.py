import argparse
from typing import Any

from competition.management.base import HoldoutCommand
from competition.services.guards import audit
from competition.services.setup import lifecycle


class Command(HoldoutCommand):
    help = "End a competition's submissions now."

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("slug")

    def handle(self, *args: Any, **options: Any) -> None:
        competition = lifecycle.close(self.competition(options["slug"]), audit.COMMAND_LINE)
        self.stdout.write(f"{competition.slug} is {competition.state}.")
