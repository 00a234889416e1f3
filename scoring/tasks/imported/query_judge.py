"""What the judges of an imported contest share: its queries, and finding them in a submission or a key."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import polars as pl

from scoring.data.arrays import Flags, dense_ranks
from scoring.data.errors import InputError
from scoring.data.id_lookup import Codes
from scoring.data.ids import IdEncoder
from scoring.data.messages import Message, Setting
from scoring.data.phrases import shown_names, zeros_lost
from scoring.data.schema import GROUP, PART
from scoring.metrics.context import Context
from scoring.metrics.unavailable import UnavailableError
from scoring.readers.named.columns import Coded
from scoring.readers.named.queries import Queries
from scoring.readers.published import PublicFiles, PublishedFile
from scoring.tables.cells import EXAMPLES, Table
from scoring.tasks.base import Judge
from scoring.tasks.imported.base import ImportedTask
from scoring.tasks.questions import faults

PROBE_ANSWERS = "probe_answers.csv"  # of an event log, whose probe.csv has every event
_NO_PARTS = Message("Leave the part out, or import the answers with ", Setting("part"), " or several values")


class KeyRows:
    """The rows of one or more files of answers."""

    def __init__(self, frame: pl.DataFrame, query: Codes, user: Coded | None) -> None:
        self.frame, self.query = frame, query
        if GROUP in frame:
            self.group = dense_ranks(frame[GROUP].to_numpy())
        else:
            self.group = dense_ranks(query if user is None else user.codes[query])

    def in_parts(self, parts: Sequence[str]) -> Flags:
        """Mark the rows that are in all of some parts."""
        rows = np.ones(len(self.frame), bool)
        for part in parts:
            if PART not in self.frame or not (rows := rows & (self.frame[PART] == part).to_numpy()).any():
                known = self.frame[PART].unique().sort().to_list() if PART in self.frame else []
                choices = f"Choose from: {shown_names(known)}" if known else _NO_PARTS
                raise UnavailableError(f"names the part {part!r}, which these answers lack", choices)
        return rows


class QueryJudge(Judge):
    """Knows the queries of qualifying.csv or of probe, in their published order."""

    def __init__(self, task: ImportedTask, public: PublicFiles, on: str) -> None:
        if not public.counts[on]:
            raise InputError("this split has no probe set, so there are no public answers to predict")
        self._task, self._schema, self._public, self._on = task, task.schema, public, on
        self.name = PROBE_ANSWERS if on == "probe" and task.schema.from_log else f"{on}.csv"
        self._asked = _coded(public.file(self.name), task.asked_columns)
        self.queries = Queries(task.query, self._asked[: len(task.query)])

    def __len__(self) -> int:
        return len(self.queries)

    @property
    def longest_list(self) -> int | None:
        return None

    def asked(self) -> pl.DataFrame:
        """Return the rows to predict, as text."""
        return self.queries.frame(slice(None))

    def _find_queries(self, table: Table, columns: Sequence[Coded]) -> Codes:
        """Return the query of each of a submission's rows. Refuse any other query, and the lack of one."""
        query = self.queries.find(columns, table.origin.note)
        if len(unknown := np.flatnonzero(query < 0)):
            cause = f"Predict only the queries of {self.name}"
            if 2 * len(unknown) > len(query):
                cause = "Were they made for another set or split, or with ids other than the published ones?"
            problem = f"{self.queries.text_of_row(columns, unknown[0])} is not in {self.name}"
            raise table.fault(unknown, problem, self._lost_zeros(columns) or cause)
        if len(absent := np.flatnonzero(np.bincount(query, minlength=len(self.queries)) == 0)):
            cause = "Every query needs a row" + (
                ", even one whose list is empty" if self._task.free_lists else ""
            )
            if absent[0] == len(self.queries) - len(absent):
                cause = faults.CUT_OFF
            examples = [self.queries.text(number) for number in absent[:EXAMPLES]]
            raise faults.missing(
                "query", examples, len(absent), self.name, self._lost_zeros(columns) or cause
            )
        return query

    def _lost_zeros(self, columns: Sequence[Coded]) -> str | None:
        for name, column, ids in zip(self.queries.names, columns, self.queries.ids, strict=True):
            if alike := ids.lookalikes(column.ids):
                return zeros_lost(f"ids of {name}", alike)
        return None

    def _key_rows(self, files: Sequence[PublishedFile]) -> KeyRows:
        schema = self._schema
        files = [self._public.file(self.name)] if self._on == "probe" else files
        header = files[0].header()
        text = [*schema.query, *([] if self._task.predicts_values else [str(schema.item)])]
        types: dict[str, pl.DataType] = dict.fromkeys(text, pl.String()) | dict.fromkeys(
            schema.values, pl.Float64()
        )
        types |= {name: kind for name, kind in ((GROUP, pl.Int64()), (PART, pl.String())) if name in header}
        gaps = [str(schema.item), *schema.values] if self._task.free_lists else []
        frame = pl.concat(block for file in files for block in file.frames(types, optional=gaps))
        query = self.queries.find([Coded.of(frame[name]) for name in schema.query])
        if query.min() < 0:
            raise files[0].damaged()
        return KeyRows(frame.drop(pl.selectors.by_index(range(len(schema.query)))), query, self._user)

    @cached_property
    def _user(self) -> Coded | None:
        return self.queries.column(self._schema.user) if self._schema.user else None

    def _context(self, users: int, item_ids: pl.Series) -> Context:
        """Return the public side for a key. No metric that fits needs to know who its users are."""
        public, has_items = self._public, "item" in self._schema.training
        return Context(
            scale=public.scale,
            user_ids=pl.int_range(users, eager=True),
            item_ids=item_ids,
            training=lambda: public.ratings("training") if has_items else None,
            is_fixed=True,
        )


def _coded(file: PublishedFile, names: Sequence[str]) -> list[Coded]:
    encoders = [IdEncoder() for _ in names]
    for frame in file.frames(dict.fromkeys(names, pl.String())):
        for encoder, column in zip(encoders, frame, strict=True):
            encoder.add(column)
    return [Coded(ids, codes) for codes, ids in map(IdEncoder.finish, encoders)]
