"""Every metric, on arrays. `Evaluation` computes them and `parse_metric` describes them. This loads no Polars."""

from scoring.metrics.evaluation import Evaluation
from scoring.metrics.inputs import Scores, Truth
from scoring.metrics.registry import Metric
from scoring.metrics.spelling import parse_metric
from scoring.metrics.terms import UserTotals
from scoring.metrics.unavailable import UnavailableError

__all__ = ["Evaluation", "Metric", "Scores", "Truth", "UnavailableError", "UserTotals", "parse_metric"]
