"""The one way into the metrics."""

import math
from collections.abc import Callable, Iterable
from dataclasses import replace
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
# Gives the same predictions against only those answers that are in all of some parts.
Within = Callable[[tuple[str, ...]], Case]


class Evaluation:
    """Predictions set against held-out entries, as `Task.evaluation` gives them.

    Nothing is computed or loaded until a metric is asked for.
    """

    def __init__(self, metrics: TaskMetrics, case: Case, within: Within | None = None) -> None:
        check_metric_settings(case.settings)
        self._metrics, self._case, self._within = metrics, case, within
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
        return self.unpooled(name).pooled()

    def unpooled(self, name: str) -> UserTotals:
        """Return `by_user` with every user apart."""
        metric = self._metrics.find(name)
        if not metric.can_be_headline:
            raise InputError(f"{metric.name} is only an extra column, and has no interval or paired test")
        return self._terms(metric).by_user(self._groups)

    def user_values(self, name: str) -> Floats:
        """Return each user's own value, or NaN for one who is left out."""
        metric = self._metrics.find(name)
        if not metric.is_mean:
            raise InputError(
                f"{metric.name} is not a mean over users or rows, so no user has a value of their own"
            )
        totals = self._terms(metric).by_user(self._groups)
        means = totals.total / np.where(totals.weight > 0, totals.weight, np.nan)
        return np.sqrt(means) if totals.root else means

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
        found, left_out = self.measure([*self._metrics.own, ALL])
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

    def require_answers_for(self, name: str, set_name: str) -> None:
        """Refuse a metric that these answers could give no value to, whatever is predicted. It computes no score."""
        for metric in self._metrics.find(name).components:
            try:
                case = self._case_of(metric)
            except UnavailableError as error:
                raise InputError(
                    f"{metric.short_name} cannot be scored on {set_name}: it ", error.message
                ) from None
            values = case.truth.values
            if not case.graded and not case.relevant.any():
                raise InputError(
                    f"{metric.short_name} cannot be scored: the {set_name} set has no right item for it"
                )
            if metric.needs_both_labels and values.min() == values.max():
                lack = f"has only the label {values.min():g} for it"
                raise InputError(f"{metric.short_name} cannot be scored: the {set_name} set {lack}")

    def lists_only_relevant(self) -> bool:
        """Say whether every item that the predictions rank is relevant, so that no order can be wrong."""
        case = self._case
        return bool(np.count_nonzero(case.relevant & case.placing.listed) == case.placing.length.sum() > 0)

    def _terms(self, metric: Metric) -> Terms:
        # Callers ask several things of one metric in a row; keeping them all would cost a column each.
        if self._latest is None or self._latest[0] != metric.name:
            try:
                self._latest = metric.name, self._sum(metric) if metric.summands else self._compute(metric)
            except UnavailableError as error:
                remedy = _CHOOSE_ANOTHER if error.settings and self._case.context.is_fixed else error.remedy
                raise UnavailableError(Message(metric.short_name, " ", error.cause), remedy) from error
        return self._latest[1]

    @property
    def _groups(self) -> int:
        groups = self._case.truth.groups
        return groups.total if groups else self._case.users

    def _case_of(self, metric: Metric) -> Case:
        return self._within(metric.parts) if metric.parts and self._within else self._case

    def _compute(self, metric: Metric) -> Terms:
        """Return a metric's terms, each owned by the group that it is resampled with."""
        case = self._case_of(metric)
        terms, truth = metric.compute(case), case.truth
        if truth.empty_counts and metric.can_be_headline:
            terms = terms.with_zeros(case.relevant_count == 0)
        return replace(terms, owner=truth.groups.of_user[truth.users[terms.owner]]) if truth.groups else terms

    def _sum(self, metric: Metric) -> Terms:
        """Return a term for each group. Each summand has a divisor of its own, so their influences are added."""
        value, influence, left_out = 0.0, np.zeros(self._groups), {}
        for weight, summand in metric.summands:
            terms = self._compute(summand)
            if math.isnan(own_value := terms.value()):
                return Terms.undefined()
            value += weight * own_value
            influence += weight * terms.by_user(self._groups).influence()
            left_out[summand.parts] = terms.left_out
        terms = Terms.of_influence(value, influence, np.arange(self._groups))
        return replace(terms, left_out=sum(left_out.values()))
