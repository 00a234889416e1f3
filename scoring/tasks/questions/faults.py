"""Refusals that all tasks share. Each sees only the submission and public files."""

from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from scoring.data.errors import InputError
from scoring.data.id_lookup import Codes, Ids
from scoring.data.ids import rounded_ids, whole_numbers
from scoring.data.phrases import counted, id_text, shown, zeros_lost, zeros_restored
from scoring.readers.submissions import Rows
from scoring.tables.cells import EXAMPLES

CUT_OFF = "Was the file cut off?"
SWAPPED = "Are the user and item columns swapped?"
_FAR_WIDTHS = 10
_SHEET_ROWS = 1 << 20


def match_ids(rows: Rows, role: str, column: pl.Series, ids: Ids) -> Codes:
    """Find a column's ids among the published ones, with a note if any had lost leading zeros."""
    codes, restored = ids.match(column)
    if restored:
        rows.note(zeros_restored(f"{role} ids"))
    return codes


def require_finite(rows: Rows, *, short: bool) -> None:
    """Refuse a value that is no finite number. `short` says that rows are missing too."""
    if np.isfinite(rows.value).all():
        return
    bad = np.flatnonzero(~np.isfinite(rows.value))
    cell = rows.cell(bad[0])
    what = "rank" if rows.is_rank else "prediction"
    if pair := rows.pair(bad[0]):
        what += f" for {pair}"
    if cell is None:
        problem, cause = "is empty", "A merge that finds no match, as for a new user or item, leaves a gap"
    elif np.isinf(rows.value[bad[0]]):
        problem, cause = f"is {shown(cell)}, which is not finite", "Did the model diverge, or divide by zero?"
    elif str(cell).lower().lstrip("+-") in ("nan", "na", "n/a", "#n/a", "null", "none"):
        problem = f"is {shown(cell)}, which is not a number"
        cause = "Models often give NaN for a user or item with no training row: fall back on a mean"
    else:
        problem, cause = f"is {shown(cell)}, which is not a number", "Write plain numbers, such as 3.5"
    if bad[0] == len(rows) - 1 and (short or (cell is None and rows.table.ends_mid_line)):
        cause = CUT_OFF
    raise rows.fault(bad, f"the {what} {problem}", cause)


def check_scale(rows: Rows, scale: tuple[float, float], *, clip: bool) -> None:
    """Refuse predictions far outside the scale, and note those a little outside it."""
    low, high = scale
    least, most = rows.value.min(), rows.value.max()
    if low <= least and most <= high:
        return
    named = f"the rating scale of {low:g} to {high:g}"
    margin = _FAR_WIDTHS * (high - low or 1)
    if least < low - margin or most > high + margin:
        far = np.flatnonzero((rows.value < low - margin) | (rows.value > high + margin))
        raise rows.fault(
            far,
            f"the prediction {rows.value[far[0]]:g} is more than {_FAR_WIDTHS} widths outside {named}",
            "Is this the wrong column, or did the model diverge?",
        )
    outside = (rows.value < low) | (rows.value > high)
    treatment = "clipped to it" if clip else "scored as given; clipping can only lower the error"
    count, first = int(np.count_nonzero(outside)), rows.where(int(outside.argmax()))
    rows.note(f"{counted(count, 'prediction')} outside {named} (first on {first}): {treatment}")


def repeats(rows: Rows, keys: NDArray[Any], cause: str) -> InputError:
    """Make the error for rows of which some have the same key."""
    again = np.flatnonzero(~pl.Series(keys).is_first_distinct().to_numpy())
    first = int(np.argmax(keys == keys[again[0]]))
    place = (
        "twice in the list" if rows.where(first) == rows.where(again[0]) else f"on {rows.where(first)} too"
    )
    return rows.fault(again, f"{rows.pair(again[0])} is {place}", cause)


def missing(what: str, examples: list[str], count: int, file: str, cause: str) -> InputError:
    """Make the error for `count` users or pairs that a submission lacks."""
    if count > EXAMPLES:
        examples = [*examples[:EXAMPLES], "…"]
    verb = "is" if count == 1 else "are"
    return InputError(f"{counted(count, what)} of {file} {verb} missing: {'; '.join(examples)}. ", cause)


def cut_off_cause(rows: Rows) -> str | None:
    """Return any evidence in the file itself that its end is gone."""
    if len(rows.table) in (_SHEET_ROWS - 1, _SHEET_ROWS):
        return f"A spreadsheet keeps only {_SHEET_ROWS:,} rows: write the file from your program instead"
    return f"The file stops at {rows.where(len(rows) - 1)}. {CUT_OFF}" if rows.table.ends_mid_line else None


def spelling_cause(rows: Rows, users: Ids, items: Ids) -> str | None:
    """Return any evidence that a program took the ids for numbers, and changed them."""
    for role, column, ids in (("user", rows.user, users), ("item", rows.item, items)):
        if column is None:
            continue
        if alike := ids.lookalikes(column):
            return zeros_lost(f"{role} ids", alike)
        if column.dtype == pl.String and not (strange := column.filter(ids.match(column)[0] < 0)).is_empty():
            rounded = rounded_ids(whole_numbers(strange))
            if len(rounded):
                return (
                    f"The {role} id {id_text(rounded[0])} was rounded as if it were a number, and has lost "
                    "digits. Read ids as text (in pandas, dtype=str)"
                )
    return None
