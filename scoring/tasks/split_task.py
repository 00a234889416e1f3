"""A task that Holdout can split ratings for. A new one subclasses one of the shapes in `scoring.tasks.shapes`."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from typing import Any

import polars as pl

from scoring.data.errors import InputError
from scoring.data.progress import Progress
from scoring.data.settings import MetricSettings
from scoring.metrics import Evaluation, Scores, Truth
from scoring.metrics.context import Context
from scoring.readers.published import PublicFiles
from scoring.splits.published_columns import PublishedColumns
from scoring.tasks.base import Task
from scoring.tasks.questions.held_out import HeldOut, Matched
from scoring.tasks.questions.question import Question
from scoring.tasks.ratings_judge import Answered, RatingsJudge

# Pieces of public files, each with the name of the file that it is to be appended to.
PublicTables = Iterator[tuple[str, pl.DataFrame]]
# Gives the split's other question, which a faulty file may have been made for.
OtherQuestion = Callable[[], Any]

_OTHER_SET = {"qualifying": "probe", "probe": "qualifying"}


class SplitTask(Task):
    """A task whose queries are users, or users and items, and which says what a split publishes."""

    # A task may give these.
    protocols: tuple[str, ...] = ("netflix", "random", "temporal", "leave-one-out", "debiased")
    default_protocol = "netflix"
    formats: tuple[str, ...] = ("parquet",)  # those that can hold its public files, besides CSV
    split_defaults: Mapping[str, Any] = {}  # the split settings that only some tasks read

    unit = "users"

    @property
    def by_user(self) -> bool:
        """Whether a query is a user, all of whose held-out entries are its answer."""
        return self.query == ("user",)

    @property
    def own_settings(self) -> set[str]:
        """The settings that mean something to this task, among those that do not to all."""
        return set(self.split_defaults)

    @property
    def offline_protocols(self) -> tuple[str, ...]:
        """Its protocols, and folds if it can take a random hold-out. No competition uses folds."""
        return (*self.protocols, "kfold") if "random" in self.protocols else self.protocols

    def judge(self, public: PublicFiles, on: str) -> RatingsJudge:
        @cache
        def other() -> Question | None:
            try:
                return self.question(public, _OTHER_SET[on], lambda: None)
            except (
                InputError
            ):  # It serves only a better message, and its file may never have been downloaded.
                return None

        return RatingsJudge(self, public, on, self.question(public, on, other), self.check)

    @abstractmethod
    def public_tables(
        self, columns: PublishedColumns, mean_rating: float, progress: Progress
    ) -> PublicTables:
        """Yield qualifying.csv, a sample_submission.csv that knows nothing, and any further public file."""

    @abstractmethod
    def asked(self, public: PublicFiles, on: str) -> list[pl.Series]:
        """Read the users and the items to predict for "probe" or "qualifying", in their published order."""

    @abstractmethod
    def question(self, public: PublicFiles, on: str, other: OtherQuestion) -> Question:
        """Read what a submission for "probe" or "qualifying" must answer."""

    def check(self, submission: Answered) -> None:
        """Refuse a submission to a split that breaks a rule of this task, or add notes to its rows.

        The sample and the reference models' entries must pass. Without a split, there is no such check.
        """

    @abstractmethod
    def match(self, held_out: HeldOut) -> Matched:
        """Read predictions and line them up with any held-out ratings, where no split folder asks a question."""

    def evaluation(
        self, truth: Truth, scores: Scores, context: Context, settings: MetricSettings = MetricSettings()
    ) -> Evaluation:
        """Set predictions against the answers, ready for any metric that fits."""
        return Evaluation(self.metrics, self.case(truth, scores, settings, context))
