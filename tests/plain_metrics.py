"""Each metric of one query's list, by its definition and in plain Python. `right` is a set, or grades by item."""

import math
from statistics import fmean


def hit_ranks(listed, right, k=None):
    """Return the rank of each right item's first place among the first k."""
    return [
        rank for rank, item in enumerate(listed[:k], 1) if item in right and item not in listed[: rank - 1]
    ]


def average_precision(listed, right, k=None):
    ranks = hit_ranks(listed, right, k)
    return sum(hits / rank for hits, rank in enumerate(ranks, 1)) / min(len(right), k or len(right))


def reciprocal_rank(listed, right, k=None):
    return 1 / min(hit_ranks(listed, right, k), default=math.inf)


def ndcg(listed, right, k=None, *, cut_ideal=True):
    gains = {item: 2 ** (right[item] if isinstance(right, dict) else 1) - 1 for item in right}
    best = sorted(gains.values(), reverse=True)[: k if cut_ideal else None]
    dcg = sum(gains[listed[rank - 1]] / math.log2(rank + 1) for rank in hit_ranks(listed, right, k))
    return dcg / sum(gain / math.log2(rank + 1) for rank, gain in enumerate(best, 1))


def f1(listed, right):
    return 2 * len(hit_ranks(listed, right)) / (len(listed) + len(right))


def mean_of(metric, lists, answers, *arguments, zero=False, **keywords):
    """Average a metric over the queries. One with no right item is left out, or counts `zero`."""
    values = [
        metric(lists[query], right, *arguments, **keywords) for query, right in answers.items() if right
    ]
    return sum(values) / len(answers) if zero else fmean(values)
