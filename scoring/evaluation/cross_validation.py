"""K-fold cross-validation of a model, with its cost in time and memory."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from scoring.baselines.model import Model, Settings, Training
from scoring.baselines.registry import find_model
from scoring.baselines.top_lists import top_lists
from scoring.data.errors import InputError
from scoring.data.memory import peak_memory_mib
from scoring.data.messages import Message, Setting
from scoring.data.progress import Progress, part, silent
from scoring.data.ratings import Ratings
from scoring.data.settings import MetricSettings
from scoring.data.yes_or_no import label_notes
from scoring.evaluation.side_files import fitted_table
from scoring.evaluation.two_files import SideTables, held_out_ranking_notes, ratings_range, require_grades
from scoring.folder.in_memory import Fold, k_folds
from scoring.metrics import Scores, Truth, parse_metric
from scoring.metrics.fitting import check_metric_settings
from scoring.metrics.registry import ALL
from scoring.metrics.spelling import asked_names
from scoring.splits.duplicates import take_rows
from scoring.tasks import TASKS, USUAL_FOR_RANKING, USUAL_FOR_VALUES
from scoring.tasks.split_settings import resolve_scale
from scoring.tasks.split_task import SplitTask

Fit = Callable[[Training, Fold, Progress], Model]
"""Makes a fresh model from a fold's training data. The fold gives row numbers in the whole table."""

_SHORTEST_LIST = 100


class Round(NamedTuple):
    """A fold, the table whose rows it numbers, and the way to fit a model to it."""

    ratings: Ratings
    fold: Fold
    fit: Fit


def cross_validate_ratings(
    ratings: Ratings, fit: Fit, *, folds: int, seed: str, **keywords: Any
) -> dict[str, Any]:
    """Hold out every entry once. The keywords and the result are those of `run_rounds`."""

    def rounds() -> Iterator[Round]:  # so that a bad setting is refused before the folds are drawn
        yield from (Round(ratings, fold, fit) for fold in k_folds(ratings, folds, seed=seed))

    return run_rounds(ratings, rounds(), folds=folds, **keywords)


def run_rounds(
    ratings: Ratings,
    rounds: Iterable[Round],
    *,
    task: SplitTask,
    folds: int,
    metrics: Sequence[str],
    settings: MetricSettings,
    scale: tuple[float, float] | None = None,
    items: pl.DataFrame | None = None,
    graded: bool = False,
    progress: Progress = silent,
) -> dict[str, Any]:
    """Fit and score each round. Each metric and time comes with its `mean`, `std` and `folds`.

    `ratings` stand for all rounds in the checks of the settings.
    """
    if "kfold" not in task.offline_protocols:
        foldable = [name for name, other in TASKS.items() if "kfold" in other.offline_protocols]
        raise InputError(
            f"the {task.name} task cannot hold out at random, so it has no folds. Choose from: {', '.join(foldable)}"
        )
    scale = resolve_scale(scale) or ratings_range(ratings)
    if task.predicts_values and ratings.rating is None:
        ranking = Setting("task", USUAL_FOR_RANKING)
        raise InputError(
            f"the {task.name} task needs ratings, and there are none. Use ", ranking, " and a ranking metric"
        )
    check_metric_settings(settings)
    require_grades(ratings, graded=graded)
    names = task.metrics.chosen(metrics)
    length = max([_SHORTEST_LIST, *(parse_metric(name).k or 0 for name in names if name != ALL)])
    notes: list[str] = []
    if not task.predicts_values and ratings.rating is not None and settings.relevant is None:
        notes += label_notes(ratings.rating, "held-out row")
    items = None if items is None else fitted_table(items, ratings, "the items", notes.append)

    values: dict[str, list[float]] = {}
    fit_seconds, predict_seconds = [], []
    for number, (table, fold, fit) in enumerate(rounds):
        known = take_rows(table, fold.training)
        data = Training.of(known, scale=scale, ranking=not task.predicts_values)
        truth = replace(_truth(table, fold, in_catalogue=task.free_lists), graded=graded)
        started = time.perf_counter()
        model = fit(data, fold, _in_fold(progress, number, folds))
        fitted = time.perf_counter()
        if task.free_lists:
            scores = _lists(model, truth, length)
        else:
            scores = Scores(truth.user, truth.item, model.predict(truth.user, truth.item))
        fit_seconds.append(fitted - started)
        predict_seconds.append(time.perf_counter() - fitted)
        context = SideTables(known, items).context(known.user_ids, known.item_ids, scale)
        evaluation = task.evaluation(truth, scores, context, settings)
        for name, value in evaluation.measure(names)[0].items():
            values.setdefault(name, []).append(value)
    return {
        "task": task.name,
        "metrics": {name: _summary(found) for name, found in values.items()},
        "fit_seconds": _summary(fit_seconds),
        "predict_seconds": _summary(predict_seconds),
        "peak_memory_mib": peak_memory_mib(),
        "notes": notes,
    }


def reference_fit(name: str, settings: Settings | None = None) -> Fit:
    """Return the way to fit a reference model to a fold."""
    kind = find_model(name)
    settings = kind.completed(settings or {})
    return lambda data, fold, progress: kind(data, progress=progress, settings=settings)


def natural_task(ratings: Ratings, model: str | None, metrics: Sequence[str]) -> str:
    """Choose ranking if there are no ratings or the reference model only ranks, and the metrics allow it."""
    ranks = _only_ranks(ratings, model) and not _value_metrics(metrics)
    return USUAL_FOR_RANKING if ranks else USUAL_FOR_VALUES


def task_warnings(ratings: Ratings, model: str | None, metrics: Sequence[str]) -> list[str]:
    """Warn if the natural task predicts values, where the model or a metric suggests ranking."""
    if not _only_ranks(ratings, model):
        return held_out_ranking_notes(asked_names(metrics))
    if not (deciding := _value_metrics(metrics)):
        return []
    doubt = (
        f"{deciding[0]} needs the {USUAL_FOR_VALUES} task, so {model} ran on that and not on {USUAL_FOR_RANKING}. "
        "Ranking metrics then order only each user's held-out items, and come out far higher"
    )
    return [Message(doubt, ". Give ", Setting("task"), " to choose")]


def _only_ranks(ratings: Ratings, model: str | None) -> bool:
    return ratings.rating is None or (model is not None and not find_model(model).suits_values)


def _value_metrics(metrics: Sequence[str]) -> list[str]:
    return [name for name in asked_names(metrics) if name != ALL and not parse_metric(name).judges_rankings]


def _in_fold(progress: Progress, number: int, folds: int) -> Progress:
    step = part(progress, number / folds, (number + 1) / folds)
    step(f"Fold {number + 1} of {folds}", 0)
    return lambda stage, share: step(f"Fold {number + 1} of {folds}", share)


def _truth(ratings: Ratings, fold: Fold, *, in_catalogue: bool) -> Truth:
    rows = fold.test
    if in_catalogue:  # as in a competition, an item outside the catalogue is set aside
        rows = rows[np.isin(ratings.item[rows], ratings.item[fold.training])]
        if not len(rows):
            raise InputError(
                "no held-out item of a fold has a training row. There are too few rows for lists"
            )
    held = take_rows(ratings, rows)
    return Truth(held.user, held.item, held.rating)


def _lists(model: Model, truth: Truth, length: int) -> Scores:
    found = top_lists(model, truth.users, np.unique(model.data.item), length)
    user, item, rank = map(np.concatenate, zip(*found, strict=True))
    return Scores(user, item, -rank)


def _summary(values: list[float]) -> dict[str, Any]:
    """Sum up the folds. `std` divides by the number of folds, as NumPy and Surprise do."""
    return {"mean": float(np.mean(values)), "std": float(np.std(values)), "folds": values}
