"""The one way into the metrics."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from scoring.data.arrays import Floats
from scoring.data.errors import InputError
from scoring.data.messages import Message, Setting
from scoring.metrics.case import Case
from scoring.metrics.curves import curves
from scoring.metrics.fitting import TaskMetrics, check_metric_settings
from scoring.metrics.registry import ALL, Metric
from scoring.metrics.terms import Terms, UserTotals
from scoring.metrics.unavailable import UnavailableError

_CHOOSE_ANOTHER = Message("The split's settings are fixed: choose another ", Setting("metric"))


class Evaluation:
    """Predictions set against held-out entries, as `Task.evaluation` gives them.

    Nothing is computed or loaded until a metric is asked for.
    """

    def __init__(self, metrics: TaskMetrics, case: Case) -> None:
        check_metric_settings(case.settings)
        self._metrics, self._case = metrics, case
        self._latest: tuple[str, Terms] | None = None

    def value(self, name: str) -> float:
        """Return the metric's value, or NaN when no user or row qualifies."""
        return self._terms(self._metrics.find(name)).value()

    def left_out(self, name: str) -> int:
        """Count the users that the metric is not defined for, such as those with no relevant item."""
        return self._terms(self._metrics.find(name)).left_out

    def losses(self, name: str) -> Floats:
        """Return the rows that the Ladder compares. Less is better, and their mean rises with the loss."""
        metric = self._metrics.find(name)
        if not metric.is_mean:
            raise InputError(f"{metric.name} is not a mean of rows, so it cannot use the Ladder")
        values = self._terms(metric).evenly_weighted()
        return -values if metric.higher_is_better else values.copy()

    def by_user(self, name: str) -> UserTotals:
        """Return the metric in the form that the bootstrap resamples, which is small for any number of users."""
        metric = self._metrics.find(name)
        if not metric.can_be_headline:
            raise InputError(f"{metric.name} is only an extra column, and has no interval or paired test")
        return self._terms(metric).by_user(self._case.users).pooled()

    def curves(self) -> dict[str, dict[str, list[float]]]:
        """Return `roc` (lists `k`, `fpr`, `tpr`) and `precision_recall` (`k`, `recall`, `precision`).

        Each has at most 101 points, and is absent when no user qualifies or the catalogue is unknown.
        """
        try:
            return curves(self._case)
        except UnavailableError:
            return {}

    def report(self) -> dict[str, Any]:
        """Return every metric that fits the task, ready for JSON: `metrics`, `left_out` and `curves`.

        A metric that the data at hand cannot give is None.
        """
        found, left_out = self.measure([ALL])
        values = {name: value if math.isfinite(value) else None for name, value in found.items()}
        return {"metrics": values, "left_out": left_out, "curves": self.curves()}

    def measure(self, names: Iterable[str]) -> tuple[dict[str, float], dict[str, int]]:
        """Return each metric's value, and the users that it leaves out.

        `all` stands for every metric that fits, with NaN for one that the data at hand cannot give.
        """
        values, left_out = {}, {}
        for asked in names:
            meant = self._metrics.names() if asked == ALL else [self._metrics.find(asked).name]
            for name in meant:
                try:
                    values[name], left_out[name] = self.value(name), self.left_out(name)
                except UnavailableError:
                    if asked != ALL:
                        raise
                    values[name], left_out[name] = math.nan, 0
        return values, left_out

    def lists_only_relevant(self) -> bool:
        """Say whether every item that the predictions rank is relevant, so that no order can be wrong."""
        case = self._case
        return bool(np.count_nonzero(case.relevant & case.placing.listed) == case.placing.length.sum() > 0)

    def _terms(self, metric: Metric) -> Terms:
        # Callers ask several things of one metric in a row; keeping them all would cost a column each.
        if self._latest is None or self._latest[0] != metric.name:
            try:
                self._latest = metric.name, metric.compute(self._case)
            except UnavailableError as error:
                remedy = _CHOOSE_ANOTHER if error.settings and self._case.context.is_fixed else error.remedy
                raise UnavailableError(Message(metric.name, " ", error.cause), remedy) from None
        return self._latest[1]
