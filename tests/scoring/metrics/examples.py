"""Small evaluations, written as dictionaries or drawn from a seed."""

from dataclasses import dataclass, field

import numpy as np
import polars as pl

from scoring.data.ratings import Ratings
from scoring.data.settings import MetricSettings
from scoring.metrics import Scores, Truth
from scoring.metrics.context import Context
from scoring.tasks import TASKS


@dataclass
class Example:
    """Each table maps a user to their items' values. Ids are integers."""

    task: str
    truth: dict
    scores: dict
    training: dict = field(default_factory=dict)
    probe: dict = field(default_factory=dict)
    scale: tuple = (1, 5)

    def evaluation(self, *, shuffle=None, loaders=None, **settings):
        tables = (self.truth, self.scores)
        # Numbered in an order that is neither the ids' nor the training set's.
        users = sorted({user for table in tables for user in table}, reverse=True)
        items = sorted({item for table in tables for _, item, _ in rows(table)}, key=lambda i: (i % 3, -i))
        context = Context(
            scale=self.scale,
            user_ids=text(users),
            item_ids=text(items),
            **{"training": lambda: ratings(self.training), "also_public": lambda: ratings(self.probe)}
            | (loaders or {}),
        )
        held_out = rows(self.truth, shuffle)
        truth = Truth(*columns(held_out, users, items))
        if self.task == "rating":
            values = np.array([self.scores[user][item] for user, item, _ in held_out])
            predictions = Scores(truth.user, truth.item, values)
        else:
            predictions = Scores(*columns(rows(self.scores, shuffle), users, items))
        return TASKS[self.task].evaluation(truth, predictions, context, MetricSettings(**settings))


def rows(table, shuffle=None):
    flat = [(user, item, value) for user, values in table.items() for item, value in values.items()]
    return (
        flat if shuffle is None else [flat[i] for i in np.random.default_rng(shuffle).permutation(len(flat))]
    )


def text(ids):
    return pl.Series([str(each) for each in ids], dtype=pl.String)


def columns(flat, users, items):
    user_number, item_number = ({each: n for n, each in enumerate(ids)} for ids in (users, items))
    return (
        np.array([user_number[row[0]] for row in flat], dtype=np.int32),
        np.array([item_number[row[1]] for row in flat], dtype=np.int32),
        np.array([row[2] for row in flat], dtype=np.float64),
    )


def ratings(table):
    flat = rows(table)
    users, items = sorted(table), sorted({item for _, item, _ in flat})
    return Ratings(*columns(flat, users, items), None, text(users), text(items)) if flat else None


def one_user(true, predicted, **more):
    return Example("rating", {0: dict(enumerate(true))}, {0: dict(enumerate(predicted))}, **more)


def random_example(task, seed, *, users=6, items=14, longest=5, levels=3, equal_lengths=False):
    """Scores take only `levels` values, so that they tie; with `levels=None` none do."""
    rng = np.random.default_rng(seed)

    def rated(chosen):
        return {item: int(rng.integers(1, 6)) for item in chosen}

    example = Example(task, {}, {}, training={1000: rated(range(items))})
    for user in range(users):
        pool = rng.permutation(items).tolist()
        public = int(rng.integers(4))
        example.training[user], example.probe[user] = rated(pool[:public]), rated(pool[public : public + 1])
        pool = pool[public + 1 :]
        listed = pool[: longest if equal_lengths else rng.integers(1, longest + 1)]
        source = pool[: longest + 2] if task == "topn" else listed
        held_out = listed if task == "rating" else rng.permutation(source)[: rng.integers(1, 5)].tolist()
        example.truth[user] = rated(held_out)
        scores = (
            rng.permutation(len(listed)) / 8 if levels is None else rng.integers(levels, size=len(listed))
        )
        example.scores[user] = dict(zip(listed, (scores + 1.0).tolist(), strict=True))
    return example
