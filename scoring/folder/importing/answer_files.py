"""Writing what is asked, and the answers to it, in an order that owes nothing to the organiser's file."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from scoring.data.arrays import Flags
from scoring.data.chunks import chunks
from scoring.data.schema import GROUP, PART, Schema
from scoring.readers.named.answers import Answers
from scoring.splits.public_rows import are_whole


def asked_rows(answers: Answers, *, with_items: bool) -> Iterator[pl.DataFrame]:
    """Yield qualifying.csv in pieces: the queries, each with its candidates if it is to be `with_items`."""
    if answers.item is None or not with_items:
        yield from map(answers.queries.frame, chunks(len(answers.queries), times=8))
        return
    for rows in chunks(len(answers.query), times=8):
        items = answers.item.cells(rows).alias(str(answers.columns.item))
        yield answers.queries.frame(answers.query[rows]).hstack([items])


def key_rows(answers: Answers, schema: Schema, queries: Flags) -> Iterator[pl.DataFrame]:
    """Yield the answers to the marked queries in pieces. One with no right item has a row with none."""
    columns, entries = answers.columns, np.flatnonzero(queries[answers.query])
    empty = np.flatnonzero(queries & (np.bincount(answers.query, minlength=len(queries)) == 0))
    places = np.searchsorted(answers.query[entries], empty)
    query, entry = np.insert(answers.query[entries], places, empty), np.insert(entries, places, -1)
    kind = pl.Int64 if are_whole(answers.values[entries]) else pl.Float64
    values = [pl.Series(name, answers.values[:, at]) for at, name in enumerate(columns.values)]
    for rows in chunks(len(query), times=8):
        frame, found = answers.queries.frame(query[rows]), pl.Series(entry[rows]).replace(-1, None)
        if answers.item is not None:
            frame.hstack(
                [
                    answers.item.ids.gather(pl.Series(answers.item.codes).gather(found)).alias(
                        str(columns.item)
                    )
                ],
                in_place=True,
            )
        frame.hstack([column.gather(found).cast(kind) for column in values], in_place=True)
        if columns.group != schema.user:
            # As numbers, since the organiser may never have published the groups' ids.
            group = answers.of_query[columns.group].codes[query[rows]] if columns.group else query[rows]
            frame.hstack([pl.Series(GROUP, group)], in_place=True)
        if columns.part:
            frame.hstack([answers.of_query[columns.part].cells(query[rows]).alias(PART)], in_place=True)
        yield frame
