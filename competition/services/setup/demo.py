"""The example competition of `holdout demo`."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from django.utils.crypto import salted_hmac

from competition import storage
from competition.models import Competition, User
from competition.services.accounts import users
from competition.services.guards import names, usernames
from competition.services.guards.errors import Refusal
from competition.services.setup import lifecycle
from competition.services.setup.plans import Plan
from competition.services.setup.sources import Sources
from scoring.data.checksums import file_sha256
from scoring.data.progress import Progress
from scoring.data.settings import ReadSettings, SplitSettings
from scoring.readers.inspection import preview_ratings
from scoring.synthetic import write_ratings
from scoring.tasks import TASKS, USUAL_FOR_RANKING, USUAL_FOR_VALUES

_SYNTHETIC = """\
Predict how each user will rate the items they have not rated yet. These ratings are **synthetic**: a program
made 1,000 users with tastes, 600 items with a long tail of popularity, and the dates. No real person is in them.

Each user's latest ratings are held out, as in the Netflix Prize. The reference models on the leaderboard went
through the same queue as your submissions will. Can you beat `mf`?
"""
_OWN = "An example competition on the ratings file that this server was started with."
_RULES = """\
1. Use only the files on the data page.
2. One account a person.
3. Share neither predictions nor code outside your team before the close.
"""
# Above this, fitting the slower reference models would keep someone waiting for minutes.
_SMALL_FILE_BYTES = 20 * 2**20


@dataclass(frozen=True)
class Demo:
    path: str
    username: str
    password: str


def prepare(ratings: Path | None, progress: Progress, read: ReadSettings) -> Demo:
    """Open the example, or find it from an earlier run. Its reference models wait in the queue for the worker."""
    competition = _synthetic(progress) if ratings is None else _own(ratings, read, progress)
    user, password = _organiser()
    competition.organisers.add(user)
    return Demo(f"/c/{competition.slug}/", user.username, password)


def _open(slug: str, ratings: Path, plan: Plan, progress: Progress, settings: dict[str, Any]) -> Competition:
    competition, _ = lifecycle.create_and_open(
        slug, Sources(ratings), plan, progress=progress, rules=_RULES, daily_limit=20, **settings
    )
    return competition


def _synthetic(progress: Progress) -> Competition:
    if found := Competition.objects.filter(slug="demo").first():
        return found
    with storage.scratch() as scratch:
        # The generator's seed is this server's own, or anyone could compute the answers.
        seed = int(_derived("demo-ratings")[:12], 16)
        write_ratings(scratch / "ratings.csv", users=1000, items=600, rows=60_000, seed=seed)
        plan = Plan(extra_metrics=("mae",), references=("knn", "mf"))
        texts = {"title": "Demo prize (synthetic ratings)", "description": _SYNTHETIC}
        return _open("demo", scratch / "ratings.csv", plan, progress, texts | {"target_improvement": 0.1})


def _own(ratings: Path, read: ReadSettings, progress: Progress) -> Competition:
    if not ratings.exists():
        raise Refusal(f"There is no file {ratings}.")
    # Keyed, because the address is public and a plain hash would confirm a guess at the source.
    contents = file_sha256(ratings) if ratings.is_file() else str(ratings.resolve())
    given = [f"{name}={value}" for name, value in asdict(read).items() if value]
    slug = f"demo-{_derived('demo-source', ' '.join([contents, *given]))[:6]}"
    if found := Competition.objects.filter(slug=slug).first():
        return found
    columns = preview_ratings(ratings, read)["columns"]
    task = TASKS[USUAL_FOR_VALUES]
    if "item" in columns and "rating" not in columns:
        task = TASKS[USUAL_FOR_RANKING]
    protocol = None if "time" in columns else "random"
    small = ratings.is_file() and ratings.stat().st_size < _SMALL_FILE_BYTES
    references = ("knn", "mf") if small and task.predicts_values else ()
    plan = Plan(read=read, split=SplitSettings(task=task.name, protocol=protocol), references=references)
    return _open(slug, ratings, plan, progress, {"title": "Demo prize (your ratings)", "description": _OWN})


def _derived(purpose: str, value: str = "") -> str:
    return salted_hmac(f"holdout.{purpose}", value, algorithm="sha256").hexdigest()


def _organiser() -> tuple[User, str]:
    """Find or make the demo's account. Its password follows from the secret key, so a restart prints it again."""
    digits = _derived("demo-password")
    password = "-".join(digits[start : start + 5] for start in range(0, 20, 5))
    candidates = names.candidates("organiser")
    # An account of that name that cannot create competitions is somebody else's.
    name = next(name for name in candidates if all(user.can_create for user in usernames.matching(name)))
    if found := usernames.matching(name):
        shown = password if found[0].check_password(password) else "(the one you chose)"
        return found[0], shown
    user = User.objects.create_user(name, password=password)
    role = users.ORGANISER if users.first_administrator() else users.ADMINISTRATOR
    users.set_role(user, role)
    return user, password
