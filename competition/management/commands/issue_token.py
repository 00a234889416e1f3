import argparse
from typing import Any

from competition.management.base import HoldoutCommand
from competition.services.accounts import tokens, users


class Command(HoldoutCommand):
    help = "Print a new API token for a user."

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("username")
        parser.add_argument(
            "--create", action="store_true", help="make the account, with no password, if need be"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        find = users.find_or_create if options["create"] else users.find_user
        self.stdout.write(tokens.issue(find(options["username"]), "Issued on the command line"))
