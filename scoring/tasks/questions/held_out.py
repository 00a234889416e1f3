"""Lining predictions up with any held-out ratings, where no split has published a question or a catalogue."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from scoring.data.errors import InputError
from scoring.data.id_lookup import Ids
from scoring.data.messages import Message, Setting
from scoring.data.pair_keys import pair_keys, search
from scoring.data.phrases import counted, id_text
from scoring.data.ratings import Ratings
from scoring.metrics import Scores, Truth, parse_metric
from scoring.metrics.registry import ALL
from scoring.readers.submissions import Expected, Rows
from scoring.tables import limits
from scoring.tables.cells import EXAMPLES
from scoring.tasks.questions import faults
from scoring.tasks.questions.pairs import Pairs
from scoring.tasks.questions.question import Question
from scoring.tasks.questions.ranked_lists import Lists
from scoring.tasks.questions.unknown_items import check_unknown_items

_TRUTH = "the truth"
_FOR_CANDIDATES, _FOR_LISTS = Setting("task", "sampled"), Setting("task", "topn")


@dataclass(frozen=True, kw_only=True)
class HeldOut:
    """Held-out ratings with distinct pairs, and the way to read the predictions for them."""

    ratings: Ratings
    read_predictions: Callable[[Expected], Rows]
    training: Ratings | None
    metrics: list[str]
    scale: tuple[float, float]
    clip: bool

    @cached_property
    def user(self) -> pl.Series:
        return self.ratings.user_ids.gather(self.ratings.user)

    @cached_property
    def item(self) -> pl.Series:
        return self.ratings.item_ids.gather(self.ratings.item)

    def truth(self, question: Question) -> Truth:
        """Number the ratings as a question does."""
        return Truth(question.users.find(self.user), question.items.find(self.item), self.ratings.rating)


class Matched(NamedTuple):
    question: Question
    rows: Rows
    truth: Truth
    scores: Scores


def match_values(held_out: HeldOut) -> Matched:
    """Match one prediction to each held-out rating."""
    pairs = Pairs(_TRUTH, held_out.user, held_out.item, scale=held_out.scale, clip=held_out.clip)
    rows = held_out.read_predictions(pairs.expected)
    try:
        return Matched(pairs, rows, held_out.truth(pairs), pairs.answer(rows))
    except InputError as error:
        if advice := _advice_on_task(pairs, rows, held_out.metrics):
            stop = "" if error.message.endswith("?") else "."
            raise InputError(error.message, stop, " If these are ", advice) from None
        raise


def match_candidates(held_out: HeldOut) -> Matched:
    """Match a scored list of candidates to each user. It must hold their held-out items."""
    rows = _read_lists(held_out)
    if rows.value_column is None and len(rows) == len(rows.table):
        raise InputError("there is no column of scores. Write the columns user,item,prediction")
    rows = _each_answer_once(held_out, rows)
    matched = question, _, truth, scores = _match_rows(held_out, rows, seen=[])
    size = len(question.items)
    absent = search(pair_keys(scores.user, scores.item, size), pair_keys(truth.user, truth.item, size)) < 0
    if absent.any():
        users, items = (ids.filter(absent).head(EXAMPLES) for ids in (held_out.user, held_out.item))
        examples = [
            f"user {id_text(user)}, item {id_text(item)}" for user, item in zip(users, items, strict=True)
        ]
        cause = Message("Score each held-out item among its negatives. For lists, use ", _FOR_LISTS)
        raise faults.missing("pair", examples, int(absent.sum()), _TRUTH, cause)
    return matched


def _each_answer_once(held_out: HeldOut, rows: Rows) -> Rows:
    """Drop the second row of a held-out item that was drawn as its own negative too, if it has the same score."""
    assert rows.user is not None and rows.item is not None
    if rows.source is not None or not np.isfinite(rows.value).all():
        return rows
    users, items = Ids(held_out.user), Ids(held_out.item)
    answers = pair_keys(users.find(held_out.user), items.find(held_out.item), len(items))
    keys = pair_keys(users.match(rows.user)[0], items.match(rows.item)[0], len(items))
    right = np.flatnonzero(np.isin(keys, answers))
    scored = pl.DataFrame({"key": keys[right], "value": rows.value[right]}).to_struct()
    if not len(again := right[~scored.is_first_distinct().to_numpy()]):
        return rows
    rows.note(
        f"{counted(len(again), 'row')} repeated a held-out item with the same score "
        f"(first on {rows.where(again[0])}). Each such item counts once, so its user has one candidate fewer"
    )
    kept = np.delete(np.arange(len(rows)), again)
    return replace(rows, user=rows.user[kept], item=rows.item[kept], value=rows.value[kept], source=kept)


def match_lists(held_out: HeldOut) -> Matched:
    """Match a list to each user, without the items that they have in training."""
    seen = [] if held_out.training is None else [held_out.training]
    return _match_rows(held_out, _read_lists(held_out), seen)


def _advice_on_task(pairs: Pairs, rows: Rows, metrics: list[str]) -> Message | None:
    """Suggest a ranking task for more pairs than the truth has, if they are mostly for its users."""
    ranks = any(name != ALL and parse_metric(name).judges_rankings for name in metrics)
    most_rows = len(pairs) if ranks else 2 * len(pairs)
    if rows.user is None or rows.item is None or len(rows) <= most_rows:
        return None
    user, item = pairs.users.match(rows.user)[0], pairs.items.match(rows.item)[0]
    places = pairs.find(user, item)
    if (user < 0).mean() > 0.5 or places.min() >= 0:
        return None
    if len(np.unique(places[places >= 0])) == len(pairs):
        return Message("candidates, give ", _FOR_CANDIDATES)
    return Message("lists, give ", _FOR_LISTS)


def _read_lists(held_out: HeldOut) -> Rows:
    item_ids = held_out.ratings.item_ids
    return held_out.read_predictions(
        Expected(max_rows=limits.MAX_ROWS, lists=True, ranked=True, item_ids=item_ids)
    )


def _match_rows(held_out: HeldOut, rows: Rows, seen: list[Ratings]) -> Matched:
    """Match lists that may name users and items of their own."""
    assert rows.user is not None and rows.item is not None
    known_items = held_out.item
    if held_out.training is not None:
        known_items = pl.concat([known_items, held_out.training.item_ids])
    lists = Lists(
        name=_TRUTH,
        catalogue=_TRUTH,
        users=_widened(rows, "user", held_out.user, rows.user),
        items=_widened(rows, "item", known_items, rows.item),
        max_length=limits.MAX_ROWS,
        public=lambda: seen,
    )
    scores, truth = lists.answer(rows), held_out.truth(lists)
    if extra := len(lists.users) - len(truth.users):
        rows.note(f"ignored the lists of {counted(extra, 'user')} with no entry in the truth")
    return Matched(lists, rows, truth, scores)


def _widened(rows: Rows, role: str, known: pl.Series, given: pl.Series) -> Ids:
    """Return the known ids with those that only the predictions have."""
    ids, distinct = Ids(known), given.unique().drop_nulls()
    unknown = distinct.filter(ids.match(distinct)[0] < 0)
    if ids.lookalikes(distinct) and ids.lookalikes(unknown):
        return ids  # Ids that lost their zeros must be refused, not welcomed as new ones.
    if role == "item":
        check_unknown_items(rows, unknown, ids)
    if len(unknown) == len(distinct) > 0:
        if role == "user":
            problem = f"user {id_text(given[0])} is not in the truth, and nor is any other"
            raise rows.fault(np.arange(1), problem, "Are the columns swapped, or the ids from elsewhere?")
        rows.note("no listed item is in the truth. Do the predictions use the same item ids?")
    return Ids(pl.concat([ids.text, unknown.cast(pl.String)]))
