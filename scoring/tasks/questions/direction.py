"""Notes for a ranking that looks upside down: ranks given as scores, or scores given as ranks."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from scoring.data.id_lookup import Codes
from scoring.readers.submissions import Rows

# A sample is evidence enough for a note, and costs a large file next to nothing.
_ROWS, _USERS = 1000, 5


def note_direction(
    rows: Rows, user: Codes, values: NDArray[np.float64], header: Sequence[str] = ("user", "item")
) -> None:
    """Note values that look like the other kind. They are as written, and `user` has the owner of each."""
    if rows.value_column is None or rows.is_distance:
        return
    top = values[:_ROWS]
    # Tied ranks are often averaged, which gives halves.
    odd = (top < 0) | (top % 0.5 != 0) | (top == 0.5)
    if rows.is_rank and odd.any():
        rows.note(
            f"the ranks include {top[odd][0]:g}, which looks like a score, but the lowest was taken as the "
            "best. If the highest is the best, head the column score"
        )
    elif not rows.is_rank and not odd.any() and _are_places(user, values):
        rows.note(
            "the scores run 1, 2, 3… for each user, as ranks do, but the highest was taken as the best. "
            f"If the lowest is the best, write the header {','.join(header)},rank"
        )


def _are_places(user: Codes, values: NDArray[np.float64]) -> bool:
    chosen = np.zeros(len(user), bool)
    for code in pl.Series(user[:_ROWS]).unique(maintain_order=True).head(_USERS):
        chosen |= user == code
    value = pl.col("value")
    lists = (
        pl.DataFrame({"user": user[chosen], "value": values[chosen]})
        .group_by("user")
        .agg(
            places=pl.any_horizontal(
                (value == value.rank(ties) - start).all() for ties in ("min", "average") for start in (0, 1)
            ),
            levels=value.n_unique(),
            falling=(value.diff() < 0).all(),
        )
    )
    # A list that counts down from its first line is the usual way to turn an order into scores.
    return lists["places"].all() and (lists["levels"] > 2).any() and not lists["falling"].all()
