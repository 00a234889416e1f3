"""Cross-validation, on pandas frames."""

import copy
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Protocol

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from scoring.api import splitting
from scoring.api.frames import (
    column_names,
    id_texts,
    own_ids,
    to_ratings,
)
from scoring.api.keywords import known_keywords, listed
from scoring.api.models import ReferenceModel
from scoring.api.other_libraries import rows_frame
from scoring.api.prediction_frames import one_value_a_row
from scoring.api.side_frames import genres_table
from scoring.api.warning import warn
from scoring.baselines.model import Codes, Model, Training, Values
from scoring.data.errors import InputError
from scoring.data.messages import Message
from scoring.data.phrases import counted
from scoring.data.progress import Progress
from scoring.data.ratings import Ratings
from scoring.data.settings import MetricSettings
from scoring.evaluation.cross_validation import (
    Fit,
    Round,
    cross_validate_ratings,
    natural_task,
    reference_fit,
    run_rounds,
    task_warnings,
)
from scoring.evaluation.side_files import overlap_notes
from scoring.folder.in_memory import Fold
from scoring.splits.draws import seed_text
from scoring.splits.duplicates import latest_rows, take_rows
from scoring.tasks import find_task

_Pair = tuple[pd.DataFrame, pd.DataFrame]


class Predictor(Protocol):
    def fit(self, training: pd.DataFrame, /) -> object: ...

    def predict(self, pairs: pd.DataFrame, /) -> ArrayLike: ...


@known_keywords
def cross_validate(
    model: str | Predictor,
    ratings: pd.DataFrame | None = None,
    *,
    folds: int | Iterable[splitting.Fold | tuple[Any, Any]] = 10,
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
    graded: bool = False,
) -> pd.DataFrame:
    """Return a row for each fold, with each metric, `fit_seconds` and `predict_seconds`.

    `model` is a reference model's name, or any object with `fit(training)` and `predict(pairs)`. Each fold
    fits a fresh copy. For `topn`, `predict` is asked for every user with every item, a block at a time.
    `folds` is how many to draw from `ratings`, or else pairs of training and test rows.
    The frame's `attrs` has `peak_memory_mib`.
    """
    given = _given_folds(folds, ratings)
    ratings = rows_frame(ratings) if given is None else _joined(*given[0])
    coded, names = to_ratings(ratings), listed(metrics)
    name = model if isinstance(model, str) else None
    if isinstance(model, ReferenceModel):
        name, task = model.name, task or model.task
    doubts = [] if task else task_warnings(coded, name, names)
    task = task or natural_task(coded, name, names)
    if isinstance(model, ReferenceModel):
        model = ReferenceModel(model.name, task=task, seed=model.seed, **model.settings)
    keywords: dict[str, Any] = {
        "task": find_task(task),
        "metrics": names,
        "settings": MetricSettings(relevant, neutral, half_life, gain, clip, diversity),
        "scale": scale,
        "items": genres_table(items),
        "graded": graded,
    }
    if given is None:
        assert not isinstance(folds, Iterable)
        fit = _fit_of(model, ratings, coded)
        result = cross_validate_ratings(coded, fit, folds=folds, seed=seed_text(seed), **keywords)
    else:
        rounds = _rounds(model, given, free_lists=keywords["task"].free_lists)
        result = run_rounds(coded, rounds, folds=len(given), **keywords)
    warn(*doubts, *result["notes"])
    columns = result["metrics"] | {name: result[name] for name in ("fit_seconds", "predict_seconds")}
    table = pd.DataFrame({name: column["folds"] for name, column in columns.items()})
    table.index = pd.RangeIndex(1, len(table) + 1, name="fold")
    table.attrs.update(task=result["task"], peak_memory_mib=result["peak_memory_mib"])
    return table


def _given_folds(folds: Any, ratings: pd.DataFrame | None) -> list[_Pair] | None:
    """Return the training and the test rows of each fold, or None if `folds` is a number."""
    if not isinstance(folds, Iterable):
        if ratings is None:
            raise InputError("give the ratings to draw folds from, or folds=[(training, test), …]")
        return None
    pairs = [(fold.training, fold.test) if isinstance(fold, splitting.Fold) else fold for fold in folds]
    if not pairs or not all(isinstance(pair, tuple | list) and len(pair) == 2 for pair in pairs):
        raise InputError("folds must be a number, or a list of one or more pairs: [(training, test), …]")
    frames = [(rows_frame(training), rows_frame(test)) for training, test in pairs]
    for number, (training, test) in enumerate(frames, start=1):
        if column_names(training).keys() - {"time"} != column_names(test).keys() - {"time"}:
            raise InputError(f"in fold {number}, only one of training and test has ratings")
        if training.empty or test.empty:
            raise InputError(f"fold {number} has no {'training' if training.empty else 'test'} rows")
    return frames


def _joined(training: pd.DataFrame, test: pd.DataFrame) -> pd.DataFrame:
    """Put a fold's test rows under its training rows, with the columns that both have."""
    names = column_names(training)
    test = test.rename(columns={name: names.get(role, name) for role, name in column_names(test).items()})
    frame = pd.concat([training, test], join="inner")
    for name in (names["user"], names["item"]):
        if frame[name].dtype == object and training[name].dtype != test[name].dtype:
            frame[name] = id_texts(frame[name]).to_numpy()  # or a model would take 7 and "7" for two ids
    return frame


def _rounds(model: str | Predictor, folds: list[_Pair], *, free_lists: bool) -> Iterator[Round]:
    for number, (training, test) in enumerate(folds, start=1):
        frame = _joined(training, test)
        coded = to_ratings(frame)
        parts = np.split(np.arange(len(frame)), [len(training)])
        known, hidden = (rows[latest_rows(take_rows(coded, rows))] for rows in parts)
        notes = overlap_notes(take_rows(coded, hidden), take_rows(coded, known), free_lists=free_lists)
        for role, codes in (("user", coded.user), ("item", coded.item)):
            if not np.isin(codes[hidden], codes[known]).any():
                notes.append(f"no {role} of the test rows is in training. Do both use the same ids?")
        if repeats := len(frame) - len(known) - len(hidden):
            notes.append(f"{counted(repeats, 'row')} repeated a pair; the latest was kept")
        warn(*(Message(f"fold {number}: ", note) for note in notes))
        yield Round(coded, Fold(known, known[:0], hidden), _fit_of(model, frame, coded))


def _fit_of(model: str | Predictor, ratings: pd.DataFrame, coded: Ratings) -> Fit:
    if isinstance(model, str):
        return reference_fit(model)
    if hasattr(model, "default_prediction"):
        raise InputError(
            "a Surprise model cannot learn from a frame. Fit it yourself, and give its test() to evaluate"
        )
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
