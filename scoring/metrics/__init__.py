"""Every metric, on arrays. `Evaluation` computes them; `parse_metric` and `metric_names` describe them."""

from scoring.metrics.checks import check_metric_settings, check_metrics
from scoring.metrics.context import Context, UnavailableError
from scoring.metrics.evaluation import Evaluation
from scoring.metrics.inputs import Scores, Truth
from scoring.metrics.registry import Metric, metric_names, parse_metric
from scoring.metrics.terms import UserTotals

__all__ = [
    "Context",
    "Evaluation",
    "Metric",
    "Scores",
    "Truth",
    "UnavailableError",
    "UserTotals",
    "check_metric_settings",
    "check_metrics",
    "metric_names",
    "parse_metric",
]
