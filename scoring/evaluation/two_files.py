"""Scoring any predictions against any held-out ratings, without a split folder."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from scoring.data.errors import InputError, require_choice
from scoring.data.id_lookup import Ids
from scoring.data.pair_keys import pair_keys, search
from scoring.data.ratings import Ratings
from scoring.data.settings import MetricSettings, ReadSettings
from scoring.data.yes_or_no import label_notes, zero_notes
from scoring.evaluation.side_files import fitted_table, fitted_training, overlap_notes, own_settings
from scoring.evaluation.unknown_items import check_unknown_items
from scoring.folder.writing.metadata import read_weights
from scoring.metrics import Context, Evaluation, Scores, Truth, parse_metric
from scoring.metrics.checks import held_out_ranking_notes
from scoring.metrics.registry import ALL, asked_names
from scoring.readers.items import read_items
from scoring.readers.ratings_file import read_ratings
from scoring.readers.submissions import Expected, Rows, read_rows, rows_of_frame
from scoring.readers.submissions.rows import EXAMPLES, counted, id_text
from scoring.splits.duplicates import drop_repeats
from scoring.tables import limits
from scoring.tasks import TASKS, faults
from scoring.tasks.lengths import short_list_notes
from scoring.tasks.lists import Lists
from scoring.tasks.pairs import Pairs

__all__ = ["Result", "evaluate_files", "evaluate_tables"]

_METRIC_DEFAULTS = MetricSettings()
_READ_DEFAULTS = ReadSettings()
_TRUTH = "the truth"
_DEFAULT_TASK = "rating"


@dataclass(frozen=True)
class Result:
    metrics: dict[str, float]  # NaN where no user qualifies
    left_out: dict[str, int]  # users that a metric is not defined for
    notes: list[str]
    curves: dict[str, dict[str, list[float]]]  # empty unless asked for


@dataclass(frozen=True)
class _Companions:
    training: Ratings | None
    items: pl.DataFrame | None
    weights: pl.DataFrame | None

    def fitted(self, truth: Ratings, note: Callable[[str], None]) -> "_Companions":
        training, items, weights = self.training, self.items, self.weights
        return _Companions(
            None if training is None else fitted_training(drop_repeats(training)[0], truth, note),
            None if items is None else fitted_table(items, truth, "the items", note),
            None if weights is None else fitted_table(weights, truth, "the weights", note),
        )

    def context(self, question: Pairs | Lists, scale: tuple[float, float]) -> Context:
        side = None if self.weights is None else self.weights.columns[0]
        return Context(
            scale=scale,
            user_ids=question.users.text,
            item_ids=question.items.text,
            training=lambda: self.training,
            items=lambda: self.items,
            user_weights=lambda: self.weights if side == "user" else None,
            item_weights=lambda: self.weights if side == "item" else None,
        )


def evaluate_files(
    truth: str | Path,
    predictions: str | Path,
    *,
    training: str | Path | None = None,
    task: str | None = None,
    metrics: Iterable[str] = (),
    settings: MetricSettings = _METRIC_DEFAULTS,
    read: ReadSettings = _READ_DEFAULTS,
    training_columns: str | None = None,
    scale: tuple[float, float] | None = None,
    items: str | Path | None = None,
    weights: str | Path | None = None,
    curves: bool = False,
) -> Result:
    """Score a file in any form of a submission against a file in any form of ratings.

    `read` applies to the truth and the training ratings, though its columns give way to a header of their
    own, or to `training_columns`. The scale is the range of the truth unless given, and the task `rating`.
    """
    names = _metric_names(task, metrics)
    notes: list[str] = []

    def ratings(role: str, path: str | Path, how: ReadSettings, flag: str = "--columns") -> Ratings:
        try:
            found, reading = read_ratings(Path(path), how)
        except InputError as error:
            raise InputError(f"{role}: {str(error).replace('--columns', flag)}") from None
        notes.extend(
            f"{role}: {note.replace('--columns', flag)}" for note in (*reading.assumptions, *reading.warnings)
        )
        return found

    def table(role: str, path: str | Path | None, reader: Callable[..., pl.DataFrame]) -> pl.DataFrame | None:
        if path is None:
            return None
        return _named(role, lambda: reader(Path(path), note=lambda text: notes.append(f"{role}: {text}")))

    if training is None and training_columns:
        raise InputError("--training-columns describes the training ratings. Give them with --training")
    if training is None or training_columns:
        reads = read, replace(read, columns=training_columns)
    else:
        reads = own_settings(Path(truth), Path(training), read, notes.append)
    result = _evaluate(
        task,
        ratings(_TRUTH, truth, reads[0]),
        lambda expected: read_rows(Path(predictions), expected, max_bytes=limits.MAX_BYTES),
        _Companions(
            None
            if training is None
            else ratings("the training ratings", training, reads[1], "--training-columns"),
            table("the items", items, read_items),
            table("the weights", weights, read_weights),
        ),
        names,
        settings,
        scale,
        curves=curves,
    )
    return replace(result, notes=notes + result.notes)


def evaluate_tables(
    truth: Ratings,
    predictions: pl.DataFrame,
    *,
    training: Ratings | None = None,
    task: str | None = None,
    metrics: Iterable[str] = (),
    settings: MetricSettings = _METRIC_DEFAULTS,
    scale: tuple[float, float] | None = None,
    items: pl.DataFrame | None = None,
    weights: pl.DataFrame | None = None,
    curves: bool = False,
) -> Result:
    """As `evaluate_files`, in memory. `predictions` has the columns of a submission."""
    names = _metric_names(task, metrics)
    return _evaluate(
        task,
        truth,
        lambda expected: rows_of_frame(predictions, expected),
        _Companions(training, items, weights),
        names,
        settings,
        scale,
        curves=curves,
    )


def _metric_names(task: str | None, metrics: Iterable[str]) -> list[str]:
    task = _DEFAULT_TASK if task is None else task
    require_choice("task", task, TASKS)
    return asked_names(metrics) or [TASKS[task].default_metric]


def _named(role: str, work: Callable[[], Any]) -> Any:
    """Several files are read, so an error must say which one it is about."""
    try:
        return work()
    except InputError as error:
        raise InputError(f"{role}: {error}") from None


def _evaluate(
    chosen_task: str | None,
    held_out: Ratings,
    read: Callable[[Expected], Rows],
    companions: _Companions,
    names: list[str],
    settings: MetricSettings,
    scale: tuple[float, float] | None,
    *,
    curves: bool,
) -> Result:
    task = chosen_task or _DEFAULT_TASK
    if not len(held_out):
        raise InputError("the truth has no rows")
    if task == "rating" and held_out.rating is None:
        raise InputError("the truth has no ratings. For a ranking, choose --task topn or --task sampled")
    if curves and task == "topn" and companions.training is None:
        raise InputError("curves for topn need the catalogue. Give the training ratings with --training")
    notes: list[str] = []
    held_out, repeats = drop_repeats(held_out)
    companions = companions.fitted(held_out, notes.append)
    if companions.training is not None:
        notes += overlap_notes(held_out, companions.training, task)
    if held_out.yes_or_no and task != "rating" and settings.relevant is None:
        settings = replace(settings, relevant=1)
        notes.append("only the rows of the truth that say yes count as relevant (--relevant 0 counts all)")
    scale = _scale(held_out, scale)
    user, item = held_out.user_ids.gather(held_out.user), held_out.item_ids.gather(held_out.item)
    given: NDArray[Any] | Scores
    question: Pairs | Lists
    if task == "rating":
        question = pairs = Pairs.of(user, item, name=_TRUTH, scale=scale, clip=settings.clip)
        rows = _named("the predictions", lambda: read(pairs.expected))
        given = _named("the predictions", lambda: _ratings(pairs, rows, names))
    else:
        expected = Expected(max_rows=limits.MAX_ROWS, lists=True, ranked=True, item_ids=held_out.item_ids)
        rows = _named("the predictions", lambda: read(expected))
        if task == "sampled" and rows.value_column is None and len(rows) == len(rows.table):
            raise InputError(
                "the predictions have no column of scores. Write the columns user,item,prediction"
            )
        question = lists = _open_lists(rows, user, item, companions.training, drop_public=task == "topn")
        given = _named("the predictions", lambda: lists.answer(rows))
    truth = Truth(question.users.find(user), question.items.find(item), held_out.rating)
    if isinstance(given, Scores):
        _check_lists(rows, truth, given, question, sampled=task == "sampled")
    evaluation = Evaluation(task, truth, given, companions.context(question, scale), settings=settings)
    values, left_out = evaluation.measure(names)
    if chosen_task is None:
        notes += held_out_ranking_notes(names)
    if task == "topn" and isinstance(given, Scores):
        notes += short_list_notes(given, truth.users, values)
    notes += rows.table.notes
    if repeats:
        notes.append(f"the truth repeats {counted(repeats, 'pair')}; the latest rating was kept")
    if task != "rating" or any(parse_metric(name).uses_threshold for name in values):
        notes += _relevance_notes(evaluation, truth, labels=task != "rating" and settings.relevant is None)
    if (weights := companions.weights) is not None:
        side = weights.columns[0]
        if not any(name.startswith(f"{side}_") for name in values):
            notes.append(f"the weights were not used: they count only in {side}_rmse and {side}_mae")
    return Result(values, left_out, notes, evaluation.curves() if curves else {})


def _ratings(pairs: Pairs, rows: Rows, names: list[str]) -> NDArray[Any]:
    try:
        return pairs.answer(rows).score
    except InputError as error:
        ranks = any(name != ALL and "sampled" in parse_metric(name).tasks for name in names)
        if rows.user is None or rows.item is None or len(rows) < (1 if ranks else 2) * len(pairs) + 1:
            raise
        # More pairs than the truth has, and all for its users, are candidates or lists.
        user, item = pairs.users.match(rows.user)[0], pairs.items.match(rows.item)[0]
        places = pairs.find(user, item)
        if (user < 0).mean() > 0.5 or places.min() >= 0:
            raise
        complete = len(np.unique(places[places >= 0])) == len(pairs)
        advice = "candidates, give --task sampled" if complete else "lists, give --task topn"
        stop = "" if str(error).endswith("?") else "."
        raise InputError(f"{error}{stop} If these are {advice}") from None


def _relevance_notes(evaluation: Evaluation, truth: Truth, *, labels: bool) -> list[str]:
    """`labels` says that every row of the truth counts as relevant, even one that is labelled 0."""
    notes = []
    if evaluation.lists_only_relevant():
        notes.append(
            "no user has an irrelevant item among their predictions, so even a constant can score perfectly. "
            "Score each user's negatives, or the whole catalogue, too"
        )
    if labels:
        return label_notes(truth.values, "row of the truth") or [*zero_notes(truth.values), *notes]
    return notes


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
    if role == "item":
        check_unknown_items(rows, distinct.filter(codes < 0), ids)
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
