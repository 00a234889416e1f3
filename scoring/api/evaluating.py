"""Metrics and cross-validation, on pandas frames."""

import copy
from collections.abc import Sequence
from functools import partial
from typing import Any, Protocol

import pandas as pd
import polars as pl
from numpy.typing import ArrayLike

from scoring.api.frames import (
    LIST_TYPES,
    column_names,
    id_texts,
    own_ids,
    to_ratings,
)
from scoring.api.keywords import known_keywords
from scoring.api.models import ReferenceModel
from scoring.api.prediction_frames import one_value_a_row, submission_frame
from scoring.api.truth import truth_ratings
from scoring.api.warning import warn
from scoring.baselines.model import Codes, Model, Training, Values
from scoring.data.errors import InputError
from scoring.data.ids import respelt
from scoring.data.progress import Progress
from scoring.data.ratings import Ratings
from scoring.data.settings import MetricSettings, SplitSettings
from scoring.evaluation.cross_validation import (
    Fit,
    cross_validate_ratings,
    natural_task,
    reference_fit,
    task_warnings,
)
from scoring.evaluation.two_files import Result, SideTables, evaluate_ratings
from scoring.folder.in_memory import Fold
from scoring.readers.submissions import rows_of_frame
from scoring.readers.weights import weights_of
from scoring.splits.draws import seed_text
from scoring.tables.cells import Origin, Table
from scoring.tasks import find_task


class Predictor(Protocol):
    def fit(self, training: pd.DataFrame, /) -> object: ...

    def predict(self, pairs: pd.DataFrame, /) -> ArrayLike: ...


@known_keywords
def evaluate(
    truth: pd.DataFrame,
    predictions: pd.DataFrame | ArrayLike,
    *,
    metrics: str | Sequence[str] = (),
    task: str | None = None,
    training: pd.DataFrame | None = None,
    items: pd.DataFrame | None = None,
    weights: pd.DataFrame | None = None,
    scale: tuple[float, float] | None = None,
    relevant: float | None = None,
    neutral: float | None = None,
    half_life: float = MetricSettings.half_life,
    gain: str = MetricSettings.gain,
    clip: bool = False,
    diversity: str = MetricSettings.diversity,
) -> dict[str, float]:
    """Return the value of each metric, or NaN where no user qualifies. Without `metrics`, the task's default.

    `predictions` has the columns of a submission, in any row order. In the rating task, which is the default,
    it may instead be one value for each row of `truth`. Metrics of popularity need `training`; diversity by
    genre needs `items`, with `item` and `genres`. `weights` has `item` or `user`, and `weight`.

    A Series is matched by label if it has the index of `truth`, or an index of users and items, and
    otherwise by position.
    """
    settings = MetricSettings(relevant, neutral, half_life, gain, clip, diversity)
    side = _side_tables(training, items, weights)
    return _evaluated(truth, predictions, side, task, _listed(metrics), settings, scale, curves=False).metrics


@known_keywords
def curves(
    truth: pd.DataFrame,
    predictions: pd.DataFrame | ArrayLike,
    *,
    task: str = SplitSettings.task,
    training: pd.DataFrame | None = None,
    scale: tuple[float, float] | None = None,
    relevant: float | None = None,
    neutral: float | None = None,
    half_life: float = MetricSettings.half_life,
    gain: str = MetricSettings.gain,
    clip: bool = False,
    diversity: str = MetricSettings.diversity,
) -> dict[str, pd.DataFrame]:
    """Return `roc` (`k`, `fpr`, `tpr`) and `precision_recall` (`k`, `recall`, `precision`), as means over users.

    The arguments are those of `evaluate`, and `topn` needs `training`. A curve that no user qualifies for is
    absent.
    """
    settings = MetricSettings(relevant, neutral, half_life, gain, clip, diversity)
    result = _evaluated(truth, predictions, _side_tables(training), task, [], settings, scale, curves=True)
    return {name: pd.DataFrame(points) for name, points in result.curves.items()}


def _evaluated(
    truth: pd.DataFrame,
    predictions: Any,
    side: SideTables,
    task: str | None,
    metrics: list[str],
    settings: MetricSettings,
    scale: tuple[float, float] | None,
    *,
    curves: bool,
) -> Result:
    ratings = truth_ratings(truth)
    read = partial(rows_of_frame, submission_frame(predictions, truth, find_task(task)))
    result = evaluate_ratings(
        ratings, read, side, task=task, metrics=metrics, settings=settings, scale=scale, curves=curves
    )
    warn(*result.notes)
    return result


def _side_tables(
    training: pd.DataFrame | None, items: pd.DataFrame | None = None, weights: pd.DataFrame | None = None
) -> SideTables:
    known = None if training is None else to_ratings(training)
    return SideTables(known, _genres(items), _weights(weights))


@known_keywords
def cross_validate(
    model: str | Predictor,
    ratings: pd.DataFrame,
    *,
    folds: int = 10,
    metrics: str | Sequence[str] = (),
    task: str | None = None,
    seed: str | int = 0,
    items: pd.DataFrame | None = None,
    scale: tuple[float, float] | None = None,
    relevant: float | None = None,
    neutral: float | None = None,
    half_life: float = MetricSettings.half_life,
    gain: str = MetricSettings.gain,
    clip: bool = False,
    diversity: str = MetricSettings.diversity,
) -> pd.DataFrame:
    """Return a row for each fold, with each metric, `fit_seconds` and `predict_seconds`.

    `model` is a reference model's name, or any object with `fit(training)` and `predict(pairs)`. Each fold
    fits a fresh copy. For `topn`, `predict` is asked for every user with every item, a block at a time.
    The frame's `attrs` has `peak_memory_mib`.
    """
    coded, names = to_ratings(ratings), _listed(metrics)
    name = model if isinstance(model, str) else None
    if isinstance(model, ReferenceModel):
        name, task = model.name, task or model.task
    doubts = [] if task else task_warnings(coded, name, names)
    task = task or natural_task(coded, name, names)
    if isinstance(model, ReferenceModel):
        model = ReferenceModel(model.name, task=task, seed=model.seed)
    result = cross_validate_ratings(
        coded,
        _fit_of(model, ratings, coded),
        task=find_task(task),
        folds=folds,
        seed=seed_text(seed),
        metrics=names,
        settings=MetricSettings(relevant, neutral, half_life, gain, clip, diversity),
        scale=scale,
        items=_genres(items),
    )
    warn(*doubts, *result["notes"])
    columns = result["metrics"] | {name: result[name] for name in ("fit_seconds", "predict_seconds")}
    table = pd.DataFrame({name: column["folds"] for name, column in columns.items()})
    table.index = pd.RangeIndex(1, folds + 1, name="fold")
    table.attrs.update(task=result["task"], peak_memory_mib=result["peak_memory_mib"])
    return table


def _fit_of(model: str | Predictor, ratings: pd.DataFrame, coded: Ratings) -> Fit:
    if isinstance(model, str):
        return reference_fit(model)
    if isinstance(model, type) or not all(
        callable(getattr(model, name, None)) for name in ("fit", "predict")
    ):
        raise TypeError("the model must be a name, or an object (not a class) with fit() and predict()")
    names = column_names(ratings)
    ids = own_ids(ratings[names["user"]], coded.user), own_ids(ratings[names["item"]], coded.item)

    def fit(data: Training, fold: Fold, progress: Progress) -> Model:
        hidden = ratings.iloc[fold.test].drop(columns=names.get("rating", []))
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

    def predict(self, user: Codes, item: Codes) -> Values:
        # These pairs are the fold's test rows. Given as such, they keep their time and any other column.
        return self._ask(self._hidden)

    def _pairs(self, user: Codes, item: Codes) -> Values:
        users, items = self._ids
        return self._ask(
            pd.DataFrame({users.name: users.take(user), items.name: items.take(item)}), ranked=True
        )

    def _ask(self, pairs: pd.DataFrame, *, ranked: bool = False) -> Values:
        return one_value_a_row(self._model.predict(pairs.copy()), pairs, ranked=ranked)


def _listed(metrics: str | Sequence[str]) -> list[str]:
    return [metrics] if isinstance(metrics, str) else list(metrics)


def _genres(items: pd.DataFrame | None) -> pl.DataFrame | None:
    if items is None:
        return None
    if "genres" not in items:
        raise InputError("items needs an item column, and a genres column such as 'Comedy|Drama'")
    item = id_texts(items[column_names(items.assign(user=0))["item"]])
    if (whole := respelt(item)) is not None:
        item = whole
    genres = items["genres"].astype(object).map(_genres_text)
    return pl.DataFrame({"item": item, "genres": id_texts(genres.fillna(""))})


def _genres_text(cell: Any) -> Any:
    return "|".join(map(str, cell)) if isinstance(cell, (*LIST_TYPES, set)) else cell


def _weights(weights: pd.DataFrame | None) -> pl.DataFrame | None:
    if weights is None:
        return None
    if not isinstance(weights, pd.DataFrame) or weights.empty:
        raise InputError("weights must be a frame of item and weight, or of user and weight")
    columns = [id_texts(column) for _, column in weights.items()]
    header = [str(name) for name in weights.columns]
    return weights_of(Table(header, columns, range(len(weights)), Origin("frame", unit="row")), warn)
