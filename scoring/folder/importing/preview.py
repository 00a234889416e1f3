"""The first rows of an answer file, and what its columns would be for each task."""

from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from scoring.data.errors import InputError
from scoring.data.settings import ImportSettings
from scoring.readers.named.answer_columns import AnswerColumns, find_answer_columns, require_header
from scoring.readers.named.table import NamedTable, open_named
from scoring.tables import names
from scoring.tasks import IMPORTED_TASKS, USUAL_FOR_RANKING
from scoring.tasks.imported.base import ImportedTask

_ROWS = 8


def preview_answers(path: Path) -> dict[str, Any]:
    """Return `header`, `rows`, `format`, the likeliest `task`, and `columns` for each task that can tell them."""
    with open_named(path) as table:
        require_header(table)
        columns, likely = {}, []
        for name, kind in IMPORTED_TASKS.items():
            labels = _label_columns(table) if kind.case.labels else ()
            with suppress(InputError):
                columns[name] = find_answer_columns(
                    table,
                    ImportSettings(value=labels if len(labels) > 1 else ()),
                    lists=not kind.case.graded,
                    graded=not kind.case.free_lists,
                )
                likely += [kind] if _holds_answers(table, columns[name], kind) else []
        top = table.first.rows_from(0, _ROWS)
    # Labels would pass for ratings, and so are tried first.
    likely.sort(key=lambda kind: not kind.case.labels)
    return {
        "header": table.header,
        "rows": [
            list(row) for row in zip(*(top.text(at).fill_null("") for at in range(top.width)), strict=True)
        ],
        "format": top.origin.format,
        "columns": {name: asdict(found) for name, found in columns.items()},
        "task": likely[0].name if likely else USUAL_FOR_RANKING,
    }


def _label_columns(table: NamedTable) -> tuple[str, ...]:
    """Name the columns after the first that hold only 0 and 1."""
    named = list(enumerate(table.header))[1:]
    return tuple(name for at, name in named if name and set(table.first.text(at).unique()) == {"0", "1"})


def _holds_answers(table: NamedTable, columns: AnswerColumns, kind: type[ImportedTask]) -> bool:
    """Say whether the first rows could be a task's answers."""
    first = table.first
    queries = pl.DataFrame({name: first.text(table.header.index(name)) for name in columns.query})
    if kind.case.graded and queries.is_duplicated().any():
        return False
    for name in columns.values:
        values = first.numbers(table.header.index(name)).to_numpy()
        is_id = names.names_an_id(name) or names.role_of(name) == "item"
        if is_id or not (np.isfinite(values) & kind.is_answer(values)).all():
            return False
    return True
