import argparse
from pathlib import Path

from competition.management.base import HoldoutCommand, find_competition, write_sheet
from competition.services.entrants import grading


class Command(HoldoutCommand):
    help = "Write the grade sheet: a row for every entrant, and for every absent student of the roster."

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("slug")
        parser.add_argument(
            "--out", type=Path, required=True, metavar="FILE", help="CSV, unless it ends in .xlsx"
        )

    def handle(self, *, slug: str, out: Path, **_: object) -> None:
        competition = find_competition(slug)
        write_sheet(grading.sheet(competition), out)
        remark = "" if competition.revealed_at else " Its test scores are empty until the reveal."
        self.stdout.write(f"Wrote {out}.{remark}")
