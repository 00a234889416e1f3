"""Filling a server's database quickly. This runs inside `holdout manage shell`."""

import random
import shutil
from datetime import timedelta
from pathlib import Path

from django.db import transaction
from django.db.models import OuterRef, Subquery
from django.test import Client
from django.utils import timezone

from competition import storage
from competition.models import Competition, Membership, Submission, Team, User
from competition.services.accounts import tokens
from competition.services.files import stored_splits, uploads
from competition.services.guards.locking import locked
from competition.services.setup import drafts
from competition.services.setup.plans import Plan
from competition.services.submissions import best_entries
from harness.answers import Answers

_FILES = 100


def answers_of(competition: Competition) -> Answers:
    return Answers(stored_splits.locator(competition.split.folder))


@transaction.atomic
def fill(slug: str, teams: int, each: int) -> None:
    """Add teams of one, and their scored entries from earlier days.

    The quiz scores are made up, and improve with time. The entries share a hundred real files, which the reveal
    reads and scores for each final.
    """
    competition, draws = Competition.objects.get(slug=slug), random.Random(0)
    User.objects.create_superuser("organiser")
    users = User.objects.bulk_create(User(username=f"team{number}") for number in range(teams))
    made = Team.objects.bulk_create(Team(competition=competition, name=user.username) for user in users)
    members = Membership.objects.bulk_create(
        Membership(competition=competition, user=user, team=team)
        for user, team in zip(users, made, strict=True)
    )
    files, start = _store_files(competition), timezone.now() - timedelta(days=each + 2)
    rows = []
    for number in range(teams * each):
        row = _entry(members[number % teams], draws.choice(files))
        row.status, row.digest = Submission.Status.SCORED, draws.randbytes(32).hex()
        row.quiz_score = round(draws.gauss(1.1 - 0.1 * number / (teams * each), 0.04), 4)
        row.created_at = row.started_at = row.finished_at = start + timedelta(days=number / teams)
        rows.append(row)
    _insert(rows)
    best = Submission.objects.filter(team=OuterRef("pk")).order_by("quiz_score", "pk")[:1]
    competition.teams.filter(model="").update(
        best=Subquery(best.values("pk")), best_loss=Subquery(best.values("quiz_score")), entries=each
    )
    best_entries.refresh_records(competition)


def queue_up(slug: str, teams: int, count: int) -> None:
    """Add a backlog, shared among the first teams."""
    members = list(Membership.objects.filter(competition__slug=slug).order_by("pk")[:teams])
    sent = Submission.objects.filter(competition__slug=slug, team__model="").order_by("pk")[:_FILES]
    files = [uploads.Stored(row.file, row.size, row.sha256) for row in sent]
    _insert([_entry(members[number % len(members)], files[number % len(files)]) for number in range(count)])


def drop_backlog() -> None:
    """Delete what waits. Unlocked, a row could go just after its score, and its worker discard a shared file."""
    for pk in set(Submission.objects.pending().values_list("competition", flat=True)):
        with locked(pk) as competition:
            competition.submissions.pending().delete()


def credentials(first: int, count: int) -> list[tuple[str, str]]:
    """Return the API token and the session cookie of each of some teams."""
    logins = []
    for user in User.objects.filter(username__in=[f"team{first + number}" for number in range(count)]):
        browser = Client()
        browser.force_login(user)
        logins.append((tokens.issue(user, "load"), f"sessionid={browser.cookies['sessionid'].value}"))
    return logins


def request_split(ratings: str) -> None:
    organiser = User.objects.get(username="organiser")
    with storage.scratch() as scratch:
        source = uploads.Upload(Path(shutil.copy(ratings, scratch)), "ratings.csv")
        drafts.request_split(drafts.create(organiser, "next", "Next", source), organiser, Plan())


def _store_files(competition: Competition) -> list[uploads.Stored]:
    answers, stored = answers_of(competition), []
    with storage.scratch() as scratch:
        for number in range(_FILES):
            (scratch / "file").write_bytes(answers.attempt(10**6 + number).content)
            stored.append(
                uploads.store_with_checksum(competition.new_file_name("submissions"), scratch / "file")
            )
    return stored


def _entry(member: Membership, file: uploads.Stored) -> Submission:
    return Submission(
        competition_id=member.competition_id,
        team_id=member.team_id,
        user_id=member.user_id,
        file=file.name,
        file_name="predictions.csv",
        size=file.size,
        sha256=file.sha256,
    )


def _insert(rows: list[Submission]) -> None:
    charge = Submission.charged.through
    charge.objects.bulk_create(
        (
            charge(submission_id=row.pk, user_id=row.user_id)
            for row in Submission.objects.bulk_create(rows, 2000)
        ),
        batch_size=2000,
    )
