"""Small ratings tables of our own making, and plain-Python views of what a split does with them."""

import csv
import random
from collections import defaultdict
from typing import NamedTuple

import polars as pl

from scoring.data.settings import SplitSettings
from scoring.folder.in_memory import split_ratings
from scoring.folder.making import make_split
from scoring.readers.ratings_file import ratings_from_columns

SEED = "a seed that is long enough to draw no warning"
START = 1_600_000_000
DAY = 86_400
HOLD_OUTS = ("netflix", "random", "temporal", "leave-one-out", "debiased")
CONTESTS = [
    *({"task": task, "protocol": protocol} for task in ("rating", "topn") for protocol in HOLD_OUTS),
    {"task": "rating", "protocol": "random", "per_user": True},
    {"task": "sampled", "negatives": 8},
    {"task": "sampled", "negatives": 8, "negative_sampling": "popularity"},
]


def label(settings):
    return "-".join(map(str, settings.values()))


class Row(NamedTuple):
    user: str
    item: str
    rating: float
    time: int


def some_rows(seed=0, *, users=50, items=70, most=30, days=25):
    """Users of every size from one rating up, a long tail, items with one rating, and many equal times."""
    rng = random.Random(seed)
    rows = []
    for user in range(1, users + 1):
        size = user if user <= 4 else rng.randint(2, most)
        ranked = sorted(range(1, items + 1), key=lambda item: rng.expovariate(1 / item))
        chosen = [*ranked[: size - 1], 1000 + user if user % 4 == 0 else ranked[size - 1]]
        rows += [
            Row(str(user), str(item), rng.randint(1, 5), START + DAY * rng.randrange(days)) for item in chosen
        ]
    rng.shuffle(rows)
    return rows


def as_ratings(rows, *, times=True):
    frame = pl.DataFrame(rows, orient="row", schema=list(Row._fields))
    return ratings_from_columns(
        frame["user"], frame["item"], frame["rating"], frame["time"] if times else None
    )


def sets_of(rows, seed=SEED, *, times=True, **settings):
    """The rows of each set, by its name."""
    split = split_ratings(as_ratings(rows, times=times), SplitSettings(**settings), seed)
    names = ("training", "probe", "quiz", "test", "qualifying", "set_aside")
    return {name: [rows[row] for row in getattr(split, name)] for name in names}


def by_user(rows):
    groups = defaultdict(list)
    for row in rows:
        groups[row.user].append(row)
    return groups


def write_csv(path, rows, header=Row._fields):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, lineterminator="\n").writerows([header, *rows])
    return path


def read_csv(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def split_into(out, rows, *, seed=SEED, extras=None, **settings):
    """Write the rows beside `out`, and split them into it."""
    source = write_csv(out.with_suffix(".csv"), rows, Row._fields[: len(rows[0])])
    return make_split(source, out, seed=seed, settings=SplitSettings(**settings), **(extras or {}))


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
