"""Numbers as people spell them: decimal commas, marks between thousands, typographic signs."""

from collections.abc import Callable

import polars as pl

from scoring.data.errors import InputError
from scoring.data.messages import Message, Place, Setting

_TWO_WAYS = r"^[+-]?[1-9]\d{0,2}[.,]\d{3}$"
_SPELLINGS = {
    ".": r"^[+-]?([1-9]\d{0,2}(,\d{3})+(\.\d*)?|\d*\.\d+([eE][+-]?\d+)?)$",
    ",": r"^[+-]?([1-9]\d{0,2}(\.\d{3})+(,\d*)?|\d*,\d+([eE][+-]?\d+)?)$",
}


def plain_integers(cells: pl.Series) -> pl.Series | None:
    """The cells as Int64, if every one is an integer that reads the same when it is written back."""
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


class NumberReader:
    """Reads a column piece by piece, and remembers which decimal mark it has shown."""

    def __init__(
        self, decimal: str | None = None, *, likely: str | None = None, has_settings: bool = False
    ) -> None:
        self._has_settings = has_settings
        self._given = decimal
        self._likely = likely
        self._seen: set[str] = set()

    @property
    def found_commas(self) -> bool:
        return "," in self._seen

    def read(self, cells: pl.Series, where: Callable[[int], Place]) -> pl.Series:
        """Float64, with null for a cell that is no number."""
        if cells.dtype != pl.String:
            if cells.dtype.is_temporal():
                return pl.Series([None] * len(cells), dtype=pl.Float64)
            if cells.dtype == pl.Float32:
                # By way of text, so that 3.7 does not become 3.700000047.
                cells = cells.cast(pl.String)
            return cells.cast(pl.Float64, strict=False)
        values = cells.cast(pl.Float64, strict=False)
        if values.null_count() == cells.null_count() and self._given != "," and not self.found_commas:
            return values
        return self._read_spelt(cells, where)

    def _read_spelt(self, cells: pl.Series, where: Callable[[int], Place]) -> pl.Series:
        if cells.str.contains(r"[^0-9.,-]").any():
            cells = cells.str.normalize("NFKC").str.replace("^[−–]", "-")
            grouped = cells.str.contains(r"^[+-]?\d{1,3}([ '’]\d{3})+([.,]\d*)?$")
            cells = cells.str.replace_all("[ '’]", "").zip_with(grouped, cells)
        fits = {mark: cells.str.contains(pattern).fill_null(False) for mark, pattern in _SPELLINGS.items()}
        two_ways = cells.str.contains(_TWO_WAYS).fill_null(False)
        self._seen |= {mark for mark in fits if (fits[mark] & ~two_ways).any()}
        mark = self._mark(cells, two_ways, where) if two_ways.any() else "."
        by_comma = fits[","] if mark == "," else fits[","] & ~two_ways
        with_comma = cells.str.replace_all(".", "", literal=True).str.replace(",", ".", literal=True)
        with_point = cells.str.replace_all(",", "", literal=True).zip_with(fits["."], cells)
        return with_comma.zip_with(by_comma, with_point).cast(pl.Float64, strict=False)

    def _mark(self, cells: pl.Series, two_ways: pl.Series, where: Callable[[int], Place]) -> str:
        if self._given:
            return self._given
        if len(self._seen) == 1:
            return next(iter(self._seen))
        if not self._seen:
            if not cells.filter(two_ways).str.contains(",", literal=True).any():
                return "."
            if self._likely:
                self._seen.add(self._likely)
                return self._likely
        row = two_ways.arg_true()[0]
        raise self.ambiguous(where(row), cells[row])

    def ambiguous(self, place: Place, cell: str) -> InputError:
        """Return the error for a number such as `1,234`."""
        advice = Message(", or name the decimal mark with ", Setting("decimal")) if self._has_settings else ""
        return InputError(
            place,
            f": the mark in {cell!r} could be a decimal mark or could separate thousands. "
            "Write numbers like 1234.5",
            advice,
        )


def without_decimal_flag(error: InputError) -> InputError:
    """Return the error as it is: it names the setting only where that applies."""
    return error
