"""The questions and the answers of an event log, which are judged as an imported contest's are."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from scoring.data.arrays import Flags
from scoring.data.chunks import chunks
from scoring.data.schema import Schema
from scoring.data.settings import SplitSettings
from scoring.folder.writing.files import FolderWriter
from scoring.splits.event_logs import LogDivision
from scoring.splits.labels import PROBE, QUALIFYING
from scoring.splits.published_columns import PublishedColumns
from scoring.tasks.base import SAMPLE_LIST_LENGTH
from scoring.tasks.imported.query_judge import PROBE_ANSWERS


def log_schema(settings: SplitSettings) -> Schema:
    return Schema(
        query=("user",),
        user="user",
        item="item",
        empty=settings.empty or "skip",
        drop_seen=not settings.keep_repeats,
        training={role: role for role in ("user", "item", "rating")},
        from_log=True,
    )


def write_log_sets(folder: FolderWriter, columns: PublishedColumns, division: LogDivision) -> None:
    """Write qualifying.csv, the sample, and the answers of probe, quiz and test."""
    users = columns.users.of(division.users_in(QUALIFYING)).to_frame()
    folder.write_csv("public/qualifying.csv", [users])
    first = columns.items.of(np.flatnonzero(division.catalogue)[:SAMPLE_LIST_LENGTH]).to_frame()
    first = first.with_columns(rank=pl.int_range(1, pl.len() + 1))
    lists = (users[rows].join(first, how="cross", maintain_order="left_right") for rows in chunks(len(users)))
    folder.write_csv("public/sample_submission.csv", lists)
    folder.write_csv(f"public/{PROBE_ANSWERS}", _answer_rows(columns, division, division.labels == PROBE))
    for name, marked in division.quiz_and_test():
        folder.write_csv(f"secret/{name}.csv", _answer_rows(columns, division, marked))


def _answer_rows(columns: PublishedColumns, division: LogDivision, marked: Flags) -> Iterator[pl.DataFrame]:
    """Yield `user,item` for the right items of a set. A user who has none gets a row with no item."""
    entries = division.entries
    for block in entries.blocks():
        rows = block.start + np.flatnonzero(marked[block])
        right = rows[division.answers[rows]]
        users = columns.users.of(np.unique(entries.user[rows])).to_frame()
        pairs = columns.pairs(entries.user[right], entries.item[right])
        yield users.join(pairs, on="user", how="left", maintain_order="left_right")
