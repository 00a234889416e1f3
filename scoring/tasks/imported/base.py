"""What every task of an imported contest is."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import polars as pl

from scoring.data.arrays import Flags, Floats
from scoring.data.schema import Schema
from scoring.metrics.fitting import TaskMetrics
from scoring.readers.published import PublicFiles
from scoring.tasks.base import Task

# The reference of a contest whose training file, if it has one, no model can use.
SAMPLE = "sample"


class ImportedTask(Task):
    """A task with one contest's columns, and the metrics that it was imported with."""

    value_word: str  # what an answer's number is called
    model: str  # the reference, if training has what that needs
    model_needs: str  # the role of a column of training
    answer_rule = ""  # what `is_answer` asks, for a message
    fixed_scale: tuple[float, float] | None = None
    own_settings: frozenset[str] = frozenset()  # among those of an import that do not apply to every task

    unit = owners = "queries"

    def __init__(self, schema: Schema, metrics: Sequence[str] = ()) -> None:
        self.schema, self.query, self._own_metrics = schema, schema.query, tuple(metrics)
        self.default_metric = next(iter(metrics), type(self).default_metric)
        self.reference = self.model if self._can_fit() else SAMPLE
        self.starter = f"imported_{self.reference}"
        self.knows_users = bool(schema.user and schema.item) and {"user", "item"} <= schema.training.keys()

    def _can_fit(self) -> bool:
        return self.model_needs in self.schema.training

    @cached_property
    def metrics(self) -> TaskMetrics:
        usual = TaskMetrics(self.name, self.case, self.default_metric, self.only_metrics)
        return replace(usual, without=self._unfit_metrics(), own=self._own_metrics, has_parts=True)

    @abstractmethod
    def _unfit_metrics(self) -> tuple[str, ...]:
        """Name the families that fit the shape, but need what this contest's files cannot say."""

    @staticmethod
    def is_answer(values: Floats) -> Flags:
        """Mark the finite numbers that can be an answer."""
        return values == values

    @property
    def asked_columns(self) -> tuple[str, ...]:
        """The columns of qualifying.csv."""
        return self.query

    @abstractmethod
    def sample(self, public: PublicFiles) -> dict[str, pl.Expr]:
        """Return the columns that make qualifying.csv a submission which knows nothing."""
