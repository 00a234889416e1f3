"""Numbers as people spell them: decimal commas, marks between thousands, typographic signs."""

from collections.abc import Callable

import polars as pl

from scoring.data.errors import InputError
from scoring.data.messages import Place

_TWO_WAYS = r"^[+-]?[1-9]\d{0,2}[.,]\d{3}$"
_SPELLINGS = {
    ".": r"^[+-]?([1-9]\d{0,2}(,\d{3})+(\.\d*)?|\d*\.\d+([eE][+-]?\d+)?)$",
    ",": r"^[+-]?([1-9]\d{0,2}(\.\d{3})+(,\d*)?|\d*,\d+([eE][+-]?\d+)?)$",
}
Locate = Callable[[int], Place]  # gives the place of a row


def null_unless(wanted: pl.Series, values: pl.Series) -> pl.Series:
    """Return the values, with null for those that are not wanted."""
    return values if wanted.all(ignore_nulls=False) else values.set(~wanted.fill_null(False), None)


def plain_integers(cells: pl.Series) -> pl.Series | None:
    """Return the cells as Int64, if every one is an integer that reads the same when it is written back."""
    if cells.null_count() or cells.dtype == pl.UInt64:
        return None
    if cells.dtype.is_integer():
        return cells.cast(pl.Int64)
    if cells.dtype != pl.String or (len(cells) and not cells[0].lstrip("-").isdigit()):
        return None
    values = cells.cast(pl.Int64, strict=False)
    if values.null_count():
        return None
    # Only a cell that starts with a sign or a zero sorts before "1".
    doubtful = cells < "1"
    if doubtful.any() and not (values.filter(doubtful).cast(pl.String) == cells.filter(doubtful)).all():
        return None
    return values


def narrowed(cells: pl.Series) -> pl.Series:
    """Return the cells as Int64 if all are plain integers, which are looked up many times faster than text."""
    integers = plain_integers(cells)
    return cells if integers is None else integers


class NumberReader:
    """Reads a column piece by piece, and remembers which decimal mark it has shown."""

    def __init__(self, decimal: str | None = None, *, comma_likely: bool = False, advice: str = "") -> None:
        self._given, self._comma_likely, self._advice = decimal, comma_likely, advice
        self.marks_seen: set[str] = set()

    def read(self, cells: pl.Series, where: Locate) -> pl.Series:
        """Return the cells as Float64, with null for one that is no number."""
        if cells.dtype.is_temporal():
            return pl.Series([None] * len(cells), dtype=pl.Float64)
        if cells.dtype == pl.Float32:  # By way of text, so that 3.7 does not become 3.700000047.
            return cells.cast(pl.String).cast(pl.Float64, strict=False)
        values = cells.cast(pl.Float64, strict=False)
        could_have_commas = self._given == "," or "," in self.marks_seen
        if cells.dtype != pl.String or (values.count() == cells.count() and not could_have_commas):
            return values
        return self._read_spelt(cells, where)

    def _read_spelt(self, cells: pl.Series, where: Locate) -> pl.Series:
        if cells.str.contains(r"[^0-9.,-]").any():
            cells = cells.str.normalize("NFKC").str.replace("^[−–]", "-")
            grouped = cells.str.contains(r"^[+-]?\d{1,3}([ '’]\d{3})+([.,]\d*)?$")
            cells = cells.str.replace_all("[ '’]", "").zip_with(grouped, cells)
        fits = {mark: cells.str.contains(pattern).fill_null(False) for mark, pattern in _SPELLINGS.items()}
        two_ways = cells.str.contains(_TWO_WAYS).fill_null(False)
        self.marks_seen |= {mark for mark in fits if (fits[mark] & ~two_ways).any()}
        by_comma = fits[","]
        if two_ways.any() and self._decimal_mark(cells, two_ways, where) != ",":
            by_comma &= ~two_ways
        with_comma = cells.str.replace_all(".", "", literal=True).str.replace(",", ".", literal=True)
        with_point = cells.str.replace_all(",", "", literal=True).zip_with(fits["."], cells)
        return with_comma.zip_with(by_comma, with_point).cast(pl.Float64, strict=False)

    def _decimal_mark(self, cells: pl.Series, two_ways: pl.Series, where: Locate) -> str:
        if self._given:
            return self._given
        if len(self.marks_seen) == 1:
            return next(iter(self.marks_seen))
        if not self.marks_seen:
            if not cells.filter(two_ways).str.contains(",", literal=True).any():
                return "."
            if self._comma_likely:
                self.marks_seen.add(",")
                return ","
        row = two_ways.arg_true()[0]
        raise self.ambiguous(where(row), cells[row])

    def ambiguous(self, place: Place, cell: str) -> InputError:
        """Return the error for a number such as `1,234`."""
        return InputError(
            place,
            f": the mark in {cell!r} could be a decimal mark or could separate thousands. "
            "Write numbers like 1234.5",
            self._advice,
        )
