"""Gives each distinct id a dense number. Ids are text: `007` is not `7`."""

from decimal import Decimal

import numpy as np
import polars as pl
from numpy.typing import NDArray

from scoring.data.growing import GrowingArray
from scoring.data.numbers import plain_integers
from scoring.data.phrases import shown

_STEP = 1 << 20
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
    return cells.replace(spelt, [_whole(cell) for cell in spelt]) if spelt else cells


def _whole(cell: str) -> str:
    value = Decimal(cell.replace(",", "."))
    every_digit = int(value.as_tuple().exponent) <= 0 and abs(value) < _FLOAT_IS_EXACT
    exact = value == value.to_integral_value() and (every_digit or abs(value) < _SPREADSHEET_ROUNDS)
    return str(int(value)) if exact else cell


def rounded_ids(ids: pl.Series) -> pl.Series:
    """The ids that a spreadsheet has turned into something like `9,78292E+12`."""
    return ids.filter(ids.str.contains(_EXPONENT))


def id_warnings(role: str, ids: pl.Series) -> list[str]:
    """Signs that some of these distinct ids are not what their owner meant."""
    odd = ids.filter(~ids.str.contains("^-?[0-9]+$"))
    if odd.is_empty():
        return []
    if len(rounded := rounded_ids(odd)):
        return [
            f"{len(rounded):,} {role} id(s), such as {shown(rounded[0])}, were rounded by a spreadsheet, "
            f"so different {role}s may now share an id. Use the original file if you have it"
        ]
    if len(nothing := odd.filter(odd.is_in(WORDS_FOR_NOTHING))):
        return [f"the {role} id {shown(nothing[0])} may mean a missing value, but was read as one {role}"]
    if len(printed := odd.filter(odd.str.contains(_PRINTED))):
        return [
            f"{len(printed):,} {role} id(s), such as {shown(printed[0])}, look like what a program prints for "
            f"a list or an array, but each was read as one {role}. Write one plain id in each row"
        ]
    few = len(odd) <= max(3, len(ids) // 100) and 2 * len(odd) < len(ids)
    if odd.str.contains(_LISTED).all() and not odd.str.contains(_GROUPED).all():
        return [
            f"{len(odd):,} {role} id(s), such as {shown(odd[0])}, could be lists, but each was read as one "
            f"{role}. If they are lists, write one row for each {role}"
        ]
    if few or odd.str.contains(_GROUPED).all():
        return [
            f"{len(odd):,} {role} id(s), such as {shown(odd[0])}, are not plain integers. "
            "They were read as written; check that they are ids"
        ]
    folded = ids.str.normalize("NFKC").str.to_lowercase()
    alike = ids.filter(folded.is_duplicated())
    if len(alike):
        return [
            f"{len(alike):,} {role} ids, such as {shown(alike[0])}, differ from another only in case or in "
            f"Unicode form. They were read as different {role}s"
        ]
    return []


def respelt(ids: pl.Series) -> pl.Series | None:
    """The ids as integers, if a program wrote a column of integers as floats."""
    if not ids.str.contains(r"\.0+$|[eE]\+").any():
        return None
    whole = whole_numbers(ids)
    return whole if whole.str.contains(_INTEGER).all() else None


class IdEncoder:
    """Takes a column of ids in pieces.

    While all are small integers it stores them as they are, and needs no hashing.
    """

    def __init__(self) -> None:
        self._codes = GrowingArray(np.int32)
        self._categories: pl.Categorical | None = None
        self._seen: list[pl.Series] = []
        self._count = 0
        # An id that was written as a float, and is read as an integer.
        self.respelt_example: str | None = None

    def add(self, cells: pl.Series) -> None:
        if self._categories is None:
            integers = plain_integers(cells)
            if integers is not None:
                values = integers.to_numpy()
                if values.min(initial=0) >= 0 and values.max(initial=0) < 2**31:
                    self._codes.extend(values)
                    return
            self._categories = pl.Categorical(pl.Categories.random())
            earlier = self._codes.filled
            for start in range(0, len(earlier), _STEP):
                earlier[start : start + _STEP] = self._encode(pl.Series(earlier[start : start + _STEP]))
        self._codes.extend(self._encode(cells))

    def _encode(self, cells: pl.Series) -> NDArray[np.uint32]:
        assert self._categories is not None
        encoded = cells.cast(pl.String).cast(self._categories)
        codes = encoded.to_physical()
        if (new := codes >= self._count).any():
            self._seen.append(encoded.filter(new).unique())
            self._count = int(codes.to_numpy().max()) + 1
        return codes.to_numpy()

    def finish(self) -> tuple[NDArray[np.int32], pl.Series]:
        """The number of each row's id, and the ids in their order."""
        codes = self._codes.finish()
        top = int(codes.max(initial=0))
        if self._categories is not None:
            seen = pl.concat(self._seen)
            written = seen.cast(pl.String)
            names = respelt(written)
            if names is None:
                names = written
            else:
                self.respelt_example = written.filter(written != names).sort()[0]
            ids, ranks = _ranked(names)
            numbers = np.zeros(top + 1, np.int32)
            numbers[seen.to_physical().to_numpy()] = ranks
        elif top <= max(4 * len(codes), 1 << 22):
            present = np.zeros(top + 1, bool)
            for start in range(0, len(codes), _STEP):
                present[codes[start : start + _STEP]] = True
            values = np.flatnonzero(present)
            ids = pl.Series(values).cast(pl.String)
            numbers = np.zeros(top + 1, np.int32)
            numbers[values] = np.arange(len(values))
        else:
            return codes, _number_sparse(codes)
        for start in range(0, len(codes), _STEP):
            codes[start : start + _STEP] = numbers.take(codes[start : start + _STEP])
        return codes, ids


def _number_sparse(codes: NDArray[np.int32]) -> pl.Series:
    """Renumber integers that are too far apart for a look-up table."""
    step = 8 * _STEP
    values = pl.Series(dtype=pl.Int32)
    for start in range(0, len(codes), step):
        values = pl.concat([values, pl.Series(codes[start : start + step])]).unique()
    values = values.sort()
    numbers = pl.Series(np.arange(len(values), dtype=np.int32))
    for start in range(0, len(codes), step):
        codes[start : start + step] = pl.Series(codes[start : start + step]).replace_strict(values, numbers)
    return values.cast(pl.String)


def _ranked(names: pl.Series) -> tuple[pl.Series, NDArray[np.uint32]]:
    """The distinct names in order, and each name's place among them."""
    keys = names
    if names.str.contains(_INTEGER).all():
        keys = names.cast(pl.Int128, strict=False)
        if keys.null_count():
            keys = names.str.len_bytes().cast(pl.String).str.zfill(8) + names
    ranks = (keys.rank("dense") - 1).to_numpy()
    firsts = np.empty(int(ranks.max()) + 1, np.uint32)
    firsts[ranks] = np.arange(len(ranks))
    return names.gather(firsts).alias(""), ranks
