"""Refusals that are made before any score: each says what would work instead."""

import math
from collections.abc import Iterable

from scoring.data.errors import InputError, require_choice
from scoring.data.settings import MetricSettings
from scoring.metrics.context import UnavailableError
from scoring.metrics.discounted import require_small_exponent
from scoring.metrics.registry import ALL, Metric, families, parse_metric, spelled

_DEFAULTS = MetricSettings()


def check_metric_settings(settings: MetricSettings) -> None:
    """Refuse settings that no metric could use."""
    require_choice("gain", settings.gain, ("exponential", "linear"))
    require_choice("diversity", settings.diversity, ("users", "genres"))
    if not 0 < settings.half_life < math.inf:
        raise InputError(f"--half-life must be a number above 0, such as 5, not {settings.half_life:g}")
    for flag, rating in (("--relevant", settings.relevant), ("--neutral", settings.neutral)):
        if rating is not None and not math.isfinite(rating):
            raise InputError(f"{flag} must be a rating, such as 4, not {rating}")


def fitting_metric(task: str, name: str) -> Metric:
    """The named metric, if the task has what it measures."""
    metric = parse_metric(name)
    if task not in metric.tasks:
        raise InputError(
            f"{metric.name} does not fit the {task} task. Choose from: {spelled(families(task))}"
        )
    return metric


def held_out_ranking_notes(names: Iterable[str]) -> list[str]:
    """Say what a ranking metric means in the rating task, to someone who did not choose that task."""
    ranking = [name for name in names if name != ALL and "topn" in parse_metric(name).tasks]
    if not ranking:
        return []
    return [
        f"{ranking[0]} ranked only each user's held-out items, as the rating task does, so even random "
        "predictions score high. --task topn ranks the whole catalogue, and --task rating drops this note"
    ]


def check_metrics(
    task: str,
    headline: str,
    extras: Iterable[str] = (),
    *,
    list_length: int | None = None,
    ladder: bool = False,
    settings: MetricSettings = _DEFAULTS,
    scale: tuple[float, float] | None = None,
) -> None:
    """Refuse metrics that a competition could not be judged by.

    `list_length` is the longest list that a user can have. Like `scale`, it is None until the split is made.
    """
    check_metric_settings(settings)
    metric = fitting_metric(task, headline)
    others = [fitting_metric(task, name) for name in extras]
    headlines = [other for other in families(task) if other.can_be_headline]
    if not metric.can_be_headline:
        raise InputError(
            f"{metric.name} can only be an extra column, since useless lists can do well on it. "
            f"Choose the headline from: {spelled(headlines)}"
        )
    if ladder and not metric.is_mean:
        raise InputError(
            f"{metric.name} is not a mean of rows, so it cannot use the Ladder. Use a plain leaderboard, "
            f"or choose from: {spelled(other for other in headlines if other.is_mean)}"
        )
    if list_length is not None:
        _check_length(metric, list_length, headlines)
    if scale is not None:
        _check_threshold(task, metric, settings.relevant, scale)
        if task == "rating":
            for each in (metric, *others):
                _check_scale(each, settings, scale)


def _check_length(metric: Metric, length: int, headlines: list[Metric]) -> None:
    unchanging = f"no prediction could change {metric.name}"
    if length <= 1 and metric.sees != "values":
        fitting = spelled(other for other in headlines if other.sees == "values")
        advice = f", or choose from: {fitting}" if fitting else ""
        raise InputError(f"{unchanging}: no user has two items to put in order. Hold out more{advice}")
    if metric.sees == "set" and metric.k is not None and metric.k >= length:
        raise InputError(
            f"{unchanging}: no user's list has more than {length} items, so the top {metric.k} is all of it. "
            f"Use a K below {length}, or choose from: "
            f"{spelled(other for other in headlines if other.sees != 'set')}"
        )


def _check_threshold(task: str, metric: Metric, relevant: float | None, scale: tuple[float, float]) -> None:
    if relevant is None or (task == "rating" and not metric.uses_threshold):
        return
    low, high = scale
    # In ranking tasks the candidates that were never held out are irrelevant, whatever the threshold.
    if relevant > high or (task == "rating" and relevant <= low):
        raise InputError(
            f"no prediction could change {metric.name}: with ratings from {low:g} to {high:g}, "
            f"--relevant {relevant:g} makes {'no' if relevant > high else 'every'} item relevant. "
            "Give a rating inside the scale, or leave --relevant out"
        )


def _check_scale(metric: Metric, settings: MetricSettings, scale: tuple[float, float]) -> None:
    if metric.family == "dcg" and settings.gain == "exponential":
        try:
            require_small_exponent(scale)
        except UnavailableError as error:
            raise InputError(f"{metric.name} {error}") from None
