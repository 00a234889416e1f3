"""Says what a ratings file holds, and how it was read."""

from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np

from scoring.data.errors import InputError
from scoring.data.pair_keys import pair_keys
from scoring.data.progress import Progress, part, silent
from scoring.data.settings import ReadSettings
from scoring.readers.ratings_file import read_ratings, stream_ratings
from scoring.readers.roles import find_roles

_MOST_EVENTS = 50


def inspect_ratings(
    path: str | Path, settings: ReadSettings = ReadSettings(), *, progress: Progress = silent
) -> dict[str, Any]:
    """Read the whole file. `rows` includes the `duplicates`, which repeat an earlier user and item."""
    ratings, reading = read_ratings(path, settings, progress=part(progress, 0.0, 0.85))
    progress("Counting repeats", 0.85)
    pairs = pair_keys(ratings.user, ratings.item, len(ratings.item_ids))
    pairs.sort()
    lowest = highest = earliest = latest = None
    if ratings.rating is not None:
        lowest, highest = float(ratings.rating.min()), float(ratings.rating.max())
    if (time := ratings.time) is not None and not ratings.time_is_order:
        earliest, latest = (_iso(int(end), ratings.ticks_per_second) for end in (time.min(), time.max()))
    facts = {
        "rows": len(ratings),
        "users": len(ratings.user_ids),
        "items": len(ratings.item_ids),
        "duplicates": int(np.count_nonzero(pairs[1:] == pairs[:-1])),
        "rating_min": lowest,
        "rating_max": highest,
        "time_min": earliest,
        "time_max": latest,
        **vars(reading),
    }
    if ratings.time_is_order:
        facts["time_is_order"] = True
    if ratings.event_ids is not None:
        facts["events"] = ratings.event_ids.head(_MOST_EVENTS).to_list()
    progress("Counting repeats", 1.0)
    return facts


def preview_ratings(
    path: str | Path, settings: ReadSettings = ReadSettings(), rows: int = 8
) -> dict[str, Any]:
    """Return the first rows as written, and the role of each column.

    Where the roles cannot be told, each is `_` and `problem` says why. Netflix blocks show their item first.
    """
    with closing(stream_ratings(path, settings)) as tables:
        table = next(tables)
    columns, assumptions, problem = ["_"] * table.width, [], None
    try:
        roles = find_roles(table, settings.columns)
        columns, assumptions = list(roles.columns), roles.assumptions
    except InputError as error:
        problem = error.message
    top = table.rows_from(0, rows)
    cells = [top.text(index).fill_null("") for index in range(top.width)]
    if top.block is not None:
        cells, columns = [top.block, *cells], ["item", *columns]
    return {
        "header": table.header,
        "rows": [list(row) for row in zip(*cells, strict=True)],
        "columns": columns,
        "format": table.origin.format,
        "assumptions": [*assumptions, *table.origin.notes],
        "problem": problem,
    }


def _iso(ticks: int, per_second: int) -> str:
    if ticks % per_second == 0:
        ticks, per_second = ticks // per_second, 1
    unit = {1: "s", 10**3: "ms", 10**6: "us"}[per_second]
    return f"{np.array(ticks).astype(f'datetime64[{unit}]')}Z"
