"""What every task is. A new one subclasses one of the three shapes in `scoring.tasks.shapes`."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any, NamedTuple

import polars as pl

from scoring.data.progress import Progress
from scoring.data.settings import MetricSettings
from scoring.metrics import Evaluation, Scores, Truth
from scoring.metrics.case import Case
from scoring.metrics.context import Context
from scoring.metrics.fitting import TaskMetrics
from scoring.readers.published import PublicFiles
from scoring.readers.submissions import Rows
from scoring.splits.published_columns import PublishedColumns
from scoring.tasks.questions.held_out import HeldOut, Matched
from scoring.tasks.questions.question import Question

# Pieces of public files, each with the name of the file that it is to be appended to.
PublicTables = Iterator[tuple[str, pl.DataFrame]]
# Gives the split's other question, which a faulty file may have been made for.
OtherQuestion = Callable[[], Any]

_BYTES_TO_SPARE = 1 << 20
# A plain row takes about 20 bytes; one with long ids, in UTF-16 or in a workbook's XML, about 200.
_BYTES_PER_ROW = 300


class Answered(NamedTuple):
    """A file that answers a question, with all that may be known in checking it."""

    rows: Rows
    scores: Scores
    question: Question
    public: PublicFiles
    metrics: Iterable[str]  # those that it will be scored by, if they are known


class Task(ABC):
    """A kind of contest: what is published, what a team sends, and how that is judged.

    A query is what one prediction is for. Quiz and test divide the queries between them.
    """

    # Each task gives these.
    name: str
    title: str
    summary: str
    submission_help: str
    default_metric: str

    # A task may give these.
    caveat = ""
    protocols: tuple[str, ...] = ("netflix", "random", "temporal", "leave-one-out", "debiased")
    default_protocol = "netflix"
    only_metrics: tuple[str, ...] = ()  # the families to keep, if not all that fit the shape
    formats: tuple[str, ...] = ("parquet",)  # those that can hold its public files, besides CSV
    longest_list = 1000  # the most items in a free list
    split_defaults: Mapping[str, Any] = {}  # the split settings that only some tasks read

    # Its shape gives these.
    query: tuple[str, ...]  # the columns that name a query
    submission_columns: tuple[str, ...]
    case: type[Case]
    reference: str  # the model that improvements are measured against
    starter: str  # the template of the starter script, which predicts what that model does

    @property
    def by_user(self) -> bool:
        """Whether a query is a user, all of whose held-out entries are its answer."""
        return self.query == ("user",)

    @property
    def unit(self) -> str:
        """What pages call the queries."""
        return "users" if self.by_user else "ratings"

    @property
    def predicts_values(self) -> bool:
        """Whether a team predicts each rating, where otherwise only the order of its scores counts."""
        return self.case.graded

    @property
    def free_lists(self) -> bool:
        """Whether a team chooses the items itself, from the whole catalogue."""
        return self.case.free_lists

    @property
    def own_settings(self) -> set[str]:
        """The settings that mean something to this task, among those that do not to all."""
        return set(self.split_defaults)

    @property
    def offline_protocols(self) -> tuple[str, ...]:
        """Its protocols, and folds if it can take a random hold-out. No competition uses folds."""
        return (*self.protocols, "kfold") if "random" in self.protocols else self.protocols

    @cached_property
    def metrics(self) -> TaskMetrics:
        return TaskMetrics(self.name, self.case, self.default_metric, self.only_metrics)

    def byte_limit(self, rows: int) -> int:
        """Return the most bytes that a submission may take, for a question of so many rows."""
        return _BYTES_TO_SPARE + rows * self._bytes_per_row(rows)

    def _bytes_per_row(self, rows: int) -> int:
        return _BYTES_PER_ROW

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

    def check(self, submission: Answered) -> None:  # noqa: B027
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
