"""Metrics and cross-validation, on pandas frames."""

import copy
import warnings
from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
import pandas as pd
import polars as pl
from numpy.typing import ArrayLike

from scoring.api.frames import column_names, id_texts, own_ids, settings_from, to_ratings, to_series
from scoring.api.models import ReferenceModel
from scoring.baselines.model import Codes, Model, Scores, Training
from scoring.crossval import Fit, cross_validate_ratings, natural_task, reference_fit
from scoring.errors import InputError
from scoring.progress import Progress
from scoring.ratings import Ratings
from scoring.settings import MetricSettings
from scoring.splits import Fold
from scoring.standalone import evaluate_tables


class Predictor(Protocol):
    def fit(self, training: pd.DataFrame, /) -> object: ...

    def predict(self, pairs: pd.DataFrame, /) -> ArrayLike: ...


def evaluate(
    truth: pd.DataFrame,
    predictions: pd.DataFrame | ArrayLike,
    *,
    metrics: str | Sequence[str] = (),
    task: str = "rating",
    training: pd.DataFrame | None = None,
    items: pd.DataFrame | None = None,
    scale: tuple[float, float] | None = None,
    **settings: Any,
) -> dict[str, float]:
    """The value of each metric; NaN where no user qualifies. Without `metrics`, the task's default.

    `predictions` has the columns of a submission, in any row order. In the rating task it may instead be one
    value for each row of `truth`. Metrics of popularity need `training`; diversity by genre needs `items`,
    with `item` and `genres`. `settings` are `relevant`, `neutral`, `half_life`, `gain`, `clip`, `diversity`.
    """
    chosen = settings_from(MetricSettings, settings)
    if not isinstance(predictions, pd.DataFrame):
        if task != "rating":
            raise InputError(f"the {task} task needs a frame of users and items, with a score or a rank")
        names = column_names(truth)
        values = _one_value_a_row(predictions, truth)
        predictions = truth[[names["user"], names["item"]]].assign(prediction=values)
    result = evaluate_tables(
        to_ratings(truth),
        _submission(predictions),
        training=None if training is None else to_ratings(training),
        task=task,
        metrics=_listed(metrics),
        settings=chosen,
        scale=scale,
        items=None if items is None else _genres(items),
    )
    for note in result.notes:
        warnings.warn(note, stacklevel=2)
    return result.metrics


def cross_validate(
    model: str | Predictor,
    ratings: pd.DataFrame,
    *,
    folds: int = 10,
    metrics: str | Sequence[str] = (),
    task: str | None = None,
    seed: str | int = 0,
    scale: tuple[float, float] | None = None,
    **settings: Any,
) -> pd.DataFrame:
    """One row a fold, with each metric, `fit_seconds` and `predict_seconds`. `attrs` has `peak_memory_mib`.

    `model` is a reference model's name, or any object with `fit(training)` and `predict(pairs)`. Each fold
    fits a fresh copy. For `topn`, `predict` is asked for every user with every item, a block at a time.
    """
    coded, names = to_ratings(ratings), _listed(metrics)
    if isinstance(model, ReferenceModel):
        task = task or model.task or natural_task(coded, model.name, names)
        model = ReferenceModel(model.name, task=task, seed=model.seed)
    result = cross_validate_ratings(
        coded,
        reference_fit(model) if isinstance(model, str) else _frame_fit(model, ratings, coded),
        task=task or natural_task(coded, model if isinstance(model, str) else None, names),
        folds=folds,
        seed=str(seed),
        metrics=names,
        settings=settings_from(MetricSettings, settings),
        scale=scale,
    )
    columns = result["metrics"] | {name: result[name] for name in ("fit_seconds", "predict_seconds")}
    table = pd.DataFrame({name: column["folds"] for name, column in columns.items()})
    table.index = pd.RangeIndex(1, folds + 1, name="fold")
    table.attrs.update(task=result["task"], peak_memory_mib=result["peak_memory_mib"])
    return table


def _frame_fit(model: Predictor, ratings: pd.DataFrame, coded: Ratings) -> Fit:
    if isinstance(model, type) or not all(
        callable(getattr(model, name, None)) for name in ("fit", "predict")
    ):
        raise TypeError("the model must be a name, or an object (not a class) with fit() and predict()")
    names = column_names(ratings)
    ids = own_ids(ratings[names["user"]], coded.user), own_ids(ratings[names["item"]], coded.item)

    def fit(data: Training, fold: Fold, progress: Progress) -> Model:
        hidden = ratings.iloc[fold.test].drop(columns=[names["rating"]] if "rating" in names else [])
        return _FrameModel(data, copy.deepcopy(model), ratings.iloc[fold.training], hidden, ids)

    return fit


class _FrameModel(Model):
    """Somebody else's model, behind the interface of a reference model."""

    def __init__(
        self,
        data: Training,
        model: Predictor,
        training: pd.DataFrame,
        hidden: pd.DataFrame,
        ids: tuple[pd.Index, pd.Index],
    ) -> None:
        self._model, self._training, self._hidden, self._ids = model, training, hidden, ids
        super().__init__(data)

    def _fit(self, progress: Progress) -> None:
        self._model.fit(self._training)

    def predict(self, user: Codes, item: Codes) -> Scores:
        # These pairs are the fold's test rows. Given as such, they keep their time and any other column.
        return self._ask(self._hidden)

    def _pairs(self, user: Codes, item: Codes) -> Scores:
        users, items = self._ids
        return self._ask(pd.DataFrame({users.name: users.take(user), items.name: items.take(item)}))

    def _ask(self, pairs: pd.DataFrame) -> Scores:
        return _one_value_a_row(self._model.predict(pairs.copy()), pairs)


def _one_value_a_row(given: Any, rows: pd.DataFrame) -> Scores:
    if isinstance(given, pd.Series) and _is_reordered(given.index, rows.index):
        given = given.loc[rows.index]
    try:
        values = np.array(given, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"the predictions are not numbers: {error}") from error
    if values.shape not in ((len(rows),), (len(rows), 1)):
        raise InputError(
            f"expected one prediction for each of {len(rows):,} rows, but got shape {values.shape}"
        )
    bad = np.flatnonzero(~np.isfinite(values))
    if len(bad):
        names = column_names(rows)
        user, item = (rows[names[role]].iloc[bad[0]] for role in ("user", "item"))
        raise InputError(
            f"the prediction for user {user}, item {item} is {values.flat[bad[0]]} ({len(bad):,} such rows). "
            "Does the model have a fallback for users and items that are not in training?"
        )
    return values.ravel()


def _is_reordered(index: pd.Index, wanted: pd.Index) -> bool:
    """Whether a series has the rows' own labels in another order. A fresh 0, 1, 2, ... is no such thing."""
    fresh = index.equals(pd.RangeIndex(len(index)))
    return not fresh and len(index) == len(wanted) and index.is_unique and bool(index.isin(wanted).all())


def _listed(metrics: str | Sequence[str]) -> list[str]:
    return [metrics] if isinstance(metrics, str) else list(metrics)


def _submission(frame: pd.DataFrame) -> pl.DataFrame:
    names = column_names(frame)
    ids = {role: id_texts(frame[names[role]]) for role in ("user", "item")}
    others = frame.drop(columns=[names[role] for role in ("user", "item", "time") if role in names])
    return pl.DataFrame(ids | {str(name): to_series(column) for name, column in others.items()})


def _genres(items: pd.DataFrame) -> pl.DataFrame:
    if "genres" not in items:
        raise InputError("items needs an item column, and a genres column such as 'Comedy|Drama'")
    item = items[column_names(items.assign(user=0))["item"]]
    return pl.DataFrame({"item": id_texts(item), "genres": id_texts(items["genres"].fillna(""))})
