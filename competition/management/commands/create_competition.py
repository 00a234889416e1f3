import argparse
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError

from competition.cli import flags
from competition.cli.spelling import for_terminal
from competition.management.base import HoldoutCommand, read_time
from competition.models import Competition
from competition.services.entrants import admission
from competition.services.guards import audit, usernames
from competition.services.setup import drafts, lifecycle, rules
from competition.services.setup.plans import Plan
from competition.services.setup.sources import Folder, Sources
from competition.services.workers import job_runner
from holdout_client.progress_bars import progress_bar
from scoring.folder import copying
from scoring.folder.writing.further_files import by_name
from scoring.splits.draws import MIN_SEED_LENGTH
from scoring.splits.report_words import report_text

_SETTINGS = (
    *("title", "entry", "daily_limit", "total_limit"),
    *("max_team_size", "max_finals", "auto_reveal", "time_zone"),
)


class Command(HoldoutCommand):
    help = (
        "Open a competition on a ratings file, which is split, or on a split folder. Returns when it is open."
    )

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        add = parser.add_argument
        add("slug", help="the short name used in addresses; or that of a copy which has no data yet")
        add("ratings", type=Path, help="ratings to split, or a folder made by `split` or `import`")
        add("--title")
        add("--metric", action="append", default=[], help="the headline; repeat it for extra columns")
        add("--leaderboard", metavar="plain|ladder")
        add("--reference", action="append", default=[], metavar="MODEL", help="a further model for the board")
        add("--closes", metavar="ISO", help="the deadline, such as 2031-06-30T17:00 (default: none)")
        add("--time-zone", help="for the daily reset, and for --closes without an offset (default UTC)")
        add("--auto-reveal", action="store_true", default=None, help="reveal as soon as it closes")
        add("--entry", metavar="public|link|approval|roster", help="who may join (default public)")
        add("--daily-limit", type=int, metavar="N", help="submissions a team a day (default 5; 0: no limit)")
        add("--total-limit", type=int, metavar="N", help="submissions a team in all (default 0: no limit)")
        add("--team-size", type=int, dest="max_team_size", metavar="N", help="default 4")
        add("--finals", type=int, dest="max_finals", metavar="N", help="default 2")
        add("--organiser", action="append", default=[], metavar="USERNAME", help="besides the administrators")
        add("--insecure-seed", action="store_true", help=f"allow a --seed under {MIN_SEED_LENGTH} characters")
        flags.add_split_flags(parser)

    def handle(self, **options: Any) -> None:
        path, seed = options["ratings"], options["seed"]
        sources = self._folder(options) if copying.is_split_folder(path) else _ratings(options)
        secret = copying.stored_seed(path) if isinstance(sources, Folder) else seed
        if secret is not None and len(secret) < MIN_SEED_LENGTH and not options["insecure_seed"]:
            raise CommandError(
                f"A seed under {MIN_SEED_LENGTH} characters can be guessed, and gives away the split. "
                "Leave out --seed for a random one, or add --insecure-seed."
            )
        organisers = [usernames.find_user(name) for name in options["organiser"]]
        copy = lifecycle.waiting_copy(options["slug"])
        begin = (
            partial(lifecycle.open_copy, copy)
            if copy
            else partial(lifecycle.create_and_open, options["slug"])
        )
        with progress_bar() as progress:
            competition, warnings = begin(
                sources, _plan(options, copy), seed=seed, progress=progress, **_settings(options, copy)
            )
            progress("Scoring the reference models", 1)
            job_runner.finish_scoring(competition)
        for user in organisers:
            admission.add_organiser(competition, audit.COMMAND_LINE, user.username)
        if report := competition.split.report and report_text(competition.split.report):
            self.stdout.write(report)
        for warning in map(for_terminal, warnings):
            if warning not in report:
                self.stderr.write(f"Warning: {warning}")
        self.stdout.write(f"{competition.slug} is open, at {settings.PUBLIC_URL}/c/{competition.slug}/")
        self.stdout.write(f"Invitation link: {settings.PUBLIC_URL}/join/{competition.invite_code}/")
        self.stdout.write(f"Commitment: {competition.commitment}")

    def _folder(self, options: dict[str, Any]) -> Folder:
        """Refuse flags that a folder has settled, and repeat its audit while there is still time to stop."""
        parser = argparse.ArgumentParser()
        flags.add_split_flags(parser)
        for name, default in vars(parser.parse_args([])).items():
            if options[name] != default:
                raise CommandError(
                    f"{options['ratings']} is split already, so --{name.replace('_', '-')} does not apply. "
                    "Give it to `holdout split` or `holdout import`."
                )
        copying.whole_folder_manifest(options["ratings"])
        for finding in copying.stored_findings(options["ratings"]):
            self.stderr.write(f"Possible leak: {finding}")
        return Folder(options["ratings"])


def _ratings(options: dict[str, Any]) -> Sources:
    files = {name: options[name] for name in ("ratings", "items", "weights", "catalogue")}
    return Sources(**files, public=by_name(options["public"]))


def _plan(options: dict[str, Any], copy: Competition | None) -> Plan:
    """Return the plan that the flags give. A copy keeps each part of its own that they leave alone."""
    metric, *extras = options["metric"] or [""]
    plan = Plan(
        read=flags.read_settings(options),
        split=flags.split_settings(options),
        metric_settings=flags.metric_settings(options),
        metric=metric,
        extra_metrics=tuple(extras),
        leaderboard=options["leaderboard"] or (copy or Plan).leaderboard,
        references=tuple(options["reference"]),
    )
    if copy is None:
        return plan
    own = drafts.plan_of(copy)
    unset = [
        name
        for name in ("split", "metric_settings", "references")
        if getattr(plan, name) == getattr(Plan(), name)
    ]
    unset += [] if metric else ["metric", "extra_metrics"]
    return replace(plan, **{name: getattr(own, name) for name in unset})


def _settings(options: dict[str, Any], copy: Competition | None) -> dict[str, Any]:
    given = {name: options[name] for name in _SETTINGS if options[name] is not None}
    if options["closes"] is not None:
        zoned = Competition()
        rules.apply(zoned, {"time_zone": given.get("time_zone", (copy or zoned).time_zone)})
        given["closes_at"] = read_time("--closes", options["closes"], zoned.zone)
    return given
