"""The Netflix Prize's own files: a line `item:`, and under it one line for each of that item's rows."""

import io
from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from scoring.data.arrays import Integers
from scoring.data.chunks import chunks
from scoring.data.errors import InputError
from scoring.data.messages import Setting
from scoring.data.progress import Progress, silent
from scoring.folder.writing.files import FolderWriter
from scoring.splits.labels import PROBE, QUALIFYING
from scoring.splits.ordering import sort_order
from scoring.splits.published_columns import PublishedColumns


def check_prize_ids(ids: pl.Series) -> None:
    """Refuse kept ids that these formats, which have no quoting, cannot hold."""
    unfit = ids.filter(ids.str.contains(r'[,:"\r\n]'))
    if len(unfit):
        raise InputError(
            f"the Netflix Prize's formats cannot hold an id such as {unfit[0]!r}, with a comma, colon, "
            "quote or line break in it. Leave out ",
            Setting("keep_ids", True),
            ", or ",
            Setting("also", "netflix"),
        )


def write_prize_files(folder: FolderWriter, columns: PublishedColumns, progress: Progress) -> None:
    """Write the three files. As in the Prize, training.txt holds probe too, and probe.txt only names its pairs."""
    by_item, labels = sort_order(columns.division.entries.item), columns.division.labels
    dated = [] if columns.times == "none" else ["time"]
    for name, marked, fields, report in (
        ("training", labels <= PROBE, ["user", "rating", *dated], progress),
        ("probe", labels == PROBE, ["user"], silent),
        ("qualifying", labels == QUALIFYING, ["user", *dated], silent),
    ):
        folder.write(f"public/{name}.txt", _blocks(columns, _pieces(by_item, marked, report), fields))


def _pieces(order: Integers, marked: NDArray[np.bool_], progress: Progress) -> Iterator[Integers]:
    for chunk in chunks(len(order), times=8):
        progress("Writing the Netflix Prize's formats", chunk.start / len(order))
        if len(rows := order[chunk][marked[order[chunk]]]):
            yield rows


def _blocks(columns: PublishedColumns, pieces: Iterator[Integers], fields: Sequence[str]) -> Iterator[bytes]:
    last_item = -1
    for rows in pieces:
        frame = columns.answers(rows) if "rating" in fields else columns.questions(rows)
        if "time" in fields:
            frame = frame.with_columns(columns.days(rows))
        items = columns.division.entries.item[rows]
        opens_block = pl.Series(np.diff(items, prepend=last_item) != 0)
        last_item = items[-1]
        user = (
            pl.when(opens_block)
            .then(pl.format("{}:\n{}", "item", "user"))
            .otherwise(pl.col("user").cast(pl.String))
        )
        text = io.BytesIO()
        frame.with_columns(user=user).select(fields).write_csv(
            text, include_header=False, quote_style="never"
        )
        yield text.getvalue()
