"""The judges of imported contests that ask for an order of given candidates, or for a free list."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache, cached_property, partial
from pathlib import Path

import numpy as np
import polars as pl

from scoring.data.arrays import Flags, Integers, pack, run_starts
from scoring.data.chunks import chunks
from scoring.data.errors import InputError
from scoring.data.id_lookup import Codes, Ids, positions
from scoring.data.ids import whole_numbers
from scoring.data.numbers import plain_integers
from scoring.data.pair_keys import search
from scoring.data.phrases import counted, id_text, shown, zeros_restored
from scoring.data.schema import Schema
from scoring.data.settings import MetricSettings
from scoring.data.text_index import TextIndex
from scoring.metrics import Evaluation, Metric, Truth, parse_metric
from scoring.metrics.case import Case
from scoring.metrics.inputs import Groups
from scoring.metrics.ordered_lists import Block, NumberedLists, OrderedLists
from scoring.metrics.registry import ALL
from scoring.readers.named.answers import WHOLE_CELLS, refuse_repeated_lists, repeated
from scoring.readers.named.columns import Coded, KnownIdColumn, ListColumn, NumberColumn
from scoring.readers.named.submission_form import lists_form
from scoring.readers.named.table import open_named
from scoring.readers.published import PublicFiles, PublishedFile
from scoring.readers.submissions import Rows
from scoring.tables.cells import EXAMPLES
from scoring.tables.limits import EXEMPT_BYTES_PER_ITEM
from scoring.tables.printed import RESIDUES
from scoring.tasks.base import Key
from scoring.tasks.imported.base import ImportedTask
from scoring.tasks.imported.query_judge import QueryJudge
from scoring.tasks.imported.sent_lists import SentLists
from scoring.tasks.predictions import ListPredictions, Predictions
from scoring.tasks.questions import faults
from scoring.tasks.questions.direction import note_direction
from scoring.tasks.questions.question import SPARE_ROWS

KNOWN_ITEMS = "known_items.csv"
# No cell can hold either, since cells are trimmed: what an empty answer names, and any item that no file names.
_NO_ITEM, _ANY_OTHER = " ", "  "
HARDLY_ANY = 0.05
_NO_ITEMS = "|".join([*RESIDUES, r":[0-9]*\.[0-9]+$"])


def known_items(public: PublicFiles, schema: Schema) -> pl.Series:
    """Return the items that public files name, in their order."""
    name = "items.csv" if schema.from_log else KNOWN_ITEMS
    if name not in public.names:
        return pl.Series("item", [], pl.String)
    return pl.concat(public.file(name).frames({"item": pl.String()})).to_series()


class _ListJudge(QueryJudge):
    """To the metrics, a user is a query."""

    _known: Ids  # the items that public files name
    _most_items: int  # in all of a submission's lists

    def read(self, path: Path, *, max_bytes: int, accepted: bool, metrics: Iterable[str]) -> Predictions:
        sent = self._sent(path, max_bytes, may_split=True) or self._sent(path, max_bytes, may_split=False)
        assert sent is not None
        lists = self._checked(sent, metrics)
        return ListPredictions(self._on, sent.table.notes, lists)

    def _sent(self, path: Path, max_bytes: int, *, may_split: bool) -> SentLists | None:
        """Read the lists as they are written. Return None if cells were split that prove to be single ids."""
        most = self._most_items + SPARE_ROWS
        due = self._most_items * EXEMPT_BYTES_PER_ITEM
        with open_named(path, max_bytes=max_bytes, max_rows=most, due_bytes=due) as source:
            form = lists_form(source, self._schema)
            ids = list(map(KnownIdColumn, form.query, self.queries.ids))
            split = may_split and form.has_list_cells
            listed = ListColumn(form.items, split=split, known=self._known.text, max_items=most)
            what = "rank" if form.lowest_is_best else "score"
            numbers = [
                NumberColumn(column, what, beside=form.items[0], infinite=True) for column in form.values
            ]
            table = source.read([*ids, listed, *numbers])
        query = self._find_queries(table, [column.finish() for column in ids])
        (lengths, items), rank = listed.finish(), None
        if len(query) > len(self.queries) and (lengths.max() > 1 or len(form.items) > 1):
            refuse_repeated_lists(table, self.queries, query, items if split else None)
            return None
        if not may_split:
            table.origin.note(WHOLE_CELLS)
        for column in numbers:
            written, filled = column.finish(), lengths > 0
            if np.isfinite(written[filled]).all() and filled.any():
                rows = Rows(table, None, None, written, form.values[0], form.lowest_is_best)
                header = self._task.submission_columns[: len(ids) + 1]
                note_direction(rows, query[filled], written[filled], header=header)
            rank = np.where(filled, written if form.lowest_is_best else -written, np.inf)
        return SentLists(table, len(self.queries), query, lengths, items, rank)

    @abstractmethod
    def _checked(self, sent: SentLists, metrics: Iterable[str]) -> OrderedLists:
        """Mend the lists' ids, and refuse or note what breaks the task's rules."""

    def _find_items(self, sent: SentLists) -> Codes:
        """Return the place of each listed id among the known ones, or -1."""
        numbers, restored = Coded(sent.lists.ids, np.zeros(0, np.int32)).among(self._known)
        if restored:
            sent.table.origin.note(zeros_restored("item ids"))
        return numbers

    def _require_known(self, sent: SentLists, file: str, cause: str) -> None:
        numbers = self._find_items(sent)
        if (numbers < 0).any():
            cells = sent.cells_with(numbers < 0)
            item = sent.lists.ids[int(sent.lists.item[cells[0]])]
            if alike := self._known.lookalikes(sent.lists.ids):
                cause = (
                    f"Without their leading zeros, {' and '.join(map(id_text, alike))} cannot be told apart"
                )
            raise sent.table.fault(
                sent.rows(cells), f"item {id_text(item)} is not in {file}", cause, such="entries"
            )
        sent.rename(numbers, self._known.text)

    def _as_listed(self, right: pl.Series) -> pl.Series:
        """Spell a key's items as they are once a list that names them has been read."""
        return right

    def restore(self, columns: pl.DataFrame) -> Predictions:
        return ListPredictions.of_columns(self._on, columns)

    def glimpse(self, predictions: Predictions, rows: int) -> pl.DataFrame:
        assert isinstance(predictions, ListPredictions)
        lists = predictions.lists
        cells = np.arange(min(rows, len(lists.item)))
        owner = np.searchsorted(lists.starts, cells, side="right") - 1
        score = -cells if lists.tied is None else -np.cumsum(~lists.tied[:rows], dtype=np.int64)
        return pl.DataFrame({"score": score, "item": lists.ids.gather(lists.item[:rows]), "owner": owner})

    def key(self, files: Sequence[PublishedFile], settings: MetricSettings) -> Key:
        rows, schema = self._key_rows(files), self._schema
        if schema.from_log:  # whose split has left out the events with too low a rating
            settings = replace(settings, relevant=None)
        right = self._as_listed(rows.frame[str(schema.item)]).fill_null(_NO_ITEM)
        item_ids = pl.concat([right, self._known.text, pl.Series([_ANY_OTHER])]).unique(maintain_order=True)
        item = (index := TextIndex(item_ids)).find(right)
        grades = rows.frame[schema.values[0]].fill_null(0).to_numpy() if schema.values else right != _NO_ITEM
        grades = np.asarray(grades, np.float64)
        group = np.zeros(len(self.queries), np.int32)
        group[rows.query] = rows.group
        groups, order = Groups(group, int(rows.group.max()) + 1), np.argsort(pack(rows.query, item))
        order = order[run_starts(rows.query[order], item[order])]  # two spellings may now be one item
        context = self._context(len(self.queries), item_ids)

        @cache
        def truth_within(parts: tuple[str, ...]) -> Truth:
            kept = order[rows.in_parts(parts)[order]]
            return Truth(
                rows.query[kept], item[kept], grades[kept], groups, empty_counts=schema.empty == "zero"
            )

        def case(lists: NumberedLists, parts: tuple[str, ...]) -> Case:
            return self._task.case(truth_within(parts), lists, settings, context)  # type: ignore[arg-type]

        def evaluate(predictions: Predictions) -> Evaluation:
            assert isinstance(predictions, ListPredictions)
            numbers = index.find(predictions.lists.ids)
            lists = NumberedLists(predictions.lists, np.where(numbers < 0, len(item_ids) - 1, numbers))
            return Evaluation(self._task.metrics, case(lists, ()), partial(case, lists))

        return evaluate


class CandidateJudge(_ListJudge):
    """Each list must hold its query's candidates, once each."""

    def __init__(self, task: ImportedTask, public: PublicFiles, on: str) -> None:
        super().__init__(task, public, on)
        items = self._asked[-1]
        self._known = Ids(items.ids)
        self._candidates = np.sort(pack(self.queries.of_row, items.among(self._known)[0][items.codes]))
        self._most_items = 2 * len(self)

    def __len__(self) -> int:
        return len(self._candidates)

    @property
    def longest_list(self) -> int:
        return int(np.bincount(self.queries.of_row).max())

    def asked(self) -> pl.DataFrame:
        items = self._known.text.gather(self._candidates & 0xFFFFFFFF).alias(str(self._schema.item))
        return self.queries.frame(self._candidates >> 32).hstack([items])

    def _checked(self, sent: SentLists, metrics: Iterable[str]) -> OrderedLists:
        self._require_known(sent, self.name, "List only each query's own candidates, by their published ids")
        for block, keys in sent.keyed_blocks():
            first, last = np.searchsorted(
                self._candidates, [block.queries.start << 32, block.queries.stop << 32]
            )
            if not np.array_equal(np.sort(keys), self._candidates[first:last]):
                raise self._mismatch(sent)
        return sent.finish()

    def _mismatch(self, sent: SentLists) -> InputError:
        keys = np.concatenate([keys for _, keys in sent.keyed_blocks()])
        rows = sent.rows(np.arange(len(keys)))
        order = np.argsort(rows, kind="stable")
        keys, rows = keys[order], rows[order]
        places = search(self._candidates, keys)
        if len(strange := np.flatnonzero(places < 0)):
            problem = f"{self._pair(keys[strange[0]])} is not in {self.name}"
            return sent.table.fault(
                rows[strange], problem, "List only each query's own candidates", such="entries"
            )
        counts = np.bincount(places, minlength=len(self))
        if counts.max() > 1:
            return repeated(
                sent.table, keys, rows, lambda at: self._pair(keys[at]), "List each candidate once"
            )
        absent = self._candidates[counts == 0]
        cause = faults.CUT_OFF if sent.table.ends_mid_line else "Put all of a query's candidates in order"
        return faults.missing(
            "candidate", list(map(self._pair, absent[:EXAMPLES])), len(absent), self.name, cause
        )

    def _pair(self, key: int) -> str:
        item = self._known.text[int(key & 0xFFFFFFFF)]
        return f"{self.queries.text(key >> 32)}, {self._schema.item} {id_text(item)}"


class FreeListJudge(_ListJudge):
    """A list may hold any id, unless the split has a catalogue. Public files only mend ids and give notes."""

    def __init__(self, task: ImportedTask, public: PublicFiles, on: str, list_limit: int) -> None:
        super().__init__(task, public, on)
        self._known, self._limit = Ids(known_items(public, task.schema)), list_limit
        self._most_items = len(self) * list_limit

    def _checked(self, sent: SentLists, metrics: Iterable[str]) -> OrderedLists:
        lengths = sent.lists.lengths
        if len(long := np.flatnonzero(lengths > self._limit)):
            problem = f"the list of {self.queries.text(long[0])} has {lengths[long[0]]:,} items"
            rows = sent.rows(sent.lists.starts[long])
            raise sent.table.fault(
                rows, f"{problem}, and the limit is {self._limit:,}", "Keep the best", such="lists"
            )
        if self._schema.from_log:
            self._require_known(
                sent, "items.csv", "Recommend only items of that catalogue, by their published ids"
            )
        else:
            self._mend_ids(sent)
        _note_repeats(sent)
        lists = sent.finish(
            partial(self._seen, self._known.find(sent.lists.ids), sent) if self._schema.drop_seen else None
        )
        if dropped := len(sent.lists.item) - len(lists.item):
            what = counted(dropped, "listed item")
            sent.table.origin.note(
                f"dropped {what} that the user already has in the public files; those below moved up"
            )
        deepest = max((depth(parse_metric(name)) for name in metrics if name != ALL), default=0)
        if short := int(np.count_nonzero(lists.lengths < deepest)):
            sent.table.origin.note(
                f"{short:,} of {len(lengths):,} lists have fewer than the {deepest:,} items that the metric looks at"
            )
        return lists

    def _are_plain(self, written: pl.Series) -> bool:
        """Say whether ids are integers that need no mending."""
        return (self._known.are_integers or not len(self._known)) and plain_integers(written) is not None

    def _mended(self, written: pl.Series, numbers: Codes) -> pl.Series:
        """Spell ids as the known ones at their `numbers`, and the others as whole numbers where they are such."""
        mended = whole_numbers(written)
        if (found := numbers >= 0).any():
            mended = mended.scatter(np.flatnonzero(found), self._known.text.gather(numbers[found]))
        return mended

    def _as_listed(self, right: pl.Series) -> pl.Series:
        written = right.drop_nulls()
        if self._schema.from_log or self._are_plain(written) or written.is_empty():
            return right
        written = written.unique()
        mended = self._mended(written, self._known.match(written)[0])
        changed = written != mended
        return right.replace(written.filter(changed), mended.filter(changed)) if changed.any() else right

    def _mend_ids(self, sent: SentLists) -> None:
        """Spell ids as public files do, and note lists whose ids look like no item's."""
        written, numbers = sent.lists.ids, self._find_items(sent)
        found = numbers >= 0
        if not self._are_plain(written):
            mended = self._mended(written, numbers)
            ids = Coded.of(mended)
            sent.rename(ids.codes, ids.ids)
            if len(odd := mended.filter(~found & mended.str.contains(_NO_ITEMS).to_numpy())):
                sent.table.origin.note(
                    f"{counted(len(odd), 'listed id')}, such as {shown(odd[0])}, may be no item at all"
                )
        if len(self._known) and len(written) and found.mean() < HARDLY_ANY:
            sent.table.origin.note(
                f"hardly any listed item is in the public files: these lists have ids such as "
                f"{shown(written.filter(~found)[0])}, and the files have {shown(self._known.text[0])}"
            )

    def _seen(self, numbers: Integers, sent: SentLists, block: Block) -> Flags:
        """Mark the cells whose item the query's user has in the public files. `numbers` finds ids among the known."""
        assert self._user is not None
        item = numbers[sent.lists.item[block.cells]]
        return (item >= 0) & (
            search(self._public_pairs, pack(self._user.codes[block.owner], item.clip(0))) >= 0
        )

    @cached_property
    def _public_pairs(self) -> Integers:
        assert self._user is not None
        pairs = []
        for name in ("training", "probe") if self._schema.from_log and self._on != "probe" else ("training",):
            ratings = self._public.fresh_ratings(name)
            users, items = positions(ratings.user_ids, self._user.ids), self._known.find(ratings.item_ids)
            for rows in chunks(len(ratings), times=16):
                user, item = users[ratings.user[rows]], items[ratings.item[rows]]
                pairs.append(pack(user, item)[(user >= 0) & (item >= 0)])
        return np.sort(np.concatenate(pairs))


def depth(metric: Metric) -> int:
    """Return how far a metric looks down every list. The parts of a sum may each need another length."""
    return min((depth(summand) for _, summand in metric.summands), default=metric.k or 0)


def _note_repeats(sent: SentLists) -> None:
    count, first = sent.lists.count_repeats()
    if count:
        sent.table.origin.note(
            f"{counted(count, 'item')} repeated within a list (one on "
            f"{sent.table.where(sent.rows(np.array([first]))[0])}): a repeat keeps its place and earns nothing"
        )
