"""People, small competitions and submissions for tests that run the services in process.

Nothing runs by itself here: `work()` does what the workers would.
"""

import copy
import csv
import io
import itertools
import os
import random
import tempfile
from collections import defaultdict
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from unittest.mock import patch

from django.conf import settings
from django.test import Client
from django.utils import timezone

from competition import storage
from competition.models import Competition, Submission, Team, User
from competition.services.accounts import tokens
from competition.services.entrants import admission, teams
from competition.services.files.uploads import Upload
from competition.services.guards import access
from competition.services.results import reveal
from competition.services.setup import drafts, lifecycle, splitting
from competition.services.setup.plans import Plan
from competition.services.setup.sources import Sources
from competition.services.submissions import accepting, judging
from competition.services.workers import job_runner as jobs_work
from harness.answers import Answers, as_csv
from scoring.data.settings import SplitSettings
from scoring.synthetic import write_ratings

PASSWORD = "a long test password"
SEED = "a fixed seed of more than thirty-two characters"
_draws_in = defaultdict(itertools.count)
_build, _built, _scored = splitting._build, {}, {}
_OUTCOME = (
    *("status", "claims", "digest", "notes", "quiz_score", "quiz_extras"),
    *("parsed_in_claim", "predictions_sha256"),
)


@cache
def ratings_file():
    path = settings.DATA_DIR / "cast-ratings.csv"
    write_ratings(path, users=120, items=260, rows=3600, seed=1)
    return path


def user(name, **fields):
    return User.objects.create_user(name, password=PASSWORD, **fields)


def upload(content, name="predictions.csv"):
    """Return a file as the services take it. `content` is text or bytes."""
    with tempfile.NamedTemporaryFile(dir=settings.SCRATCH_DIR, delete=False) as file:
        file.write(content.encode() if isinstance(content, str) else content)
    return Upload(Path(file.name), name)


def _build_once(name, plan, sources, seed, scratch, progress, *, is_draft):
    """Split as the product does the first time, and copy that folder for every later competition like it."""
    key = repr((plan, seed, is_draft))
    if key not in _built:
        built = _build(name, plan, sources, seed, scratch, progress, is_draft=is_draft)
        files = {
            file.removeprefix(name): storage.local_path(file).read_bytes() for file in storage.sizes(name)
        }
        _built[key] = name, copy.deepcopy(built), files
        return built
    first_name, built, files = _built[key]
    for file, content in files.items():
        storage.store(name + file, upload(content).path)
    split = copy.deepcopy(built.split)
    split.folder = name
    references = {
        model: replace(file, name=file.name.replace(first_name, name))
        for model, file in built.references.items()
    }
    return replace(built, split=split, references=references)


def competition(slug="prize", *, task="rating", organiser=None, plan=None, ratings=None, seed=SEED, **rules):
    """Return an open competition with its references scored. `rules` are fields such as daily_limit (here 0)."""
    plan = plan or Plan(split=SplitSettings(task=task), leaderboard=rules.pop("leaderboard", "plain"))
    sources = Sources(ratings or ratings_file())
    build = _build if ratings or seed is None else _build_once
    with patch.object(splitting, "_build", build):
        made, _ = lifecycle.create_and_open(slug, sources, plan, seed=seed, **{"daily_limit": 0, **rules})
    if organiser:
        made.organisers.add(organiser)
    if build is _build_once:
        _score_references_once(made, repr((plan, seed)))
    else:
        work()
    return fresh(made)


def _score_references_once(contest, key):
    """Score a split's references as a worker does the first time, and copy that for every later one like it."""
    references = contest.submissions.order_by("pk")
    if key not in _scored:
        work()
        _scored[key] = [
            (outcome, storage.local_path(row.predictions_file).read_bytes())
            for row, outcome in zip(references, references.values(*_OUTCOME), strict=True)
        ]
        return
    for row, (outcome, parsed) in zip(references, _scored[key], strict=True):
        vars(row).update(outcome, started_at=timezone.now(), finished_at=timezone.now())
        row.save()
        storage.store(row.predictions_file, upload(parsed).path)
        Team.objects.filter(pk=row.team_id).update(
            best=row, best_loss=contest.loss(row.quiz_score), entries=1, served_at=timezone.now()
        )


def draft(organiser, plan):
    """Return the draft "prize" of the usual ratings, split by its job. Its references are not scored yet."""
    made = drafts.create(organiser, "prize", "Prize", upload(ratings_file().read_bytes()))
    drafts.request_split(made, "organiser", plan)
    with patch.object(splitting, "_build", _build_once), patch.object(drafts, "new_seed", lambda: SEED):
        while jobs_work.run_next():
            pass
    return fresh(made)


def fresh(row):
    return type(row).objects.get(pk=row.pk)


def join(contest, person):
    """Join as a user, or as a new user of that name. Returns the user."""
    person = user(person) if isinstance(person, str) else person
    admission.join(access.visit(contest.slug, person, code=contest.invite_code))
    return person


def team_of(contest, person):
    return access.team_of(person, contest)


def merge(contest, host, guest):
    return teams.accept(contest, guest, teams.invite(contest, host, guest.username).pk)


def split_file(contest, name):
    """Return the path of a stored file such as "secret/test.csv"."""
    return storage.local_path(f"{contest.split.folder}/{name}")


def rows(contest, name):
    return list(csv.DictReader(io.StringIO(split_file(contest, name).read_text())))


def _next_seed():
    """Return a new seed that follows from the running test alone, whichever tests came before it."""
    test = os.environ.get("PYTEST_CURRENT_TEST")
    return f"{test} {next(_draws_in[test])}"


def predictions(contest, noise=1.0, *, test_noise=None, seed=None):
    """Return CSV text made by blurring the answers: less noise scores better. Each call differs unless seeded."""
    draws = random.Random(_next_seed() if seed is None else seed)
    answers = Answers(partial(split_file, contest))
    blur = answers.blurred_ratings if contest.task == "rating" else answers.blurred_relevance
    values = blur(noise, noise if test_noise is None else test_noise, draws)
    return as_csv(values, "score" if contest.task == "topn" else "prediction", ".6f") + "\n"


def send(contest, person, content=None, **options) -> Submission:
    """Upload, and leave it in the queue."""
    content = predictions(contest) if content is None else content
    return accepting.accept(fresh(contest), person, upload(content), **options).submission


def submit(contest, person, noise=1.0, *, test_noise=None, content=None, **options) -> Submission:
    """Upload and score."""
    content = predictions(contest, noise, test_noise=test_noise) if content is None else content
    sent = send(contest, person, content, **options)
    work()
    return fresh(sent)


def work():
    """Do all that waits for the workers."""
    while judging.score_next() or jobs_work.run_next():
        pass


def close(contest) -> Competition:
    return lifecycle.close(contest, "organiser")


def close_and_reveal(contest) -> Competition:
    reveal.start(close(contest), "organiser")
    work()
    return fresh(contest)


def browser(person=None):
    """Return a test client, signed in if a user is given."""
    client = Client()
    if person:
        client.force_login(person)
    return client


def api(person):
    """Return a test client that sends the user's token."""
    return Client(headers={"Authorization": f"Bearer {tokens.issue(person, 'tests')}"})
