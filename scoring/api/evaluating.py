"""Metrics and comparisons, on pandas frames."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from scoring.api.frames import (
    column_names,
    id_texts,
)
from scoring.api.keywords import known_keywords, listed
from scoring.api.other_libraries import predictions_frame, truth_of
from scoring.api.prediction_frames import submission_frame
from scoring.api.side_frames import side_tables
from scoring.api.truth import truth_ratings
from scoring.api.warning import warn
from scoring.data.errors import InputError
from scoring.data.id_lookup import Ids
from scoring.data.messages import Message
from scoring.data.settings import MetricSettings, SplitSettings
from scoring.evaluation.two_files import Result, SideTables, evaluate_ratings
from scoring.folder.side_tables import blaming
from scoring.metrics import UserTotals, parse_metric
from scoring.metrics.registry import ALL
from scoring.metrics.unavailable import UnavailableError
from scoring.readers.submissions import rows_of_frame
from scoring.results.intervals import place
from scoring.tasks import find_task


@known_keywords
def evaluate(
    truth: Any,
    predictions: Any,
    *,
    metrics: str | Sequence[str] = (),
    task: str | None = None,
    training: Any = None,
    items: pd.DataFrame | None = None,
    weights: pd.DataFrame | None = None,
    scale: tuple[float, float] | None = None,
    relevant: float | None = None,
    neutral: float | None = None,
    half_life: float = MetricSettings.half_life,
    gain: str = MetricSettings.gain,
    clip: bool = False,
    diversity: str = MetricSettings.diversity,
    graded: bool = False,
    users: Iterable[Any] | None = None,
    per_user: bool = False,
) -> Any:
    """Return the value of each metric, or NaN where no user qualifies. Without `metrics`, the task's default.

    `predictions` has the columns of a submission, in any row order. In the rating task, which is the default,
    it may instead be one value for each row of `truth`. Metrics of popularity need `training`; diversity by
    genre needs `items`, with `item` and `genres`. `weights` has `item` or `user`, and `weight`.

    A Series is matched by label if it has the index of `truth`, or an index of users and items, and
    otherwise by position. What Surprise, implicit and LensKit give is taken as it is; `users` says whose each
    row is, in an array of lists. With `per_user`, the result is a frame with a row for each user.
    """
    settings = MetricSettings(relevant, neutral, half_life, gain, clip, diversity)
    judge, names = _Judge(truth, side_tables(training, items, weights), task, users), listed(metrics)
    result = judge.score(predictions, metrics=names, settings=settings, scale=scale, graded=graded)
    warn(*result.notes)
    return judge.by_user(result, names) if per_user else result.metrics


@known_keywords
def compare(
    truth: Any,
    predictions: Mapping[str, Any],
    *,
    metric: str | None = None,
    task: str | None = None,
    training: Any = None,
    items: pd.DataFrame | None = None,
    weights: pd.DataFrame | None = None,
    scale: tuple[float, float] | None = None,
    relevant: float | None = None,
    neutral: float | None = None,
    half_life: float = MetricSettings.half_life,
    gain: str = MetricSettings.gain,
    clip: bool = False,
    diversity: str = MetricSettings.diversity,
    graded: bool = False,
    users: Iterable[Any] | None = None,
) -> pd.DataFrame:
    """Return a row for each named model, best first: `score`, its 95% `low` and `high`, `rank_low` and `rank_high`.

    The ranks hold with 95% confidence for all models at once. The other keywords are those of `evaluate`.
    """
    if not isinstance(predictions, Mapping) or not predictions:
        raise InputError('give each model a name, as in compare(truth, {"knn": a, "mf": b})')
    if not isinstance(metric, str | None) or metric == ALL:
        raise InputError("compare tests one metric. Call it once for each")
    chosen = find_task(task).metrics.find(metric or find_task(task).default_metric)
    settings = MetricSettings(relevant, neutral, half_life, gain, clip, diversity)
    judge = _Judge(truth, side_tables(training, items, weights), task, users)
    totals, notes = [], {}
    for name, given in predictions.items():
        with blaming(f"{name}"):
            result = judge.score(given, metrics=[chosen.name], settings=settings, scale=scale, graded=graded)
        found, order = result.evaluation.unpooled(chosen.name), np.argsort(judge.places(result))
        totals.append(UserTotals(found.total[order], found.weight[order], found.root).pooled())
        notes[name] = result.notes
    shared = [note for note in result.notes if all(note in own for own in notes.values())]
    warn(*shared, *(Message(f"{name}: ", n) for name, own in notes.items() for n in own if n not in shared))
    rows = map(asdict, place(totals, chosen.higher_is_better, seed="compare"))
    table = pd.DataFrame(rows, pd.Index(list(predictions), name="name", tupleize_cols=False))
    table.attrs["metric"] = chosen.name
    return table.sort_values("score", ascending=not chosen.higher_is_better, kind="stable")


@known_keywords
def curves(
    truth: Any,
    predictions: Any,
    *,
    task: str = SplitSettings.task,
    training: Any = None,
    scale: tuple[float, float] | None = None,
    relevant: float | None = None,
    neutral: float | None = None,
    half_life: float = MetricSettings.half_life,
    gain: str = MetricSettings.gain,
    clip: bool = False,
    diversity: str = MetricSettings.diversity,
    users: Iterable[Any] | None = None,
) -> dict[str, pd.DataFrame]:
    """Return `roc` (`k`, `fpr`, `tpr`) and `precision_recall` (`k`, `recall`, `precision`), as means over users.

    The arguments are those of `evaluate`, and `topn` needs `training`. A curve that no user qualifies for is
    absent.
    """
    settings = MetricSettings(relevant, neutral, half_life, gain, clip, diversity)
    judge = _Judge(truth, side_tables(training), task, users)
    result = judge.score(predictions, settings=settings, scale=scale, curves=True)
    warn(*result.notes)
    return {name: pd.DataFrame(points) for name, points in result.curves.items()}


class _Judge:
    """A truth, read once for any number of models."""

    def __init__(self, truth: Any, side: SideTables, task: str | None, users: Iterable[Any] | None) -> None:
        self._users = None if users is None else list(users if pd.api.types.is_list_like(users) else [users])
        self._given, self._frame = truth, truth_of(truth, self._users)
        self._ratings, self._side, self._task = truth_ratings(self._frame), side, task

    def score(self, predictions: Any, **keywords: Any) -> Result:
        task = find_task(self._task)
        predictions = predictions_frame(predictions, self._given, task, self._users)
        read = partial(rows_of_frame, submission_frame(predictions, self._frame, task))
        return evaluate_ratings(self._ratings, read, self._side, task=self._task, **keywords)

    def places(self, result: Result) -> np.ndarray:
        """Number a result's users alike for all models, whatever other users their predictions name."""
        return Ids(self._ratings.user_ids).find(result.users)

    def by_user(self, result: Result, asked: list[str]) -> pd.DataFrame:
        """Return each user's values, under the truth's own ids. Of `all`, only the metrics that have such."""
        named = find_task(self._task).metrics.chosen(asked)
        columns = {}
        for name in result.metrics:
            if name in named or parse_metric(name).is_mean:
                with suppress(UnavailableError):  # which scoring has raised already, for a named one
                    columns[name] = result.evaluation.user_values(name)
        own = self._frame[column_names(self._frame)["user"]].drop_duplicates()
        row = np.zeros(len(self._ratings.user_ids), np.intp)
        found = Ids(self._ratings.user_ids).match(id_texts(own))[0]
        row[found[found >= 0]] = np.flatnonzero(found >= 0)
        return pd.DataFrame(columns, pd.Index(own.iloc[row[self.places(result)]]))
