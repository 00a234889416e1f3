"""The list of metrics. A new one is a function, whose docstring is its help text, and a line here."""

import difflib
import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import partial

from scoring.data.errors import InputError
from scoring.metrics import beyond, correlation, curves, discounted, hits, rating_errors
from scoring.metrics.case import Case
from scoring.metrics.terms import Terms

ALL = "all"
_LARGEST_K = 1_000_000


@dataclass(frozen=True)
class Metric:
    """A metric, with its cut-off K if it has one."""

    name: str
    label: str
    function: Callable[..., Terms] = field(repr=False)
    higher_is_better: bool = True
    perfect: float | None = 1.0  # a value that nothing can beat, if one is known without the answers
    judges_values: bool = True  # a predicted value for each held-out entry
    judges_rankings: bool = True  # an order of candidates, or a free list
    is_mean: bool = True  # of rows or of users, so that it can use the Ladder
    can_be_headline: bool = True
    # What it looks at: "values", each list's "order", or only which items are in the top K "set".
    sees: str = "order"
    uses_threshold: bool = True  # on predicted values; on rankings every accuracy metric does
    cutoff: str = "required"  # or "optional" or "none"
    k: int | None = None

    @property
    def family(self) -> str:
        """The name without its cut-off."""
        return self.name.partition("@")[0]

    @property
    def help(self) -> str:
        """The formula and the edge cases, as one paragraph of plain text."""
        return " ".join((inspect.getdoc(self.function) or "").split())

    def name_at(self, k: int | str) -> str:
        """Return the name with this cut-off, if the metric takes one."""
        return self.family if self.cutoff == "none" else f"{self.family}@{k}"

    def compute(self, case: Case) -> Terms:
        return self.function(case) if self.cutoff == "none" else self.function(case, self.k)


_ratings = partial(Metric, judges_rankings=False, uses_threshold=False, cutoff="none")
_error = partial(_ratings, higher_is_better=False, perfect=0.0, sees="values")
_top_set = partial(Metric, sees="set")
_extra = partial(Metric, perfect=None, can_be_headline=False, sees="set")

METRICS = {
    metric.name: metric
    for metric in (
        _error("rmse", "RMSE", rating_errors.rmse),
        _error("mse", "MSE", rating_errors.mse),
        _error("mae", "MAE", rating_errors.mae),
        _error("nrmse", "NRMSE", rating_errors.nrmse),
        _error("nmae", "NMAE", rating_errors.nmae),
        _error("item_rmse", "Item RMSE", rating_errors.item_rmse, is_mean=False),
        _error("item_mae", "Item MAE", rating_errors.item_mae, is_mean=False),
        _error("user_rmse", "User RMSE", rating_errors.user_rmse, is_mean=False),
        _error("user_mae", "User MAE", rating_errors.user_mae, is_mean=False),
        _error("head_rmse", "Head RMSE", rating_errors.head_rmse),
        _error("tail_rmse", "Tail RMSE", rating_errors.tail_rmse),
        _error("head_mae", "Head MAE", rating_errors.head_mae),
        _error("tail_mae", "Tail MAE", rating_errors.tail_mae),
        _error("ips_rmse", "IPS RMSE", rating_errors.ips_rmse),
        _error("ips_mae", "IPS MAE", rating_errors.ips_mae),
        _ratings("spearman", "Spearman", correlation.spearman),
        _ratings(
            "global_spearman", "Global Spearman", correlation.global_spearman, is_mean=False, sees="values"
        ),
        _ratings("kendall", "Kendall", correlation.kendall),
        _ratings("kendall_b", "Kendall τ-b", correlation.kendall_b),
        Metric("ndcg", "nDCG", discounted.ndcg, uses_threshold=False),
        Metric("dcg", "DCG", discounted.dcg, perfect=None, uses_threshold=False),
        Metric("rscore", "R-score", discounted.rscore, perfect=None, uses_threshold=False),
        _top_set("hr", "HR", hits.hit_rate),
        Metric("arhr", "ARHR", discounted.arhr, perfect=None, cutoff="optional"),
        Metric("mrr", "MRR", discounted.mrr),
        Metric("map", "MAP", discounted.average_precision),
        _top_set("precision", "Precision", hits.precision),
        _top_set("recall", "Recall", hits.recall),
        _top_set("f1", "F1", hits.f1),
        _top_set("ips_recall", "IPS recall", hits.ips_recall),
        _top_set("head_recall", "Head recall", hits.head_recall, judges_values=False),
        _top_set("tail_recall", "Tail recall", hits.tail_recall, judges_values=False),
        Metric("auc", "AUC", curves.auc, cutoff="none"),
        _extra("fpr", "FPR", hits.false_positive_rate, higher_is_better=False, perfect=0.0),
        _extra("coverage", "Coverage", beyond.coverage, is_mean=False),
        _extra("gini", "Gini", beyond.gini, higher_is_better=False, is_mean=False),
        _extra("novelty", "Novelty", beyond.novelty),
        _extra("diversity", "Diversity", beyond.diversity),
        _extra("serendipity", "Serendipity", beyond.serendipity),
    )
}


def parse_metric(name: str) -> Metric:
    """Return the metric that a name such as "RMSE" or "ndcg@10" stands for."""
    family, at, cutoff = (part.strip() for part in name.lower().partition("@"))
    metric = METRICS.get(family)
    if metric is None:
        close = difflib.get_close_matches(family, METRICS, n=1)
        hint = f"Did you mean {spelled([METRICS[close[0]]])}? " if close else ""
        raise InputError(f"unknown metric {name!r}. {hint}Choose from: {spelled(METRICS.values())}")
    if not at and metric.cutoff != "required":
        return metric
    if metric.cutoff == "none":
        raise InputError(f"metric {name!r} takes no cut-off. Write {family}")
    if not (cutoff.isascii() and cutoff.isdigit() and len(cutoff) < 10 and 1 <= int(cutoff) <= _LARGEST_K):
        raise InputError(f"metric {name!r} needs a cut-off from 1 to {_LARGEST_K:,}, as in {family}@10")
    k = int(cutoff)
    return replace(metric, name=f"{family}@{k}", label=f"{metric.label}@{k}", k=k)


def asked_names(names: Iterable[str]) -> list[str]:
    """Return the canonical names of some metrics, among which `all` may be."""
    return [ALL if name.strip().lower() == ALL else parse_metric(name).name for name in names]


def spelled(metrics: Iterable[Metric]) -> str:
    """List names as they are typed, for a message."""
    return ", ".join(metric.name_at("K") for metric in metrics)
