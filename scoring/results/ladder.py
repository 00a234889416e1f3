"""The Ladder (Blum and Hardt, 2015): a score is shown only if it clearly beats the team's best so far."""

import numpy as np
from numpy.typing import NDArray


def passes(losses: NDArray[np.floating], best: NDArray[np.floating] | None) -> bool:
    """Say whether the mean loss is below the best by more than the standard error of their paired difference.

    `best` is the losses of the last submission that passed, row for row, or None if there is none yet.
    """
    if not len(losses) or not np.isfinite(losses).all():
        return False
    if best is None:
        return True
    if len(best) != len(losses):
        raise ValueError(f"{len(losses)} losses cannot be paired with {len(best)}")
    change = np.subtract(losses, best, dtype=np.float64)
    if len(change) == 1:
        return bool(change[0] < 0)
    margin = change.std(ddof=1) / np.sqrt(len(change))
    # A gain on one row alone equals the margin exactly; rounding must not be what decides it.
    return bool(change.mean() < -margin * (1 + 1e-9))
