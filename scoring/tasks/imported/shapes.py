"""The shapes of an imported task: a value for each query, an order of given candidates, and a free list."""

from collections.abc import Sequence

import polars as pl

from scoring.data.arrays import Flags, Floats
from scoring.data.schema import Schema
from scoring.metrics.case import ValuesCase
from scoring.metrics.ordered_lists import OpenListsCase, OrdersCase
from scoring.metrics.registry import METRICS
from scoring.readers.published import PublicFiles
from scoring.readers.submissions import Rows
from scoring.tasks.base import BYTES_PER_LISTED_ITEM, BYTES_PER_ROW, SAMPLE_LIST_LENGTH, Judge
from scoring.tasks.imported.base import ImportedTask
from scoring.tasks.imported.list_judges import CandidateJudge, FreeListJudge, known_items
from scoring.tasks.imported.value_judge import ValueJudge

_MOST_LISTED_ITEMS = 250_000_000
_SEEN_ITEMS = {
    True: " Items that the user has in the public files are dropped, and those below move up.",
    False: " An item that the user has had before can be right.",
}
_NEED_USERS_HISTORIES = ("rscore", "diversity", "serendipity")


class ImportedValues(ImportedTask):
    """An answer is a number, or one for each part."""

    case: type[ValuesCase] = ValuesCase
    model, model_needs = "mean", "rating"

    def __init__(self, schema: Schema, metrics: Sequence[str] = ()) -> None:
        super().__init__(schema, metrics)
        self.submission_columns = (
            *self.query,
            *(schema.values if len(schema.values) > 1 else ["prediction"]),
        )

    def _can_fit(self) -> bool:
        return super()._can_fit() and len(self.schema.values) == 1

    def _unfit_metrics(self) -> tuple[str, ...]:
        beyond_accuracy = [name for name, metric in METRICS.items() if not metric.can_be_headline]
        of_items = [name for name in METRICS if name.startswith(("item_", "head_", "tail_", "ips_"))]
        return (*_NEED_USERS_HISTORIES, *beyond_accuracy, *([] if self.schema.item else of_items))

    def _bytes_per_row(self, rows: int) -> int:
        return BYTES_PER_ROW * len(self.submission_columns) // 2

    def check(self, rows: Rows, public: PublicFiles) -> None:
        """Refuse one column of predictions that breaks a rule of this task, or add notes to it."""

    def judge(self, public: PublicFiles, on: str) -> Judge:
        return ValueJudge(self, public, on, self.check)

    def sample(self, public: PublicFiles) -> dict[str, pl.Expr]:
        return dict.fromkeys(self.submission_columns[len(self.query) :], pl.lit(sum(public.scale or ()) / 2))


class _ImportedLists(ImportedTask):
    value_word = "grade"
    model, model_needs = "popular", "item"
    answer_rule = "A grade is 0 for a wrong item, and above 0 for a right one"
    own_settings = frozenset({"empty"})

    @staticmethod
    def is_answer(values: Floats) -> Flags:
        return values >= 0


class ImportedCandidates(_ImportedLists):
    """An answer is a grade for each of a query's candidates."""

    case = OrdersCase

    def __init__(self, schema: Schema, metrics: Sequence[str] = ()) -> None:
        super().__init__(schema, metrics)
        self.submission_columns = (*self.asked_columns, "score")

    @property
    def asked_columns(self) -> tuple[str, ...]:
        return (*self.query, str(self.schema.item))

    def _unfit_metrics(self) -> tuple[str, ...]:
        return _NEED_USERS_HISTORIES

    def judge(self, public: PublicFiles, on: str) -> Judge:
        return CandidateJudge(self, public, on)

    def sample(self, public: PublicFiles) -> dict[str, pl.Expr]:
        return {"score": pl.lit(0)}


class ImportedFreeLists(_ImportedLists):
    """An answer is a set of right items, perhaps with grades, and perhaps empty."""

    case = OpenListsCase
    own_settings = frozenset({"empty", "drop_seen"})

    def __init__(self, schema: Schema, metrics: Sequence[str] = ()) -> None:
        super().__init__(schema, metrics)
        self.submission_columns = (*self.query, str(schema.item))
        if schema.from_log:
            self.unit = self.owners = "users"
            self.submission_help += " List only the items of items.csv."
        if schema.user:
            self.submission_help += _SEEN_ITEMS[schema.drop_seen]

    def _unfit_metrics(self) -> tuple[str, ...]:
        return (*_NEED_USERS_HISTORIES, "auc", "fpr")

    def list_limit(self, queries: int) -> int:
        """Return how many items a list may hold: fewer, down to 50, where all would pass 250 million."""
        return min(self.longest_list, max(50, _MOST_LISTED_ITEMS // max(queries, 1)))

    def _bytes_per_row(self, rows: int) -> int:
        return BYTES_PER_ROW + self.list_limit(rows) * BYTES_PER_LISTED_ITEM

    def judge(self, public: PublicFiles, on: str) -> Judge:
        return FreeListJudge(self, public, on, self.list_limit(public.counts["qualifying"]))

    def sample(self, public: PublicFiles) -> dict[str, pl.Expr]:
        items = known_items(public, self.schema).head(1000)
        listed = " ".join(items.filter(items.str.contains(r"^[\w@#:.-]+$")).head(SAMPLE_LIST_LENGTH))
        return {str(self.schema.item): pl.lit(listed or None, pl.String)}
