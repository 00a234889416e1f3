import argparse
from typing import Any

from django.conf import settings

from competition.management.base import HoldoutCommand
from competition.services.accounts import users


class Command(HoldoutCommand):
    help = "Print a one-time link with which a user, such as a locked-out administrator, sets a new password."

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("username")

    def handle(self, *args: Any, **options: Any) -> None:
        path = users.reset_path(users.find_user(options["username"]))
        if not settings.PUBLIC_URL:
            self.stderr.write("Put the site's address, such as http://127.0.0.1:8000, before this:", str)
        self.stdout.write(settings.PUBLIC_URL + path)
