"""The one way into the metrics."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scoring.data.errors import InputError
from scoring.data.settings import MetricSettings
from scoring.metrics.arrays import Floats
from scoring.metrics.case import Case
from scoring.metrics.checks import check_metric_settings, fitting_metric
from scoring.metrics.context import Context, UnavailableError
from scoring.metrics.curves import curves
from scoring.metrics.inputs import Scores, Truth
from scoring.metrics.registry import ALL, Metric, metric_names
from scoring.metrics.terms import Terms, UserTotals

_DEFAULTS = MetricSettings()


class Evaluation:
    """Predictions set against held-out entries. Nothing is computed or loaded until a metric is asked for.

    In the rating task `predictions` is an array with a rating for each entry of `truth`, in its order.
    In `sampled` and `topn` it is the users' lists, as `Scores`.
    """

    def __init__(
        self,
        task: str,
        truth: Truth,
        predictions: NDArray[Any] | Scores,
        context: Context,
        *,
        settings: MetricSettings = _DEFAULTS,
    ) -> None:
        check_metric_settings(settings)
        if isinstance(predictions, Scores) == (task == "rating"):
            raise TypeError("the rating task takes an array of predictions, and ranking tasks take Scores")
        if not isinstance(predictions, Scores):
            ratings = np.asarray(predictions, dtype=np.float64)
            if ratings.shape != (len(truth),):
                raise ValueError(f"{ratings.size} predictions for {len(truth)} held-out entries")
            ratings = ratings.clip(*context.scale) if settings.clip else ratings
            predictions = Scores(truth.user, truth.item, ratings)
        self._case = Case(task, truth, predictions, settings, context)
        self._latest: tuple[str, Terms] | None = None

    def value(self, name: str) -> float:
        """The metric's value, or NaN when no user or row qualifies."""
        return self._terms(self._metric(name)).value()

    def left_out(self, name: str) -> int:
        """How many users the metric is not defined for, such as those with no relevant item."""
        return self._terms(self._metric(name)).left_out

    def losses(self, name: str) -> Floats:
        """The rows that the Ladder compares. Less is better, and their mean rises with the metric's loss."""
        metric = self._metric(name)
        if not metric.is_mean:
            raise InputError(f"{metric.name} is not a mean of rows, so it cannot use the Ladder")
        values = self._terms(metric).evenly_weighted()
        return -values if metric.higher_is_better else values.copy()

    def by_user(self, name: str) -> UserTotals:
        """The metric in the form that the bootstrap resamples. It is small, however many users there are."""
        metric = self._metric(name)
        if not metric.can_be_headline:
            raise InputError(f"{metric.name} is only an extra column, and has no interval or paired test")
        return self._terms(metric).by_user(self._case.users).pooled()

    def curves(self) -> dict[str, dict[str, list[float]]]:
        """`roc` (lists `k`, `fpr`, `tpr`) and `precision_recall` (`k`, `recall`, `precision`).

        Each has at most 101 points, and is absent when no user qualifies or the catalogue is unknown.
        """
        try:
            return curves(self._case)
        except UnavailableError:
            return {}

    def report(self) -> dict[str, Any]:
        """Every metric that fits the task, ready for JSON: `metrics`, `left_out` and `curves`.

        A metric that the data at hand cannot give is None.
        """
        found, left_out = self.measure([ALL])
        values = {name: value if math.isfinite(value) else None for name, value in found.items()}
        return {"metrics": values, "left_out": left_out, "curves": self.curves()}

    def measure(self, names: Iterable[str]) -> tuple[dict[str, float], dict[str, int]]:
        """Each metric's value, and the users that it leaves out.

        `all` stands for every metric that fits, with NaN for one that the data at hand cannot give.
        """
        values, left_out = {}, {}
        for asked in names:
            for name in metric_names(self._case.task) if asked == ALL else [self._metric(asked).name]:
                try:
                    values[name], left_out[name] = self.value(name), self.left_out(name)
                except UnavailableError:
                    if asked != ALL:
                        raise
                    values[name], left_out[name] = math.nan, 0
        return values, left_out

    def lists_only_relevant(self) -> bool:
        """Whether every item that the predictions rank is relevant, so that no order can be wrong."""
        case = self._case
        return bool(np.count_nonzero(case.relevant & case.placing.listed) == case.placing.length.sum() > 0)

    def _metric(self, name: str) -> Metric:
        return fitting_metric(self._case.task, name)

    def _terms(self, metric: Metric) -> Terms:
        # Callers ask several things of one metric in a row; keeping them all would cost a column each.
        if self._latest is None or self._latest[0] != metric.name:
            try:
                self._latest = metric.name, metric.compute(self._case)
            except UnavailableError as error:
                raise UnavailableError(f"{metric.name} {error}") from None
        return self._latest[1]
