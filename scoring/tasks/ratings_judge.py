"""The judge of a split that Holdout made from ratings."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import polars as pl

from scoring.data.errors import InputError
from scoring.data.settings import MetricSettings
from scoring.metrics import Evaluation, Scores, Truth
from scoring.metrics.context import Context
from scoring.readers.published import DamagedSplitError, PublicFiles, PublishedFile
from scoring.readers.submissions import Rows
from scoring.tables.literal import LiteralReading
from scoring.tasks.base import Judge, Key, Task
from scoring.tasks.predictions import PairPredictions, Predictions
from scoring.tasks.questions.pairs import Pairs
from scoring.tasks.questions.question import Question


class Answered(NamedTuple):
    """A file that answers a question, with all that may be known in checking it."""

    rows: Rows  # of a large file of free lists, only the last block: `scores` has them all
    scores: Scores
    question: Question
    public: PublicFiles
    metrics: Iterable[str]  # those that it will be scored by, if they are known


class RatingsJudge(Judge):
    """Has a question line a file up with users and items, and then has the task `check` it."""

    def __init__(
        self, task: Task, public: PublicFiles, on: str, question: Question, check: Callable[[Answered], None]
    ) -> None:
        self.question, self.name = question, question.name
        self._task, self._public, self._on, self._check = task, public, on, check

    def __len__(self) -> int:
        return len(self.question)

    @property
    def longest_list(self) -> int:
        return self.question.longest_list

    def read(self, path: Path, *, max_bytes: int, accepted: bool, metrics: Iterable[str]) -> Predictions:
        rows, scores = _answer(self.question, path, max_bytes, accepted=accepted)
        self._check(Answered(rows, scores, self.question, self._public, metrics))
        return PairPredictions(self._on, rows.table.notes, scores, self._task.free_lists)

    def restore(self, columns: pl.DataFrame) -> Predictions:
        score = columns["score"].to_numpy()
        if isinstance(question := self.question, Pairs):
            return PairPredictions(self._on, [], Scores(question.user, question.item, score))
        scores = Scores(columns["user"].to_numpy(), columns["item"].to_numpy(), score)
        return PairPredictions(self._on, [], scores, are_lists=True)

    def glimpse(self, predictions: Predictions, rows: int) -> pl.DataFrame:
        assert isinstance(predictions, PairPredictions)
        scores, question = predictions.scores, self.question
        user, item = (
            question.users.text.gather(scores.user[:rows]),
            question.items.text.gather(scores.item[:rows]),
        )
        return pl.DataFrame(
            {"score": scores.score[:rows], "user": user, "item": item, "owner": scores.user[:rows]}
        )

    def key(self, files: Sequence[PublishedFile], settings: MetricSettings) -> Key:
        columns = zip(*(file.columns("user", "item", "rating") for file in files), strict=True)
        user, item, rating = map(_joined, columns)
        truth = Truth(self.question.users.find(user), self.question.items.find(item), rating.to_numpy())
        if min(truth.user.min(), truth.item.min()) < 0:
            raise files[0].damaged()
        try:
            pick = self.question.picker(truth)
        except KeyError:
            raise files[0].damaged() from None

        def evaluate(predictions: Predictions) -> Evaluation:
            assert isinstance(predictions, PairPredictions)
            case = self._task.case(truth, pick(predictions.scores), settings, self._context)
            return Evaluation(self._task.metrics, case)

        return evaluate

    @cached_property
    def _context(self) -> Context:
        public = self._public
        return Context(
            scale=public.scale,
            user_ids=self.question.users.text,
            item_ids=self.question.items.text,
            training=lambda: public.ratings("training"),
            also_public=lambda: None if self._on == "probe" else public.ratings("probe"),
            items=lambda: public.optional_table("items.csv"),
            user_weights=lambda: public.optional_table("user_weights.csv"),
            item_weights=lambda: public.optional_table("item_weights.csv"),
            is_fixed=True,
        )


def _joined(columns: Sequence[pl.Series]) -> pl.Series:
    """Join one column of several files, whose ids may be integers in only some."""
    return pl.concat([column.to_frame() for column in columns], how="vertical_relaxed").to_series()


def _answer(question: Question, path: Path, max_bytes: int, *, accepted: bool) -> tuple[Rows, Scores]:
    """Read a file literally and, only if that fails, by the usual rules: no valid file ever changes its meaning."""
    literal = LiteralReading()
    try:
        rows, scores = question.read(path, max_bytes=max_bytes, literal=literal)
    except DamagedSplitError:
        raise
    except InputError:
        if not literal.differs or not path.is_file():  # A pipe cannot be read twice.
            raise
    else:
        if literal.objection and not accepted:
            raise InputError(literal.objection)
        return rows, scores
    return question.read(path, max_bytes=max_bytes)
