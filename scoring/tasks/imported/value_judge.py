"""The judge of an imported contest that asks for a value for each query."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from pathlib import Path

import numpy as np
import polars as pl

from scoring.data.arrays import Integers
from scoring.data.settings import MetricSettings
from scoring.metrics import Evaluation, Scores, Truth
from scoring.metrics.case import Case
from scoring.metrics.inputs import Groups
from scoring.readers.named.answers import repeated
from scoring.readers.named.columns import Coded, KnownIdColumn, NumberColumn
from scoring.readers.named.submission_form import values_form
from scoring.readers.named.table import open_named
from scoring.readers.published import PublicFiles, PublishedFile
from scoring.readers.submissions import Rows
from scoring.tasks.base import Key
from scoring.tasks.imported.base import ImportedTask
from scoring.tasks.imported.query_judge import QueryJudge
from scoring.tasks.predictions import Predictions, ValuePredictions
from scoring.tasks.questions.question import SPARE_ROWS


class ValueJudge(QueryJudge):
    """To the metrics, an entry is one query's value for one part, and its user is the query's group."""

    def __init__(
        self, task: ImportedTask, public: PublicFiles, on: str, check: Callable[[Rows, PublicFiles], None]
    ) -> None:
        super().__init__(task, public, on)
        self._check = check

    def read(self, path: Path, *, max_bytes: int, accepted: bool, metrics: Iterable[str]) -> Predictions:
        with open_named(path, max_bytes=max_bytes, max_rows=2 * len(self) + SPARE_ROWS) as source:
            form = values_form(source, self._schema)
            ids = list(map(KnownIdColumn, form.query, self.queries.ids))
            numbers = [NumberColumn(column, "prediction") for column in form.values]
            table = source.read([*ids, *numbers])
        query = self._find_queries(table, [column.finish() for column in ids])
        if len(query) > len(self):
            cause = "Give each query once. Did a merge multiply rows, or was the file appended to?"
            raise repeated(
                table, query, np.arange(len(query)), lambda row: self.queries.text(query[row]), cause
            )
        values = np.empty((len(self), len(numbers)))
        for part, column in enumerate(numbers):
            values[query, part] = written = column.finish()
            self._check(Rows(table, None, None, written), self._public)
        return ValuePredictions(self._on, table.notes, values.ravel())

    def restore(self, columns: pl.DataFrame) -> Predictions:
        return ValuePredictions(self._on, [], columns["score"].to_numpy())

    def glimpse(self, predictions: Predictions, rows: int) -> pl.DataFrame:
        assert isinstance(predictions, ValuePredictions)
        schema, scores = self._schema, predictions.values[:rows]
        roles = {"user": schema.user, "item": schema.item} if len(schema.values) == 1 else {}
        ids = {role: self.queries.column(name).cells(slice(rows)) for role, name in roles.items() if name}
        return pl.DataFrame({"score": scores, **ids})

    def key(self, files: Sequence[PublishedFile], settings: MetricSettings) -> Key:
        rows, names = self._key_rows(files), self._schema.values
        answers = np.column_stack([rows.frame[name].to_numpy() for name in names])
        count = int(rows.group.max()) + 1
        groups = Groups(np.arange(count), count)
        no_items = Coded(pl.Series([""]), np.zeros(len(self), np.int32))
        items = self.queries.column(self._schema.item) if self._schema.item else no_items
        context = self._context(count, items.ids)

        @cache
        def truth_within(parts: tuple[str, ...]) -> tuple[Truth, Integers]:
            """Return the answers, and the place of each among the predictions."""
            columns = [at for at, name in enumerate(names) if name in parts] or list(range(len(names)))
            row = np.flatnonzero(rows.in_parts([part for part in parts if part not in names]))
            row, column = np.tile(row, len(columns)), np.repeat(columns, len(row))
            query = rows.query[row].astype(np.int64)
            truth = Truth(rows.group[row], items.codes[query], answers[row, column], groups)
            return truth, query * len(names) + column

        def case(predictions: Predictions, parts: tuple[str, ...]) -> Case:
            assert isinstance(predictions, ValuePredictions)
            truth, places = truth_within(parts)
            return self._task.case(
                truth, Scores(truth.user, truth.item, predictions.values[places]), settings, context
            )

        return lambda given: Evaluation(self._task.metrics, case(given, ()), partial(case, given))
