"""The note for lists that are shorter than a metric's cut-off."""

from collections.abc import Iterable

import numpy as np

from scoring.metrics import Scores, parse_metric
from scoring.metrics.arrays import Integers
from scoring.metrics.registry import ALL, metric_names


def short_list_notes(lists: Scores, users: Integers, metrics: Iterable[str]) -> list[str]:
    """Say how many of the users list fewer items than the largest K. It looks at no answer."""
    names = [name for asked in metrics for name in (metric_names("topn") if asked == ALL else [asked])]
    deepest = max(map(parse_metric, names), key=lambda metric: metric.k or 0, default=None)
    if deepest is None or deepest.k is None:
        return []
    lengths = np.bincount(lists.user, minlength=users.max() + 1)[users]
    short = lengths[lengths < deepest.k]
    if not len(short):
        return []
    return [
        f"{len(short):,} of {len(users):,} lists have fewer than the {deepest.k:,} items that {deepest.name} looks "
        f"at (the shortest has {short.min():,}); the empty places count as wrong"
    ]
