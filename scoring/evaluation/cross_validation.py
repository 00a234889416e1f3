"""K-fold cross-validation of a model, with its cost in time and memory."""

import sys
import time
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import polars as pl

from scoring.baselines.lists import top_lists
from scoring.baselines.model import Model, Training
from scoring.baselines.registry import find_model
from scoring.data.errors import InputError
from scoring.data.progress import Progress, part, silent
from scoring.data.ratings import Ratings
from scoring.data.settings import MetricSettings, SplitSettings
from scoring.data.yes_or_no import label_notes
from scoring.evaluation.side_files import fitted_table
from scoring.metrics import Context, Evaluation, Scores, Truth, check_metric_settings, parse_metric
from scoring.metrics.checks import fitting_metric, held_out_ranking_notes
from scoring.metrics.registry import ALL, asked_names
from scoring.splits import Fold, k_folds, take_rows
from scoring.splits.settings import resolve
from scoring.tasks import TASKS

Fit = Callable[[Training, Fold, Progress], Model]
"""Makes a fresh model from a fold's training data. The fold gives row numbers in the whole table."""

_SHORTEST_LIST = 100


def cross_validate_ratings(
    ratings: Ratings,
    fit: Fit,
    *,
    task: str,
    folds: int,
    seed: str,
    metrics: Sequence[str],
    settings: MetricSettings,
    scale: tuple[float, float] | None = None,
    items: pl.DataFrame | None = None,
    progress: Progress = silent,
) -> dict[str, Any]:
    """Hold out every entry once. Each metric and time comes with its `mean`, `std` and `folds`."""
    if task == "sampled":
        raise InputError(
            "the sampled task holds out one item a user, and has no folds. Choose from: rating, topn"
        )
    scale = resolve(SplitSettings(task=task, scale=scale)).scale or rating_range(ratings)
    if task == "rating" and ratings.rating is None:
        raise InputError("the rating task needs ratings, and there are none. Use topn and a ranking metric")
    check_metric_settings(settings)
    names = asked_names(metrics) or [TASKS[task].default_metric]
    length = max([_SHORTEST_LIST, *(fitting_metric(task, name).k or 0 for name in names if name != ALL)])
    notes: list[str] = []
    if task == "topn" and ratings.rating is not None and settings.relevant is None:
        notes += label_notes(ratings.rating, "held-out row")
    items = None if items is None else fitted_table(items, ratings, "the items", notes.append)

    values: dict[str, list[float]] = {}
    fit_seconds, predict_seconds = [], []
    for number, fold in enumerate(k_folds(ratings, folds, seed=seed)):
        known = take_rows(ratings, fold.training)
        data = Training.of(known, scale=scale, ranking=task == "topn")
        truth = _truth(ratings, fold, task)
        started = time.perf_counter()
        model = fit(data, fold, _in_fold(progress, number, folds))
        fitted = time.perf_counter()
        predictions = (
            model.predict(truth.user, truth.item) if task == "rating" else _lists(model, truth, length)
        )
        fit_seconds.append(fitted - started)
        predict_seconds.append(time.perf_counter() - fitted)
        evaluation = Evaluation(task, truth, predictions, _context(known, scale, items), settings=settings)
        for name, value in evaluation.measure(names)[0].items():
            values.setdefault(name, []).append(value)
    return {
        "task": task,
        "metrics": {name: _summary(found) for name, found in values.items()},
        "fit_seconds": _summary(fit_seconds),
        "predict_seconds": _summary(predict_seconds),
        "peak_memory_mib": _peak_memory_mib(),
        "notes": notes,
    }


def reference_fit(name: str) -> Fit:
    kind = find_model(name)
    return lambda data, fold, progress: kind(data, progress=progress)


def natural_task(ratings: Ratings, model: str | None, metrics: Sequence[str]) -> str:
    """`topn` if there are no ratings or the reference model only ranks, and the metrics allow it."""
    return "topn" if _only_ranks(ratings, model) and not _rating_metrics(metrics) else "rating"


def task_warnings(ratings: Ratings, model: str | None, metrics: Sequence[str]) -> list[str]:
    """Says so if the natural task is `rating`, where the model or a metric suggests ranking."""
    if not _only_ranks(ratings, model):
        return held_out_ranking_notes(asked_names(metrics))
    if not (deciding := _rating_metrics(metrics)):
        return []
    return [
        f"{deciding[0]} needs the rating task, so {model} ran on that and not on topn. Ranking metrics then "
        "order only each user's held-out items, and come out far higher. Give --task to choose"
    ]


def _only_ranks(ratings: Ratings, model: str | None) -> bool:
    return ratings.rating is None or (model is not None and "rating" not in find_model(model).tasks)


def _rating_metrics(metrics: Sequence[str]) -> list[str]:
    return [name for name in asked_names(metrics) if name != ALL and "topn" not in parse_metric(name).tasks]


def rating_range(ratings: Ratings) -> tuple[float, float]:
    if ratings.rating is None:
        return 1.0, 1.0
    return float(ratings.rating.min()), float(ratings.rating.max())


def _in_fold(progress: Progress, number: int, folds: int) -> Progress:
    step = part(progress, number / folds, (number + 1) / folds)
    step(f"Fold {number + 1} of {folds}", 0)
    return lambda stage, share: step(f"Fold {number + 1} of {folds}", share)


def _context(known: Ratings, scale: tuple[float, float], items: pl.DataFrame | None) -> Context:
    return Context(
        scale=scale,
        user_ids=known.user_ids,
        item_ids=known.item_ids,
        training=lambda: known,
        items=lambda: items,
    )


def _truth(ratings: Ratings, fold: Fold, task: str) -> Truth:
    rows = fold.test
    if task == "topn":  # as in a competition, an item outside the catalogue is set aside
        rows = rows[np.isin(ratings.item[rows], ratings.item[fold.training])]
        if not len(rows):
            raise InputError("no held-out item of a fold has a training row. There are too few rows for topn")
    held = take_rows(ratings, rows)
    return Truth(held.user, held.item, held.rating)


def _lists(model: Model, truth: Truth, length: int) -> Scores:
    found = top_lists(model, truth.users, np.unique(model.data.item), length)
    user, item, rank = map(np.concatenate, zip(*found, strict=True))
    return Scores(user, item, -rank)


def _summary(values: list[float]) -> dict[str, Any]:
    """`std` divides by the number of folds, as NumPy and Surprise do."""
    return {"mean": float(np.mean(values)), "std": float(np.std(values)), "folds": values}


def _peak_memory_mib() -> float | None:
    """The most that this process has ever held, which includes the data and the libraries."""
    if sys.platform == "win32":
        return None
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
