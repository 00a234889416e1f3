"""The list of metrics. A new one is a function, whose docstring is its help text, and a line here."""

import difflib
import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import partial

from scoring.data.errors import InputError, require_choice
from scoring.metrics import beyond, correlation, curves, discounted, errors, hits
from scoring.metrics.case import Case
from scoring.metrics.terms import Terms

ALL = "all"
_TASKS = ("rating", "sampled", "topn")
_LARGEST_K = 1_000_000


@dataclass(frozen=True)
class Metric:
    """A metric, with its cut-off K if it has one."""

    name: str
    label: str
    function: Callable[..., Terms] = field(repr=False)
    higher_is_better: bool = True
    perfect: float | None = 1.0  # a value that nothing can beat, if one is known without the answers
    tasks: tuple[str, ...] = _TASKS
    is_mean: bool = True  # of rows or of users, so that it can use the Ladder
    can_be_headline: bool = True
    # What it looks at: "values", each list's "order", or only which items are in the top K "set".
    sees: str = "order"
    uses_threshold: bool = True  # in the rating task; in ranking tasks every accuracy metric does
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

    def compute(self, case: Case) -> Terms:
        return self.function(case) if self.cutoff == "none" else self.function(case, self.k)


_ratings = partial(Metric, tasks=("rating",), uses_threshold=False, cutoff="none")
_error = partial(_ratings, higher_is_better=False, perfect=0.0, sees="values")
_top_set = partial(Metric, sees="set")
_extra = partial(Metric, perfect=None, can_be_headline=False, sees="set")

_METRICS = {
    metric.name: metric
    for metric in (
        _error("rmse", "RMSE", errors.rmse),
        _error("mse", "MSE", errors.mse),
        _error("mae", "MAE", errors.mae),
        _error("nrmse", "NRMSE", errors.nrmse),
        _error("nmae", "NMAE", errors.nmae),
        _error("item_rmse", "Item RMSE", errors.item_rmse, is_mean=False),
        _error("item_mae", "Item MAE", errors.item_mae, is_mean=False),
        _error("user_rmse", "User RMSE", errors.user_rmse, is_mean=False),
        _error("user_mae", "User MAE", errors.user_mae, is_mean=False),
        _error("head_rmse", "Head RMSE", errors.head_rmse),
        _error("tail_rmse", "Tail RMSE", errors.tail_rmse),
        _error("head_mae", "Head MAE", errors.head_mae),
        _error("tail_mae", "Tail MAE", errors.tail_mae),
        _error("ips_rmse", "IPS RMSE", errors.ips_rmse),
        _error("ips_mae", "IPS MAE", errors.ips_mae),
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
        _top_set("head_recall", "Head recall", hits.head_recall, tasks=("sampled", "topn")),
        _top_set("tail_recall", "Tail recall", hits.tail_recall, tasks=("sampled", "topn")),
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
    """The metric that a name such as "RMSE" or "ndcg@10" stands for."""
    family, at, cutoff = (part.strip() for part in name.lower().partition("@"))
    metric = _METRICS.get(family)
    if metric is None:
        close = difflib.get_close_matches(family, _METRICS, n=1)
        hint = f"Did you mean {spelled([_METRICS[close[0]]])}? " if close else ""
        raise InputError(f"unknown metric {name!r}. {hint}Choose from: {spelled(_METRICS.values())}")
    if not at and metric.cutoff != "required":
        return metric
    if metric.cutoff == "none":
        raise InputError(f"metric {name!r} takes no cut-off. Write {family}")
    if not (cutoff.isascii() and cutoff.isdigit() and len(cutoff) < 10 and 1 <= int(cutoff) <= _LARGEST_K):
        raise InputError(f"metric {name!r} needs a cut-off from 1 to {_LARGEST_K:,}, as in {family}@10")
    k = int(cutoff)
    return replace(metric, name=f"{family}@{k}", label=f"{metric.label}@{k}", k=k)


def asked_names(names: Iterable[str]) -> list[str]:
    """The canonical names of some metrics, among which `all` may be."""
    return [ALL if name.strip().lower() == ALL else parse_metric(name).name for name in names]


def families(task: str) -> list[Metric]:
    """The metrics that fit a task, without cut-offs."""
    require_choice("task", task, _TASKS)
    return [metric for metric in _METRICS.values() if task in metric.tasks]


def metric_names(task: str, *, headline_only: bool = False) -> list[str]:
    """Every metric that fits a task, with a usual K."""
    names = []
    for metric in families(task):
        # A user has only a few held-out ratings, so their top 10 would be all of them.
        k = 3 if task == "rating" and metric.sees == "set" else 10
        if metric.can_be_headline or not headline_only:
            names.append(metric.name if metric.cutoff == "none" else f"{metric.name}@{k}")
    return names


def spelled(metrics: Iterable[Metric]) -> str:
    """Names as they are typed, for a message."""
    return ", ".join(metric.family + ("" if metric.cutoff == "none" else "@K") for metric in metrics)
