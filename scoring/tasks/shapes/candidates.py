"""An order of the candidates that are given for each query."""

import polars as pl

from scoring.data.progress import Progress
from scoring.metrics.case import Case
from scoring.readers.published import PublicFiles
from scoring.splits.labels import ASKED_SETS, QUALIFYING
from scoring.splits.negatives import candidates
from scoring.splits.published_columns import PublishedColumns
from scoring.tasks.questions.held_out import HeldOut, Matched, match_candidates
from scoring.tasks.questions.pairs import Pairs
from scoring.tasks.split_task import OtherQuestion, PublicTables, SplitTask

_FILES = {"qualifying": "qualifying.csv", "probe": "probe_candidates.csv"}


class CandidateTask(SplitTask):
    """A query is a user, whose candidates are their one held-out item and some that they have not seen."""

    query = ("user",)
    submission_columns = (*query, "item", "prediction")
    case = Case
    starter, reference = "candidates", "popular"
    protocols = ("leave-one-out",)
    default_protocol = "leave-one-out"
    split_defaults = {"negatives": 99, "negative_sampling": "uniform"}

    def public_tables(
        self, columns: PublishedColumns, mean_rating: float, progress: Progress
    ) -> PublicTables:
        for done, (on, label) in enumerate(ASKED_SETS.items()):
            for users, items in candidates(columns.division, label):
                progress("Writing qualifying", (done + int(users[0]) / columns.division.entries.n_users) / 2)
                pairs = columns.pairs(users, items)
                yield _FILES[on], pairs
                if label == QUALIFYING:
                    yield "sample_submission.csv", pairs.with_columns(prediction=0)

    def asked(self, public: PublicFiles, on: str) -> list[pl.Series]:
        return public.file(_FILES[on]).columns(*self.query, "item")

    def question(self, public: PublicFiles, on: str, other: OtherQuestion) -> Pairs:
        user, item = self.asked(public, on)
        return Pairs(_FILES[on], user, item, scale=None, other=other)

    def match(self, held_out: HeldOut) -> Matched:
        return match_candidates(held_out)
