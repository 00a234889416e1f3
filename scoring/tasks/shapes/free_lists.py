"""A free list for each query."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
import polars as pl

from scoring.data.chunks import chunks, tally
from scoring.data.id_lookup import Ids
from scoring.data.progress import Progress
from scoring.metrics import parse_metric
from scoring.metrics.case import FreeListsCase
from scoring.metrics.registry import ALL
from scoring.readers.published import PublicFiles
from scoring.readers.submissions import Rows
from scoring.splits.labels import PROBE, QUALIFYING
from scoring.splits.published_columns import PublishedColumns
from scoring.splits.sampler import Unseen
from scoring.tasks.base import BYTES_PER_LISTED_ITEM, SAMPLE_LIST_LENGTH
from scoring.tasks.questions.held_out import HeldOut, Matched, match_lists
from scoring.tasks.questions.ranked_lists import Lists
from scoring.tasks.ratings_judge import Answered
from scoring.tasks.split_task import OtherQuestion, PublicTables, SplitTask


class ListTask(SplitTask):
    """A query is a user, whose list may hold any item of the catalogue that they do not have in public."""

    query = ("user",)
    submission_columns = (*query, "item", "rank")
    case = FreeListsCase
    starter, reference = "lists", "popular"
    split_defaults: Mapping[str, Any] = {"keep_repeats": False, "target": (), "empty": None}

    def list_limit(self, queries: int) -> int:
        """Return how many items a list may hold: fewer, down to 100, where the longest would pass 50 million rows."""
        return min(self.longest_list, max(100, 50_000_000 // max(queries, 1)))

    def _bytes_per_row(self, rows: int) -> int:
        return self.list_limit(rows) * BYTES_PER_LISTED_ITEM

    def public_tables(
        self, columns: PublishedColumns, mean_rating: float, progress: Progress
    ) -> PublicTables:
        yield "qualifying.csv", columns.users.of(columns.division.users_in(QUALIFYING)).to_frame()
        for lists in _first_unseen_items(columns, min(SAMPLE_LIST_LENGTH, self.longest_list)):
            yield "sample_submission.csv", lists

    def asked(self, public: PublicFiles, on: str) -> list[pl.Series]:
        (user,) = public.file(f"{on}.csv").columns(*self.query)
        return [user.unique(maintain_order=True), *public.file("items.csv").columns("item")]

    def question(self, public: PublicFiles, on: str, other: OtherQuestion) -> Lists:
        users, items = map(Ids, self.asked(public, on))
        known = ["training"] if on == "probe" else ["training", "probe"]
        return Lists(
            name=f"{on}.csv",
            users=users,
            items=items,
            max_length=self.list_limit(public.counts["qualifying"]),
            public=lambda: map(public.fresh_ratings, known),
            other=other,
        )

    def check(self, submission: Answered) -> None:
        lengths = tally(submission.scores.user, len(submission.question.users))
        self._note_short_lists(submission.rows, lengths, submission.metrics)

    def match(self, held_out: HeldOut) -> Matched:
        matched = match_lists(held_out)
        lengths = np.bincount(matched.scores.user, minlength=len(matched.question.users))
        self._note_short_lists(matched.rows, lengths[matched.truth.users], held_out.metrics)
        return matched

    def _note_short_lists(self, rows: Rows, lengths: np.ndarray, metrics: Iterable[str]) -> None:
        """Say how many lists have fewer items than the largest K."""
        names = list(metrics)
        if ALL in names:
            names = [*(name for name in names if name != ALL), *self.metrics.names()]
        deepest = max(map(parse_metric, names), key=lambda metric: metric.k or 0, default=None)
        if deepest and deepest.k and len(short := lengths[lengths < deepest.k]):
            rows.note(
                f"{len(short):,} of {len(lengths):,} lists have fewer than the {deepest.k:,} items that "
                f"{deepest.name} looks at (the shortest has {short.min():,}); the empty places count as wrong"
            )


def _first_unseen_items(columns: PublishedColumns, length: int) -> Iterator[pl.DataFrame]:
    """List for each qualifying user the first items of the catalogue that are not among their public ones."""
    division = columns.division
    entries, in_catalogue = division.entries, division.catalogue
    catalogue, place = np.flatnonzero(in_catalogue), np.cumsum(in_catalogue) - 1
    everyone = division.users_in(QUALIFYING)
    for chunk in chunks(len(everyone), times=1 / 64):
        users = everyone[chunk]
        rows, owner = entries.rows_of(users)
        public = division.labels[rows] <= PROBE
        unseen = Unseen(owner[public], place[entries.item[rows[public]]], len(users), len(catalogue))
        owner, nth = np.nonzero(np.arange(length) < unseen.counts[:, None])
        pairs = columns.pairs(users[owner], catalogue[unseen.nth(owner, nth)])
        yield pairs.with_columns(rank=pl.Series(nth + 1))
