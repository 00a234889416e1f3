"""The split report. It is published, so it holds nothing that the public files and a few counts do not."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from scoring.splits.division import Division
from scoring.splits.labels import PROBE, QUALIFYING, TRAINING
from scoring.splits.public_rows import PublicRatings, public_ratings, time_histogram
from scoring.splits.report_words import report_warnings

Report = dict[str, Any]

_CURVE_POINTS = 100


def split_report(division: Division, ratings: PublicRatings | None = None) -> Report:
    """Return the contents of report.json: figures that describe the split, warnings and points for plots."""
    ratings = ratings or public_ratings(division)
    report = {
        "task": division.settings.task,
        "protocol": division.settings.protocol,
        "sizes": _sizes(division),
        "cold": {"probe": _cold(division, PROBE), "qualifying": _cold(division, QUALIFYING)},
        "long_tail": _long_tail(division),
        "drift": _drift(division, ratings),
        "rating_histogram": [{"rating": _short(value), "count": count} for value, count in ratings.histogram],
        "popularity_curve": list(_popularity_curve(division)),
        "time_histogram": time_histogram(division),
    }
    return report | {"warnings": list(report_warnings(report))}


def _short(value: float) -> float | None:
    """Keep eight digits: the last ones of a long sum depend on the order of its terms."""
    return float(f"{value:.8g}") if math.isfinite(value) else None


def _sizes(division: Division) -> dict[str, Any]:
    sizes = division.sizes | {
        "unit": "users" if division.by_user else "ratings",
        "users": int(np.count_nonzero(sum(division.user_counts.values()))),
        "items": int(np.count_nonzero(division.published_items)),
        "probe_users": len(division.users_in(PROBE)),
        "qualifying_users": len(division.users_in(QUALIFYING)),
        "repeats": division.repeats,
        "set_aside": division.cold_set_aside,
        "returned_to_training": division.returned_rows,
        "users_without_negatives": division.saturated_users,
    }
    if division.later_repeats:
        sizes["later_repeats"] = division.later_repeats
    return sizes


def _cold(division: Division, label: int) -> dict[str, Any]:
    """Count the users and items of a set that training lacks, and the share of the set that they touch."""
    new_user, new_item = division.user_counts[TRAINING] == 0, division.item_counts[TRAINING] == 0
    users = int(np.count_nonzero(division.user_counts[label][new_user]))
    items = int(np.count_nonzero(division.item_counts[label][new_item]))
    if division.by_user and label == QUALIFYING:
        # How many hidden rows a user has is not public in ranking tasks.
        return {"users": users, "items": items, "rows": None, "share": users / len(division.users_in(label))}
    marked = division.labels == label
    cold = new_user[division.entries.user[marked]] | new_item[division.entries.item[marked]]
    return {"users": users, "items": items, "rows": int(cold.sum()), "share": float(cold.mean())}


def _long_tail(division: Division) -> dict[str, Any]:
    counts = division.item_counts[TRAINING]
    ranked = np.sort(counts[counts > 0])[::-1]
    head = -(-len(ranked) // 5)
    return {
        "items": len(ranked),
        "head_items": head,
        "head_share": float(ranked[:head].sum() / ranked.sum()),
        "median_count": float(np.median(ranked)),
        "items_rated_once": int(np.count_nonzero(ranked == 1)),
    }


def _drift(division: Division, ratings: PublicRatings) -> dict[str, Any]:
    """Compare training with probe. A row's popularity is its item's number of other training rows."""
    training, probe = division.item_counts[TRAINING], division.item_counts[PROBE]
    return {
        "training_mean_rating": _short(ratings.training_mean),
        "probe_mean_rating": _short(ratings.probe_mean),
        "rating_deviation": _short(ratings.deviation),
        "training_mean_popularity": _short(float(training @ (training - 1) / training.sum())),
        "probe_mean_popularity": _short(float(probe @ training / probe.sum())),
    }


def _popularity_curve(division: Division) -> Iterator[dict[str, int]]:
    """Yield training counts by rank, with enough points at the steep end for a linear or a logarithmic axis."""
    counts = division.item_counts[TRAINING]
    ranked = np.sort(counts[counts > 0])[::-1]
    spread = [space(1, len(ranked), _CURVE_POINTS // 2) for space in (np.geomspace, np.linspace)]
    for rank in np.unique(np.rint(spread).astype(np.int64)).tolist():
        yield {"rank": rank, "count": int(ranked[rank - 1])}
