"""The list of metrics. A new one is a function, whose docstring is its help text, and a line here."""

import inspect
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial

from scoring.metrics import beyond, correlation, curves, discounted, hits, probabilities, rating_errors
from scoring.metrics.case import Case
from scoring.metrics.terms import Terms

ALL = "all"


@dataclass(frozen=True)
class Metric:
    """A metric, with its cut-off K if it has one. `parse_metric` makes the same one again from its name."""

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
    needs_labels: bool = False  # answers of 0 or 1
    needs_both_labels: bool = False
    needs_free_lists: bool = False
    k: int | None = None
    parts: tuple[str, ...] = ()  # it scores only the answers that are in all of these
    summands: tuple[tuple[float, "Metric"], ...] = ()  # of a weighted sum, each with its weight
    about: str = ""  # the help text, where the function's docstring is not it

    @property
    def family(self) -> str:
        """The name without its cut-off, its parts or its definition."""
        return re.split(r"[@\[{ ]", self.name)[0]

    @property
    def short_name(self) -> str:
        """The name without its definition, to head a score with."""
        return self.family if self.summands else re.sub(r"^(\w+)\{.*?\}", r"\1", self.name)

    @property
    def components(self) -> list["Metric"]:
        """The metrics that it adds up, or else itself."""
        return [metric for _, metric in self.summands] or [self]

    @property
    def help(self) -> str:
        """The formula and the edge cases, as one paragraph of plain text."""
        return " ".join((self.about or inspect.getdoc(self.function) or "").split())

    def name_at(self, k: int | str) -> str:
        """Return the name with this cut-off, if the metric takes one."""
        return self.family if self.cutoff == "none" else f"{self.family}@{k}"

    def compute(self, case: Case) -> Terms:
        return self.function(case) if self.cutoff == "none" else self.function(case, self.k)


_ratings = partial(Metric, judges_rankings=False, uses_threshold=False, cutoff="none")
_error = partial(_ratings, higher_is_better=False, perfect=0.0, sees="values")
_top_set = partial(Metric, sees="set")
_lists = partial(Metric, judges_values=False)
_label_error = partial(_error, needs_labels=True)
_against_chance = partial(_ratings, sees="values", needs_labels=True, needs_both_labels=True)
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
        _label_error("logloss", "Log loss", probabilities.logloss),
        _label_error("nce", "NCE", probabilities.nce, needs_both_labels=True),
        _against_chance("rce", "RCE", probabilities.rce, perfect=100.0),
        _against_chance("global_auc", "Global AUC", probabilities.global_auc, is_mean=False),
        _against_chance(
            "average_precision", "Average precision", probabilities.average_precision, is_mean=False
        ),
        _label_error("error_rate", "Error rate", probabilities.error_rate),
        _ratings("spearman", "Spearman", correlation.spearman),
        _ratings(
            "global_spearman", "Global Spearman", correlation.global_spearman, is_mean=False, sees="values"
        ),
        _ratings("kendall", "Kendall", correlation.kendall),
        _ratings("kendall_b", "Kendall τ-b", correlation.kendall_b),
        Metric("ndcg", "nDCG", discounted.ndcg, uses_threshold=False, cutoff="optional"),
        _lists("uncut_ndcg", "Uncut nDCG", discounted.uncut_ndcg),
        Metric("dcg", "DCG", discounted.dcg, perfect=None, uses_threshold=False),
        Metric("rscore", "R-score", discounted.rscore, perfect=None, uses_threshold=False),
        _top_set("hr", "HR", hits.hit_rate),
        Metric("arhr", "ARHR", discounted.arhr, perfect=None, cutoff="optional"),
        Metric("mrr", "MRR", discounted.mrr, cutoff="optional"),
        _lists("mrr_all", "MRR of all", discounted.mrr_all, cutoff="none"),
        _lists("clicks", "Clicks", discounted.clicks, higher_is_better=False, perfect=0.0),
        Metric("map", "MAP", discounted.average_precision, cutoff="optional"),
        _top_set("precision", "Precision", hits.precision, cutoff="optional"),
        _lists("r_precision", "R-precision", hits.r_precision, cutoff="none"),
        _top_set("recall", "Recall", hits.recall, cutoff="optional"),
        _lists("pooled_recall", "Pooled recall", hits.pooled_recall, sees="set"),
        _top_set("f1", "F1", hits.f1, cutoff="optional"),
        _lists("jaccard", "Jaccard", hits.jaccard, sees="set", cutoff="none", needs_free_lists=True),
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


def spelled(metrics: Iterable[Metric]) -> str:
    """List names as they are typed, for a message."""
    return ", ".join(metric.name_at("K") for metric in metrics)
