"""A value for each query."""

import polars as pl

from scoring.data.progress import Progress
from scoring.metrics.case import ValuesCase
from scoring.readers.published import PublicFiles
from scoring.splits.labels import QUALIFYING
from scoring.splits.published_columns import PublishedColumns
from scoring.tasks.questions.held_out import HeldOut, Matched, match_values
from scoring.tasks.questions.pairs import Pairs
from scoring.tasks.split_task import OtherQuestion, PublicTables, SplitTask


class ValueTask(SplitTask):
    """A query is a user and an item, and its answer is their rating."""

    query = ("user", "item")
    submission_columns = (*query, "prediction")
    unit = "ratings"
    case = ValuesCase
    starter, reference = "values", "bias"

    @property
    def own_settings(self) -> set[str]:
        return super().own_settings | {"scale", "clip"}

    def public_tables(
        self, columns: PublishedColumns, mean_rating: float, progress: Progress
    ) -> PublicTables:
        for rows in columns.marked_rows(
            columns.division.labels == QUALIFYING, progress, "Writing qualifying"
        ):
            queries = columns.questions(rows)
            yield "qualifying.csv", queries
            yield "sample_submission.csv", queries.select(*self.query, prediction=round(mean_rating, 4))

    def asked(self, public: PublicFiles, on: str) -> list[pl.Series]:
        return public.file(f"{on}.csv").columns(*self.query)

    def question(self, public: PublicFiles, on: str, other: OtherQuestion) -> Pairs:
        user, item = self.asked(public, on)
        return Pairs(f"{on}.csv", user, item, scale=public.scale, clip=public.clip, other=other)

    def match(self, held_out: HeldOut) -> Matched:
        return match_values(held_out)
