"""What every task is, whether Holdout split its data or an organiser brought the answers."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from pathlib import Path

import polars as pl

from scoring.data.settings import MetricSettings
from scoring.metrics import Evaluation
from scoring.metrics.case import Case
from scoring.metrics.fitting import TaskMetrics
from scoring.readers.published import PublicFiles, PublishedFile
from scoring.tasks.predictions import Predictions

# A set's answers, ready to have any number of submissions set against them.
Key = Callable[[Predictions], Evaluation]

_BYTES_TO_SPARE = 1 << 20
# A plain row takes about 20 bytes; one with long ids, in UTF-16 or in a workbook's XML, about 200.
BYTES_PER_ROW = 300
BYTES_PER_LISTED_ITEM = 100
SAMPLE_LIST_LENGTH = 10


class Judge(ABC):
    """Reads submissions for "qualifying" or "probe" from public files alone, and sets them against answers."""

    name: str  # of the public file that asks the queries

    @abstractmethod
    def __len__(self) -> int:
        """Return the number of distinct rows that the file asks."""

    @property
    @abstractmethod
    def longest_list(self) -> int | None:
        """The most items that a query can be asked to put in order, if public files tell."""

    @abstractmethod
    def read(self, path: Path, *, max_bytes: int, accepted: bool, metrics: Iterable[str]) -> Predictions:
        """Read and validate a submission, as `SplitFolder.read_submission` describes."""

    @abstractmethod
    def restore(self, columns: pl.DataFrame) -> Predictions:
        """Undo `Predictions.columns`."""

    @abstractmethod
    def glimpse(self, predictions: Predictions, rows: int) -> pl.DataFrame:
        """Return the first predictions: `score`, and where the task has them `user`, `item` and a list's `owner`."""

    @abstractmethod
    def key(self, files: Sequence[PublishedFile], settings: MetricSettings) -> Key:
        """Read the answers that some files hold together."""


class Task(ABC):
    """A kind of contest: what a team sends, and how that is judged.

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
    only_metrics: tuple[str, ...] = ()  # the families to keep, if not all that fit the shape
    longest_list = 1000  # the most items in a free list

    # Its shape gives these.
    query: tuple[str, ...]  # the columns that name a query
    submission_columns: tuple[str, ...]
    unit: str  # what pages call the queries
    case: type[Case]
    reference: str  # the model that improvements are measured against
    starter: str  # the template of the starter script, which predicts what that model does
    owners = "users"  # what pages call those who have lists, and are resampled
    knows_users = True  # whether a model can tell, from training, who a query is about

    @property
    def predicts_values(self) -> bool:
        """Whether a team predicts each value, where otherwise only the order of its scores counts."""
        return self.case.graded

    @property
    def free_lists(self) -> bool:
        """Whether a team chooses the items itself."""
        return self.case.free_lists

    @cached_property
    def metrics(self) -> TaskMetrics:
        return TaskMetrics(self.name, self.case, self.default_metric, self.only_metrics)

    def byte_limit(self, rows: int) -> int:
        """Return the most bytes that a submission may take, for a question of so many rows."""
        return _BYTES_TO_SPARE + rows * self._bytes_per_row(rows)

    def _bytes_per_row(self, rows: int) -> int:
        return BYTES_PER_ROW

    @abstractmethod
    def judge(self, public: PublicFiles, on: str) -> Judge:
        """Read what a submission for "qualifying" or "probe" must answer."""
