"""Ratings that only say yes or no."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def negative_label(ratings: NDArray[Any]) -> float | None:
    """0 or -1, if the ratings are that and 1, and nothing else."""
    low = float(ratings.min())
    if low in (0, -1) and ratings.max() == 1 and np.isin(ratings, (low, 1)).all():
        return low
    return None


def zero_notes(ratings: NDArray[Any]) -> list[str]:
    """Warn that a count or grade of 0 in a truth counts as relevant, where there is no threshold."""
    if ratings.min() != 0:
        return []
    above = ratings[ratings > 0]
    return [
        "every row of the truth counts as relevant, even those with the value 0. "
        f"If they are negatives, give --relevant {above.min() if len(above) else 1:g}"
    ]


def label_notes(ratings: NDArray[Any], rows: str) -> list[str]:
    """Warn that negatives count as relevant, as they do in a ranking task that has no threshold."""
    label = negative_label(ratings)
    if label is None:
        return []
    return [
        f"every {rows} counts as relevant, even those labelled {label:g}. "
        "If they are negatives, give --relevant 1"
    ]
