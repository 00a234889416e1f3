"""What `Server.call` does on a server's database, inside `holdout manage shell`."""

import io
import time
from pathlib import Path

from django.core.management import call_command
from django.utils import timezone

from competition.models import Competition, Job, Standing, Submission, User
from competition.services.accounts import tokens


def run_commands(commands: list[list[object]], usernames: list[str]) -> tuple[list[str], dict[str, str]]:
    """Return what each management command printed, and a token for each user, who is made if need be."""
    printed = []
    for command in commands:
        call_command(*map(str, command), stdout=(out := io.StringIO()))
        printed.append(out.getvalue())
    users = (
        User.objects.filter(username=name).first() or User.objects.create_user(name) for name in usernames
    )
    return printed, {user.username: tokens.issue(user, "tests") for user in users}


def session(username: str) -> str:
    """Log a user in, and return the value of their session's cookie."""
    from django.test import Client

    browser = Client()
    browser.force_login(User.objects.get(username=username))
    return browser.session.session_key or ""


def time_draft(ratings: str, task: str) -> float:
    """Make a draft of a ratings file, which is used up, and return the seconds that its split's job takes."""
    from competition.services.files.uploads import Upload
    from competition.services.setup import drafts, plans
    from competition.services.workers import job_runner
    from scoring.data.settings import SplitSettings

    organiser = User.objects.create_user("organiser", may_create=True)
    draft = drafts.create(organiser, "draft", "Draft", Upload(Path(ratings), "ratings.csv"))
    job_runner.finish_job(draft, Job.Kind.PREVIEW)
    drafts.request_split(draft, organiser, plans.Plan(split=SplitSettings(task=task)))
    started = time.perf_counter()
    job_runner.finish_job(draft, Job.Kind.SPLIT)
    return time.perf_counter() - started


def start_reveal() -> None:
    """Leave the reveal of the only competition to a worker. `reveal_competition` would do the work itself."""
    from competition.services.results import reveal  # it brings in Polars, which a token does not need

    reveal.start(Competition.objects.get(), "drill")


def end_leases() -> int:
    """Let every job's lease lapse now, and return how many test results have been stored."""
    Job.objects.update(lease_until=timezone.now())
    return Standing.objects.count() + Submission.objects.exclude(test_score=None).count()
