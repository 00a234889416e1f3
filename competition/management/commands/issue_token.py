import argparse

from competition.management.base import HoldoutCommand
from competition.services.accounts import tokens, users
from competition.services.guards import usernames


class Command(HoldoutCommand):
    help = "Print a new API token for a user."

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("username")
        parser.add_argument(
            "--create", action="store_true", help="make the account, with no password, if need be"
        )

    def handle(self, *, username: str, create: bool, **_: object) -> None:
        find = users.find_or_create if create else usernames.find_user
        self.stdout.write(tokens.issue(find(username), "Issued on the command line"))
