"""Says what a ratings file holds, and how it was read."""

import os
from contextlib import closing
from datetime import UTC, datetime, timedelta
from typing import Any

import numpy as np

from scoring.data.errors import InputError
from scoring.data.progress import Progress, part, silent
from scoring.data.ratings import Ratings
from scoring.data.settings import ReadSettings
from scoring.readers.ratings_file import read_ratings, stream_ratings
from scoring.readers.roles import find_roles


def inspect_ratings(
    path: str | os.PathLike[str],
    settings: ReadSettings = ReadSettings(),  # noqa: B008
    *,
    progress: Progress = silent,
) -> dict[str, Any]:
    """Read the whole file. `rows` includes the `duplicates`, which repeat an earlier user and item."""
    ratings, reading = read_ratings(path, settings, progress=part(progress, 0.0, 0.85))
    progress("Counting repeats", 0.85)
    rating, time = ratings.rating, ratings.time
    facts = {
        "rows": len(ratings),
        "users": len(ratings.user_ids),
        "items": len(ratings.item_ids),
        "duplicates": _count_repeats(ratings),
        "rating_min": None if rating is None else float(rating.min()),
        "rating_max": None if rating is None else float(rating.max()),
        "time_min": None if time is None else _iso(int(time.min()), ratings.ticks_per_second),
        "time_max": None if time is None else _iso(int(time.max()), ratings.ticks_per_second),
        "format": reading.format,
        "assumptions": reading.assumptions,
        "warnings": reading.warnings,
        "skipped_rows": reading.skipped_rows,
    }
    progress("Counting repeats", 1.0)
    return facts


def preview_ratings(
    path: str | os.PathLike[str],
    settings: ReadSettings = ReadSettings(),  # noqa: B008
    rows: int = 8,
) -> dict[str, Any]:
    """The first rows as written, and the role of each column.

    Where the roles cannot be told, each is `_` and `problem` says why. Netflix blocks show their item first.
    """
    with closing(stream_ratings(path, settings)) as tables:
        table = next(tables)
    columns, assumptions, problem = ["_"] * table.width, [], None
    try:
        if not len(table):
            raise InputError(table.origin.where(table.faults[0].line), f": {table.faults[0].cause}")
        roles = find_roles(table, settings.columns)
        columns, assumptions = list(roles.columns), list(roles.assumptions)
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
        "format": table.format,
        "assumptions": [*assumptions, *table.origin.notes],
        "problem": problem,
    }


def _count_repeats(ratings: Ratings) -> int:
    pairs = ratings.user.astype(np.int64)
    pairs *= len(ratings.item_ids)
    pairs += ratings.item
    pairs.sort()
    return int(np.count_nonzero(pairs[1:] == pairs[:-1]))


def _iso(ticks: int, per_second: int) -> str:
    moment = datetime(1970, 1, 1, tzinfo=UTC) + timedelta(microseconds=ticks * 1_000_000 // per_second)
    precision = (
        "seconds" if not moment.microsecond else "milliseconds" if per_second == 1000 else "microseconds"
    )
    return moment.isoformat(timespec=precision).replace("+00:00", "Z")
