"""Publishing an organiser's training file as CSV, with all its columns and in its own order."""

import math
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import polars as pl

from scoring.data.errors import InputError
from scoring.data.messages import Message, Setting
from scoring.data.phrases import shown, shown_names
from scoring.data.progress import Progress
from scoring.folder.writing.files import FolderWriter
from scoring.readers.named.answer_columns import AnswerColumns
from scoring.readers.named.table import NamedTable, open_named
from scoring.readers.ratings_builder import id_cells
from scoring.readers.roles import find_roles, parse_columns
from scoring.tables import names
from scoring.tables.cells import Table

TRAINING_COLUMNS = Setting("training_columns")
_ROLES = ("user", "item", "rating")


@dataclass
class Training:
    """What was published."""

    roles: dict[str, str] = field(default_factory=dict)  # the column that has each role
    rows: int = 0
    lowest: float = math.inf
    highest: float = -math.inf
    notes: list[str] = field(default_factory=list)

    def remarks(self) -> list[str]:
        """Return the notes, and what the reference models take from the file, if there is one."""
        told = ", ".join(f"{shown(name)} as the {role}" for role, name in self.roles.items()) or "no column"
        used = Message(f"reference models use {told} (", TRAINING_COLUMNS, " changes that)")
        return [*self.notes, used] if self.rows else []


def write_training(
    folder: FolderWriter,
    path: Path,
    answers: AnswerColumns,
    given: str | None,
    progress: Progress,
    *,
    lists: bool,
) -> Training:
    """Write training.csv, and find the columns that reference models and metrics of popularity can use."""
    with open_named(path, headed=False) as source, folder.csv("public/training.csv") as append:
        if source.first.block is not None or source.first.origin.ragged:
            raise InputError(
                "it is not a table with the same columns in every row. Write a row for each interaction"
            )
        if nested := source.first.origin.nested:
            raise InputError(
                f"the column {shown(min(nested))} holds objects or pairs. Write a row for each interaction"
            )
        header, columns = _header_and_roles(source, answers, given, lists=lists)
        found = Training({role: header[at] for role, at in columns.items()})
        for table in source.pieces(progress, "Publishing training"):
            cells = list(table.columns)
            for role, at in columns.items():
                cells[at] = _ratings(table, at, found) if role == "rating" else _ids(table, at, role)
            append(pl.DataFrame(dict(zip(header, cells, strict=True))))
            found.rows += len(table)
    found.notes = table.notes
    return found


def _header_and_roles(
    source: NamedTable, answers: AnswerColumns, given: str | None, *, lists: bool
) -> tuple[list[str], dict[str, int]]:
    first = source.first
    if given or first.header is None:
        roles = list(parse_columns(given) if given else find_roles(first, None).columns)
        if len(roles) > first.width:
            raise InputError(TRAINING_COLUMNS, f" names {len(roles)} columns, but the file has {first.width}")
        columns = {role: roles.index(role) for role in _ROLES if role in roles}
        roles += ["_"] * (first.width - len(roles))
        header = first.header or [role.strip("_") for role in roles]
    else:
        header, columns = first.header, _roles_by_name(source, answers, lists=lists)
    header = [name or f"column_{at + 1}" for at, name in enumerate(header)]
    if len(set(header)) < len(header) or not all(name.isprintable() for name in header):
        raise InputError(
            f"the header is {shown_names(header)}. Give each column a name of its own, on one line"
        )
    return header, columns


def _roles_by_name(source: NamedTable, answers: AnswerColumns, *, lists: bool) -> dict[str, int]:
    """Prefer the names that the answers have. Lists need no ratings, so for them only that very word names one."""
    alike: dict[str, list[str | None]] = {
        "user": [query_user(answers, lists=lists), answers.user],
        "item": [answers.item],
        "rating": ["rating"] if lists else [*answers.values[:1]],
    }
    columns: dict[str, int] = {}
    for role in _ROLES:
        found = [source.find(name) for name in alike[role] if name]
        if not (lists and role == "rating"):
            found += names.columns_or_stand_ins(role, source.header)
        if free := [at for at in found if at is not None and at not in columns.values()]:
            columns[role] = free[0]
    return columns


def query_user(answers: AnswerColumns, *, lists: bool) -> str | None:
    """Return the one of a query's columns that could be the user of a training file, as a session can."""
    if answers.user in answers.query:
        return answers.user
    stand_ins = [name for name in answers.query if names.stands_for_user(name)]
    return next(iter(stand_ins or (answers.query if lists and len(answers.query) == 1 else ())), None)


def _ids(table: Table, column: int, role: str) -> pl.Series:
    cells = id_cells(table.columns[column])
    table.refuse_rows(cells.is_null(), f"the {role} is empty")
    return cells


def _ratings(table: Table, column: int, found: Training) -> pl.Series:
    """Return a column of ratings as written, unless it takes more than a plain reading."""
    cells, numbers = table.columns[column], table.numbers(column)
    if len(bad := np.flatnonzero(~np.isfinite(numbers.to_numpy()))):
        cause = Message("Mend it, or say which column is which with ", TRAINING_COLUMNS)
        raise table.fault(bad, f"the rating {shown(cells[int(bad[0])] or '')} is not a finite number", cause)
    values = numbers.to_numpy()
    found.lowest, found.highest = (
        float(values.min(initial=found.lowest)),
        float(values.max(initial=found.highest)),
    )
    return cells if cells.cast(pl.String).cast(pl.Float64, strict=False).equals(numbers) else numbers
