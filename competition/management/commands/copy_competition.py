import argparse

from django.conf import settings
from django.urls import reverse

from competition.management.base import HoldoutCommand, find_competition
from competition.services.guards import audit
from competition.services.setup import copying


class Command(HoldoutCommand):
    help = (
        "Make a draft with a competition's texts, rules and metrics, and without its people, dates or data."
    )

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("new_slug")

    def handle(self, *, slug: str, new_slug: str, **_: object) -> None:
        copying.copy(find_competition(slug), audit.COMMAND_LINE, new_slug)
        page = settings.PUBLIC_URL + reverse("organiser:dashboard", args=[new_slug])
        self.stdout.write(
            f"{new_slug} is a draft. Give it its data at {page}, or with `create_competition {new_slug} FILE`."
        )
