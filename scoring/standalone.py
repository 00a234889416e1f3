"""Scoring any predictions against any held-out ratings, without a split folder."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from scoring.errors import InputError, require_choice
from scoring.formats import limits
from scoring.formats.items import read_items
from scoring.formats.ratings import read_ratings
from scoring.formats.submissions import Expected, Rows, read_rows, rows_of_frame
from scoring.formats.submissions.rows import EXAMPLES, counted, id_text
from scoring.metrics import Context, Evaluation, Scores, Truth, parse_metric
from scoring.ratings import Ratings
from scoring.settings import MetricSettings, ReadSettings
from scoring.splits.duplicates import drop_repeats
from scoring.tasks import TASKS, faults
from scoring.tasks.ids import Ids
from scoring.tasks.keys import pair_keys, search
from scoring.tasks.lists import Lists
from scoring.tasks.pairs import Pairs

__all__ = ["Result", "evaluate_files", "evaluate_tables"]

_METRIC_DEFAULTS = MetricSettings()
_READ_DEFAULTS = ReadSettings()
_TRUTH = "the truth"


@dataclass(frozen=True)
class Result:
    metrics: dict[str, float]  # NaN where no user qualifies
    left_out: dict[str, int]  # users that a metric is not defined for
    notes: list[str]


def evaluate_files(
    truth: str | Path,
    predictions: str | Path,
    *,
    training: str | Path | None = None,
    task: str = "rating",
    metrics: Iterable[str] = (),
    settings: MetricSettings = _METRIC_DEFAULTS,
    read: ReadSettings = _READ_DEFAULTS,
    scale: tuple[float, float] | None = None,
    items: str | Path | None = None,
) -> Result:
    """Score a file in any form of a submission against a file in any form of ratings.

    `read` applies to the truth and the training ratings. The scale is the range of the truth unless given.
    """
    names = _metric_names(task, metrics)
    notes: list[str] = []

    def ratings(role: str, path: str | Path) -> Ratings:
        found, reading = _named(role, lambda: read_ratings(Path(path), read))
        notes.extend(f"{role}: {note}" for note in (*reading.assumptions, *reading.warnings))
        return found

    result = _evaluate(
        task,
        ratings(_TRUTH, truth),
        lambda expected: read_rows(Path(predictions), expected, max_bytes=limits.MAX_BYTES),
        None if training is None else ratings("the training ratings", training),
        names,
        settings,
        scale,
        None if items is None else _named("the items", lambda: read_items(Path(items))),
    )
    return replace(result, notes=notes + result.notes)


def evaluate_tables(
    truth: Ratings,
    predictions: pl.DataFrame,
    *,
    training: Ratings | None = None,
    task: str = "rating",
    metrics: Iterable[str] = (),
    settings: MetricSettings = _METRIC_DEFAULTS,
    scale: tuple[float, float] | None = None,
    items: pl.DataFrame | None = None,
) -> Result:
    """As `evaluate_files`, in memory. `predictions` has the columns of a submission."""
    names = _metric_names(task, metrics)
    return _evaluate(
        task,
        truth,
        lambda expected: rows_of_frame(predictions, expected),
        training,
        names,
        settings,
        scale,
        items,
    )


def _metric_names(task: str, metrics: Iterable[str]) -> list[str]:
    require_choice("task", task, TASKS)
    return [parse_metric(name).name for name in metrics] or [TASKS[task].default_metric]


def _named(role: str, work: Callable[[], Any]) -> Any:
    """Several files are read, so an error must say which one it is about."""
    try:
        return work()
    except InputError as error:
        raise InputError(f"{role}: {error}") from None


def _evaluate(
    task: str,
    held_out: Ratings,
    read: Callable[[Expected], Rows],
    training: Ratings | None,
    names: list[str],
    settings: MetricSettings,
    scale: tuple[float, float] | None,
    metadata: pl.DataFrame | None,
) -> Result:
    if not len(held_out):
        raise InputError("the truth has no rows")
    if task == "rating" and held_out.rating is None:
        raise InputError("the truth has no ratings. For a ranking, choose --task topn or --task sampled")
    held_out, repeats = drop_repeats(held_out)
    training = None if training is None else drop_repeats(training)[0]
    scale = _scale(held_out, scale)
    user, item = held_out.user_ids.gather(held_out.user), held_out.item_ids.gather(held_out.item)
    given: NDArray[Any] | Scores
    question: Pairs | Lists
    if task == "rating":
        question = pairs = Pairs.of(user, item, name=_TRUTH, scale=scale, clip=settings.clip)
        rows = _named("the predictions", lambda: read(pairs.expected))
        given = _named("the predictions", lambda: pairs.answer(rows)).score
    else:
        expected = Expected(max_rows=limits.MAX_ROWS, lists=True, ranked=True)
        rows = _named("the predictions", lambda: read(expected))
        if task == "sampled" and rows.value_column is None and len(rows) == len(rows.table):
            raise InputError(
                "the predictions have no column of scores. Write the columns user,item,prediction"
            )
        question = lists = _open_lists(rows, user, item, training, drop_public=task == "topn")
        given = _named("the predictions", lambda: lists.answer(rows))
    truth = Truth(question.users.find(user), question.items.find(item), held_out.rating)
    if isinstance(given, Scores):
        _check_lists(rows, truth, given, question, sampled=task == "sampled")
    context = Context(
        scale=scale,
        user_ids=question.users.text,
        item_ids=question.items.text,
        training=lambda: training,
        items=lambda: metadata,
    )
    evaluation = Evaluation(task, truth, given, context, settings=settings)
    result = Result({}, {}, list(rows.table.notes))
    if repeats:
        result.notes.append(f"the truth repeats {counted(repeats, 'pair')}; the latest rating was kept")
    for name in names:
        result.metrics[name], result.left_out[name] = evaluation.value(name), evaluation.left_out(name)
    return result


def _scale(truth: Ratings, given: tuple[float, float] | None) -> tuple[float, float]:
    if given is None:
        return (1.0, 1.0) if truth.rating is None else (float(truth.rating.min()), float(truth.rating.max()))
    low, high = map(float, given)
    if not -np.inf < low < high < np.inf:
        raise InputError(f"a scale runs from a lower rating to a higher one, not from {low:g} to {high:g}")
    return low, high


def _open_lists(
    rows: Rows, user: pl.Series, item: pl.Series, training: Ratings | None, *, drop_public: bool
) -> Lists:
    """No catalogue is published here, so the predictions may name users and items of their own."""
    assert rows.user is not None and rows.item is not None
    known_items = item if training is None else pl.concat([item, training.item_ids])
    return Lists(
        name=_TRUTH,
        catalogue=_TRUTH,
        users=_widened(rows, "user", user, rows.user),
        items=_widened(rows, "item", known_items, rows.item),
        max_length=limits.MAX_ROWS,
        public=lambda: [training] if training is not None and drop_public else [],
    )


def _widened(rows: Rows, role: str, known: pl.Series, given: pl.Series) -> Ids:
    ids, distinct = Ids(known), given.unique().drop_nulls()
    codes = ids.match(distinct)[0]
    if ids.lookalikes(distinct) and ids.lookalikes(distinct.filter(codes < 0)):
        return ids  # Ids that lost their zeros must be refused, not welcomed as new ones.
    if len(distinct) and codes.max() < 0:
        if role == "user":
            problem = f"user {id_text(given[0])} is not in the truth, and nor is any other"
            raise rows.fault(np.arange(1), problem, "Are the columns swapped, or the ids from elsewhere?")
        rows.note("no listed item is in the truth. Do the predictions use the same item ids?")
    return Ids(pl.concat([ids.text, distinct.filter(codes < 0).cast(pl.String)]))


def _check_lists(rows: Rows, truth: Truth, given: Scores, question: Pairs | Lists, *, sampled: bool) -> None:
    if extra := len(question.users) - len(truth.users):
        rows.note(f"ignored the lists of {counted(extra, 'user')} with no entry in the truth")
    if not sampled:
        return
    size = len(question.items)
    absent = search(pair_keys(given.user, given.item, size), pair_keys(truth.user, truth.item, size)) < 0
    if absent.any():
        users = question.users.text.gather(truth.user[absent][:EXAMPLES])
        items = question.items.text.gather(truth.item[absent][:EXAMPLES])
        examples = [f"user {id_text(u)}, item {id_text(i)}" for u, i in zip(users, items, strict=True)]
        cause = (
            "The predictions must score each held-out item among its negatives. For lists, use --task topn"
        )
        raise faults.missing("pair", examples, int(absent.sum()), _TRUTH, cause)
