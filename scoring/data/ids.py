"""Gives each distinct id a dense number. Ids are text: `007` is not `7`."""

from collections.abc import Callable
from decimal import Decimal
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from scoring.data.chunks import chunks, in_parallel
from scoring.data.growing import GrowingArray
from scoring.data.numbers import plain_integers
from scoring.data.phrases import shown
from scoring.data.text_index import TextIndex

_STEP = 1 << 20
_FEWEST_FOR_AN_INDEX = 100_000
_INTEGER = r"^(0|-?[1-9][0-9]*)$"
_WITH_POINT = r"^(0|-?[1-9][0-9]*)\.0+$"
_EXPONENT = r"^-?[0-9]([.,][0-9]{1,40})?[eE]\+[0-9]{1,2}$"
_GROUPED = r"^[1-9][0-9]{0,2}([,.'\s][0-9]{3})+$"
_PRINTED = r"^(np\.\w+|tensor|array)\(|^[\[({][\d\s,.]+[\])}]$|^\[.*', '|^(c\(|\[\()\d+,"
_LISTED = r"^\d+([ ,;|] ?\d+)+$|^\w+:[\d.]+( \w+:[\d.]+)+$"
WORDS_FOR_NOTHING = ["NaN", "nan", "NULL", "null", "None", "NA", "N/A", "n/a", "#N/A", "<NA>", "\\N"]
# Spreadsheets round to an exponent from this size on; a float keeps every digit below the second.
_SPREADSHEET_ROUNDS = 10**11
_FLOAT_IS_EXACT = 2**53


def whole_numbers(cells: pl.Series) -> pl.Series:
    """Write `12.0` and `1.2e+01` as `12`. Other cells, and those that have lost digits, stay as they are."""
    cells = cells.cast(pl.String).str.replace(_WITH_POINT, "$1")
    spelt = cells.filter(cells.str.contains(_EXPONENT)).unique().to_list()
    return cells.replace(spelt, list(map(_whole, spelt))) if spelt else cells


def _whole(cell: str) -> str:
    value = Decimal(cell.replace(",", "."))
    every_digit = int(value.as_tuple().exponent) <= 0 and abs(value) < _FLOAT_IS_EXACT
    exact = value == value.to_integral_value() and (every_digit or abs(value) < _SPREADSHEET_ROUNDS)
    return str(int(value)) if exact else cell


def rounded_ids(ids: pl.Series) -> pl.Series:
    """Return the ids that a spreadsheet has turned into something like `9,78292E+12`."""
    return ids.filter(ids.str.contains(_EXPONENT))


def id_warnings(role: str, ids: pl.Series) -> list[str]:
    """Return a warning if some of these distinct ids seem not to be what their owner meant."""

    def warning(some: pl.Series, doubt: str) -> list[str]:
        return [f"{len(some):,} {role} id(s), such as {shown(some[0])}, {doubt}"]

    odd = ids.filter(~ids.str.contains("^-?[0-9]+$"))
    if odd.is_empty():
        return []
    if len(rounded := rounded_ids(odd)):
        harm = f"different {role}s may now share an id. Use the original file if you have it"
        return warning(rounded, f"were rounded by a spreadsheet, so {harm}")
    if len(nothing := odd.filter(odd.is_in(WORDS_FOR_NOTHING))):
        return [f"the {role} id {shown(nothing[0])} may mean a missing value, but was read as one {role}"]
    if len(printed := odd.filter(odd.str.contains(_PRINTED))):
        doubt = "look like what a program prints for a list or an array, but each was read as one"
        return warning(printed, f"{doubt} {role}. Write one plain id in each row")
    are_grouped = odd.str.contains(_GROUPED).all()
    if odd.str.contains(_LISTED).all() and not are_grouped:
        advice = f"If they are lists, write one row for each {role}"
        return warning(odd, f"could be lists, but each was read as one {role}. {advice}")
    if are_grouped or (len(odd) <= max(3, len(ids) // 100) and 2 * len(odd) < len(ids)):
        return warning(odd, "are not plain integers. They were read as written; check that they are ids")
    folded = ids.str.normalize("NFKC").str.to_lowercase()
    if len(alike := ids.filter(folded.is_duplicated())):
        return [
            f"{len(alike):,} {role} ids, such as {shown(alike[0])}, differ from another only in case or in "
            f"Unicode form. They were read as different {role}s"
        ]
    return []


def respelt(ids: pl.Series) -> pl.Series | None:
    """Return the ids as integers, if a program wrote a column of integers as floats."""
    if not ids.str.contains(r"\.0+$|[eE]\+").any():
        return None
    whole = whole_numbers(ids)
    return whole if whole.str.contains(_INTEGER).all() else None


class IdEncoder:
    """Numbers a column of ids that comes in pieces. While all are small integers, it needs no hashing."""

    def __init__(self) -> None:
        self._codes = GrowingArray(np.int32)
        self._categories: pl.Categorical | None = None
        self._seen: list[pl.Series] = []
        self._count = self._met_again = 0
        self._index: tuple[TextIndex, NDArray[np.uint32]] | None = None
        self.respelt_example: str | None = None  # an id that is written as a float, and read as an integer

    def add(self, cells: pl.Series) -> None:
        if self._categories is None:
            if cells.is_empty():
                return
            if (integers := plain_integers(cells)) is not None:
                values = integers.to_numpy()
                if values.min(initial=0) >= 0 and values.max(initial=0) < 2**31:
                    self._codes.extend(values)
                    return
            self._categories = pl.Categorical(pl.Categories.random())
            _renumber(self._codes.view(), lambda part: self._encode(pl.Series(part)))
        self._codes.extend(self._encode(cells))

    def _encode(self, cells: pl.Series) -> NDArray[np.uint32]:
        """Look text up in an index of the ids so far, which is twice as quick as numbering it again."""
        if self._index is None:
            return self._categorise(cells)
        index, indexed = self._index
        places = index.find(cells)
        codes = indexed.take(places)
        if (missed := places < 0).any():
            codes[missed] = self._categorise(cells.filter(missed))
        return codes

    def _categorise(self, cells: pl.Series) -> NDArray[np.uint32]:
        assert self._categories is not None
        encoded = cells.cast(pl.String).cast(self._categories)
        codes, before = encoded.to_physical(), self._count
        if (new := codes >= before).any():
            self._seen.append(encoded.filter(new).unique())
            self._count = int(codes.to_numpy().max()) + 1
        self._met_again += len(cells) - (self._count - before)
        if self._met_again > max(2 * self._count, _FEWEST_FOR_AN_INDEX):
            seen, self._met_again = pl.concat(self._seen), 0
            self._index = TextIndex(seen.cast(pl.String)), seen.to_physical().to_numpy()
        return codes.to_numpy()

    def finish(self) -> tuple[NDArray[np.int32], pl.Series]:
        """Return the number of each row's id, and the ids in their order."""
        codes = self._codes.finish()
        size = int(codes.max(initial=0)) + 1
        # A look-up table is the fastest, unless the integers are so far apart that it would be huge.
        is_sparse = self._categories is None and size > max(4 * len(codes), 1 << 22)
        if self._categories is None:
            old = _distinct(codes, size, is_sparse)
            ids, new = old.cast(pl.String), np.arange(len(old), dtype=np.uint32)
        else:
            seen = pl.concat(self._seen)
            old, names = seen.to_physical(), seen.cast(pl.String)
            if (whole := respelt(names)) is not None:
                self.respelt_example, names = names.filter(names != whole).sort()[0], whole
            ids, new = _ranked(names)
        if is_sparse:
            _renumber(codes, lambda part: pl.Series(part).replace_strict(old, pl.Series(new)), 8 * _STEP)
        else:
            table = np.zeros(size, np.int32)
            table[old.to_numpy()] = new
            _look_up(codes, table)
        return codes, ids


def _stretches(codes: NDArray[np.int32], step: int = _STEP) -> list[NDArray[np.int32]]:
    """Divide a column into views, so that no temporary array is as long as all of it."""
    return np.split(codes, range(step, len(codes), step))


def _renumber(codes: NDArray[np.int32], change: Callable[[Any], Any], step: int = _STEP) -> None:
    for part in _stretches(codes, step):
        part[:] = change(part)


def _look_up(codes: NDArray[np.int32], table: NDArray[np.int32]) -> None:
    def replace(rows: slice) -> None:
        codes[rows] = table.take(codes[rows])

    in_parallel(replace, chunks(len(codes), times=4))


def _distinct(codes: NDArray[np.int32], size: int, is_sparse: bool) -> pl.Series:
    if is_sparse:
        return pl.concat(pl.Series(part).unique() for part in _stretches(codes, 8 * _STEP)).unique().sort()
    present = np.zeros(size, bool)
    for part in _stretches(codes):
        present[part] = True
    return pl.Series(np.flatnonzero(present))


def _ranked(names: pl.Series) -> tuple[pl.Series, NDArray[np.uint32]]:
    """Return the distinct names in order, and each name's place among them."""
    keys = names
    if names.str.contains(_INTEGER).all():
        keys = names.cast(pl.Int128, strict=False)
        if keys.null_count():
            keys = names.str.len_bytes().cast(pl.String).str.zfill(8) + names
    ranks = (keys.rank("dense") - 1).to_numpy()
    firsts = np.empty(int(ranks.max()) + 1, np.uint32)
    firsts[ranks] = np.arange(len(ranks))
    return names.gather(firsts).alias(""), ranks
