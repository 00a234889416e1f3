"""Notes on ratings that say yes or no, in a ranking that counts every held-out row as relevant."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from scoring.data.messages import Message, Setting


def label_notes(ratings: NDArray[Any], rows: str) -> list[str]:
    """Warn that negatives count as relevant, if the ratings are 1 and either 0 or -1. `rows` names them."""
    low = float(ratings.min())
    if low not in (0, -1) or ratings.max() != 1 or not np.isin(ratings, (low, 1)).all():
        return []
    return [_counted_as_relevant(f"{rows} counts as relevant, even those labelled {low:g}", 1)]


def zero_notes(ratings: NDArray[Any]) -> list[str]:
    """Warn that a count or a grade of 0 in a truth counts as relevant."""
    if ratings.min() != 0:
        return []
    above = ratings[ratings > 0]
    threshold = float(above.min()) if len(above) else 1
    return [
        _counted_as_relevant("row of the truth counts as relevant, even those with the value 0", threshold)
    ]


def _counted_as_relevant(what: str, threshold: float) -> Message:
    return Message(f"every {what}. If they are negatives, give ", Setting("relevant", threshold))
