"""Small contests that an organiser brings: an answer file of each task, and a log of events.

Queries come in couples with the same predictions. One of each couple is quiz, and the `twin` decides which, and all
about the other. So two twins differ in every secret, and give the same quiz scores.
"""

import random
from dataclasses import dataclass

from competition.services.setup import drafts
from competition.services.setup.plans import Plan
from competition.services.workers import job_runner
from scoring.data.settings import ImportSettings, SplitSettings
from tests import cast
from tests.own_splits import table

COUPLES, ITEMS = 30, range(1, 13)
TASKS = ("rating", "probability", "rerank", "topn")
TRAINING = table(
    "user,item,rating", ([user, 20 + user * n % 7, n % 2] for user in range(20) for n in range(1, 4))
)
LOG_SETTINGS = SplitSettings(
    task="topn",
    protocol="temporal",
    cuts=("2024-02-01", "2024-03-01"),
    keep_repeats=True,
    target=("buy",),
    keep_ids=True,
)


def _answer(task, rng):
    """Return the rows of one query's answer, without its id."""
    if task == "rerank":
        grades = rng.choice([[0], [0, 0, 1, 2]])
        return [[item, rng.choice(grades)] for item in ITEMS]
    return [
        [
            {
                "rating": rng.randint(1, 5),
                "probability": rng.randint(0, 1),
                "topn": rng.sample(ITEMS, rng.randint(0, 3)),
            }[task]
        ]
    ]


def _quiz_answer(task, query):
    return _answer(task, random.Random(query // 2))


def answers(task, twin=0):
    rng, rows = random.Random(f"twin {twin}"), []
    for query in range(2 * COUPLES):
        if query % 2 == (twin + (query // 2).bit_count()) % 2:
            rows += ([query, *row, "Public"] for row in _quiz_answer(task, query))
        else:
            usage = rng.choice(["Private", "Private", "Ignored"])
            rows += ([query, *row, usage] for row in _answer(task, rng))
    columns = {"rating": "rating", "probability": "clicked", "rerank": "item,grade", "topn": "items"}[task]
    return table(f"user,{columns},Usage", rng.sample(rows, len(rows)))


def predictions(task, noise):
    """Return a submission that is near to the quiz answers, and the same for both twins."""
    rows = []
    for query in range(2 * COUPLES):
        rng, right = random.Random(f"{query // 2} {noise}"), _quiz_answer(task, query)
        if task == "rerank":
            rows += ([query, item, grade + rng.gauss(0, noise)] for item, grade in right)
        elif task == "topn":
            rows.append(
                [query, sorted(ITEMS, key=lambda item: rng.gauss(0, noise) - (item in right[0][0]))[:10]]
            )
        else:
            value = right[0][0] + rng.gauss(0, noise / 2)
            rows.append([query, value if task == "rating" else min(max(value, 0.05), 0.95)])
    return table({"rerank": "user,item,score", "topn": "user,items"}.get(task, "user,prediction"), rows)


def log(changed_users=()):
    """Return a log of three months. The `changed_users` have other events in the last one."""
    rows = []
    for user in range(2 * COUPLES):
        past, hidden = random.Random(user), random.Random(f"{user} {str(user) in changed_users}")
        for rng, months, count in ((past, "12", 6), (hidden, "3", hidden.randint(1, 4))):
            days = (f"2024-0{rng.choice(months)}-1{rng.randrange(9)}" for _ in range(count))
            rows += ([user, rng.choice(ITEMS), rng.choice(["view", "buy"]), day] for day in days)
    return table("session,item,event,time", rows)


def log_predictions(noise):
    return table(
        "user,items", ([u, random.Random(f"{u} {noise}").sample(ITEMS, 10)] for u in range(2 * COUPLES))
    )


@dataclass(frozen=True)
class Brought:
    """The first file of a draft, and its plan."""

    text: str
    plan: Plan
    training: str = ""

    def draft(self, organiser, slug="prize"):
        """Return a draft whose split is made. Its references are not scored yet."""
        made = drafts.create(
            organiser, slug, "Prize", cast.upload(self.text), is_import=bool(self.plan.imported)
        )
        if self.training:
            drafts.replace_file(made, "training", cast.upload(self.training))
        drafts.request_split(made, "organiser", self.plan)
        while job_runner.run_next():
            pass
        return cast.fresh(made)


def imported(task, twin=0, *, training="", leaderboard="plain", **settings):
    plan = Plan(imported=ImportSettings(task=task, **settings), leaderboard=leaderboard)
    return Brought(answers(task, twin), plan, training)


def from_log(changed_users=()):
    return Brought(log(changed_users), Plan(split=LOG_SETTINGS))
