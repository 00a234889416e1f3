import argparse

from competition.management.base import HoldoutCommand, find_competition, read_time
from competition.services.guards import audit
from competition.services.submissions import milestones


class Command(HoldoutCommand):
    help = "Add an earlier deadline, at which every team's members, finals and quiz rank are frozen."

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("name", help="it also begins three columns of the grade sheet")
        parser.add_argument(
            "--at", required=True, metavar="ISO", help="in the future, such as 2031-05-30T17:00"
        )

    def handle(self, *, slug: str, name: str, at: str, **_: object) -> None:
        competition = find_competition(slug)
        added = milestones.add(competition, audit.COMMAND_LINE, name, read_time("--at", at, competition.zone))
        self.stdout.write(f"{added.name} is at {audit.format_time(competition, added.at)}.")
