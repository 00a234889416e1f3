"""Which metrics fit a task. Each refusal comes before any score, and says what would work instead."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from scoring.data.errors import InputError, require_choice
from scoring.data.messages import Setting
from scoring.data.settings import MetricSettings
from scoring.metrics.case import Case
from scoring.metrics.discounted import require_small_exponent
from scoring.metrics.registry import ALL, METRICS, Metric, spelled
from scoring.metrics.spelling import parse_metric
from scoring.metrics.unavailable import UnavailableError


def check_metric_settings(settings: MetricSettings) -> None:
    """Refuse settings that no metric could use."""
    require_choice("gain", settings.gain, ("exponential", "linear"))
    require_choice("diversity", settings.diversity, ("users", "genres"))
    if not 0 < settings.half_life < math.inf:
        raise InputError(
            Setting("half_life"), f" must be a number above 0, such as 5, not {settings.half_life:g}"
        )
    for name, rating in (("relevant", settings.relevant), ("neutral", settings.neutral)):
        if rating is not None and not math.isfinite(rating):
            raise InputError(Setting(name), f" must be a rating, such as 4, not {rating}")


@dataclass(frozen=True)
class TaskMetrics:
    """The metrics that can judge one task's predictions, which they are given as a `case`."""

    task: str
    case: type[Case]
    default: str
    only: tuple[str, ...] = ()  # the families to keep, if not all that could be computed
    without: tuple[str, ...] = ()  # the families that need what this task lacks
    own: tuple[
        str, ...
    ] = ()  # those that the split was imported with, which may be asked for by their short names
    has_parts: bool = False

    @property
    def families(self) -> list[Metric]:
        """The metrics that fit, without cut-offs."""
        return [metric for metric in METRICS.values() if self.fits(metric)]

    @property
    def usual_cutoff(self) -> int | None:
        """One K to offer for all metrics, if any takes one."""
        return min(
            (self._usual_k(metric) for metric in self.families if metric.cutoff != "none"), default=None
        )

    def fits(self, metric: Metric) -> bool:
        if metric.summands:
            return all(map(self.fits, metric.components))
        if metric.family in self.without or (self.only and metric.family in METRICS.keys() - self.only):
            return False
        if (metric.needs_labels and not self.case.labels) or (
            metric.needs_free_lists and not self.case.free_lists
        ):
            return False
        return metric.judges_values if self.case.graded else metric.judges_rankings

    def find(self, name: str) -> Metric:
        """Return the named metric, or refuse one that does not fit."""
        own = (each for each in map(parse_metric, self.own) if each.short_name == name.strip())
        metric = next(own, None) or parse_metric(name)
        for each in metric.components:
            if not self.fits(each):
                raise InputError(
                    f"{each.name} does not fit the {self.task} task. Choose from: {spelled(self.families)}"
                )
            if each.parts and not self.has_parts:
                raise InputError(f"{each.short_name} names a part, and only an imported split has parts")
        return metric

    def chosen(self, names: Iterable[str]) -> list[str]:
        """Return the canonical names of metrics that fit, among which `all` may be, or else the default."""
        return [ALL if name.strip().lower() == ALL else self.find(name).name for name in names] or [
            self.default
        ]

    def names(self, *, headline_only: bool = False) -> list[str]:
        """List every metric that fits, with a usual K."""
        return [
            metric.name_at(self._usual_k(metric))
            for metric in self.families
            if metric.can_be_headline or not headline_only
        ]

    def _usual_k(self, metric: Metric) -> int:
        if k := parse_metric(self.default).k:
            return k
        # A user has only a few held-out ratings, so their top 10 would be all of them.
        return 3 if self.case.graded and metric.sees == "set" else 10

    def check(
        self,
        headline: str,
        extras: Iterable[str] = (),
        *,
        list_length: int | None = None,
        ladder: bool = False,
        settings: MetricSettings = MetricSettings(),
        scale: tuple[float, float] | None = None,
    ) -> None:
        """Refuse metrics that a competition could not be judged by.

        `list_length` is the longest list that a user can have. Like `scale`, it is None until the split is made.
        """
        check_metric_settings(settings)
        metric, *others = map(self.find, (headline, *extras))
        headlines = [other for other in self.families if other.can_be_headline]
        if not metric.can_be_headline:
            raise InputError(
                f"{metric.name} can only be an extra column, since useless lists can do well on it. "
                f"Choose the headline from: {spelled(headlines)}"
            )
        if ladder and not metric.is_mean:
            raise InputError(
                f"{metric.short_name} is not a mean of rows, so it cannot use the Ladder. Use a plain leaderboard, "
                f"or choose from: {spelled(other for other in headlines if other.is_mean)}"
            )
        for each in metric.components:
            if list_length is not None:
                _check_length(each, list_length, headlines, free_lists=self.case.free_lists)
            if scale is not None and settings.relevant is not None:
                _check_threshold(each, settings.relevant, scale, graded=self.case.graded)
        dcg = next((each for each in (metric, *others) if each.family == "dcg"), None)
        if dcg and scale is not None and self.case.graded and settings.gain == "exponential":
            try:
                require_small_exponent(scale)
            except UnavailableError as error:
                raise InputError(f"{dcg.name} ", error.message) from None


def _check_length(metric: Metric, length: int, headlines: list[Metric], *, free_lists: bool) -> None:
    unchanging = f"no prediction could change {metric.name}"
    if length <= 1 and metric.sees != "values":
        fitting = spelled(other for other in headlines if other.sees == "values")
        advice = f", or choose from: {fitting}" if fitting else ""
        raise InputError(f"{unchanging}: no user has two items to put in order. Hold out more{advice}")
    if metric.sees == "set" and metric.k is None and not free_lists:
        raise InputError(
            f"{unchanging}: every list holds all of its candidates. Give a K, as in {metric.name_at(5)}"
        )
    if metric.sees == "set" and metric.k is not None and metric.k >= length:
        raise InputError(
            f"{unchanging}: no user's list has more than {length} items, so the top {metric.k} is all of it. "
            f"Use a K below {length}, or choose from: "
            f"{spelled(other for other in headlines if other.sees != 'set')}"
        )


def _check_threshold(metric: Metric, relevant: float, scale: tuple[float, float], *, graded: bool) -> None:
    if graded and not metric.uses_threshold:
        return
    low, high = scale
    # In a ranking the candidates that were never held out are irrelevant, whatever the threshold.
    if relevant > high or (graded and relevant <= low):
        how_many = "no" if relevant > high else "every"
        raise InputError(
            f"no prediction could change {metric.name}: with ratings from {low:g} to {high:g}, ",
            Setting("relevant", relevant),
            f" makes {how_many} item relevant. Give a rating inside the scale, or leave it out",
        )
