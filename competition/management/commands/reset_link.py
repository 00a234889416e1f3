import argparse

from django.conf import settings

from competition.management.base import HoldoutCommand
from competition.services.accounts import users
from competition.services.guards import usernames


class Command(HoldoutCommand):
    help = "Print a one-time link with which a user, such as a locked-out administrator, sets a new password."

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("username")

    def handle(self, *, username: str, **_: object) -> None:
        path = users.reset_path(usernames.find_user(username))
        if not settings.PUBLIC_URL:
            self.stderr.write("Put the site's address, such as http://127.0.0.1:8000, before this:", str)
        self.stdout.write(settings.PUBLIC_URL + path)
