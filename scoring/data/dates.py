"""Dates and times written as text."""

from collections.abc import Callable

import polars as pl

from scoring.data.errors import InputError
from scoring.data.messages import Example, Message, Setting
from scoring.data.numbers import Locate
from scoring.data.settings import ReadSettings

# By their length. Polars reads these many times faster than the pattern below, which is needed because
# Polars would take 01/02/2024 for February unasked, and infers no format for 1/31/2024 or 31 Jan 2024.
_ISO_FORMATS = {10: ["%Y-%m-%d"], 19: ["%Y-%m-%dT%H:%M:%S", "%Y-%m-%d %H:%M:%S"], 20: ["%Y-%m-%dT%H:%M:%SZ"]}
_ORDER = Setting("date_order")
_ORDERS = Example(": dmy for the day, or mdy")
_NO_ZONE = "times without a time zone were read as UTC"
_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {name[:size]: at for at, name in enumerate(_MONTHS.split(), 1) for size in (3, 4, 9)}
_CLOCK = (
    r"(?:(?:t|,? +)(?P<hour>[0-9]{1,2}):(?P<minute>[0-9]{2})"
    r"(?::(?P<second>[0-9]{2})(?:[.,](?P<fraction>[0-9]{1,9}))?)? ?(?P<half>am|pm)?"
    r" ?(?P<zone>z|utc|gmt)? ?"
    r"(?:(?P<sign>[+-])(?P<zone_hour>[0-9]{1,2}):?(?P<zone_minute>[0-9]{2})?(?: utc)?)?)?"
)
_PATTERN = (
    r"^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    r"(?P<a>[0-9]{4}|[0-9]{1,2}|[a-z]{3,9})(?P<mark>[-/. ]) ?(?P<b>[0-9]{1,2}|[a-z]{3,9})(?:st|nd|rd|th)?"
    r"(?:[-/. ]|[.,] )(?P<c>[0-9]{4}|[0-9]{1,2})" + _CLOCK + "$"
)


def _number(name: str) -> pl.Expr:
    return pl.col(name).cast(pl.Int64, strict=False)


def _month(name: str) -> pl.Expr:
    named = pl.col(name).replace_strict(_MONTH_NUMBERS, default=None, return_dtype=pl.Int64)
    return _number(name).fill_null(named)


class DateReader:
    """Reads a column piece by piece, and remembers whether the day or the month comes first."""

    def __init__(self, settings: ReadSettings | None, note: Callable[[str], None]) -> None:
        self._settings, self._note = settings, note
        self._order = settings and settings.date_order

    def microseconds(self, cells: pl.Series, where: Locate) -> pl.Series:
        """Return the time since 1970 in UTC, with null for a cell that is no time."""
        length = len(cells.first(ignore_nulls=True) or "")  # type: ignore[arg-type]
        if length in _ISO_FORMATS and (cells.str.len_bytes() == length).all():
            for form in _ISO_FORMATS[length]:
                times = cells.str.to_datetime(form, time_unit="us", strict=False, cache=False)
                if times.count() == cells.count():
                    if length == 19:
                        self._note(_NO_ZONE)
                    return times.to_physical()
        return self._read_fields(cells, where)

    def _read_fields(self, cells: pl.Series, where: Locate) -> pl.Series:
        fields = cells.str.to_lowercase().str.extract_groups(_PATTERN).struct.unnest()
        a, b, c = _number("a"), _number("b"), _number("c")
        year_first = pl.col("a").str.contains("^[0-9]{4}$")
        if not self._order:
            self._settle_order(fields.with_row_index().filter(~year_first, a != b), cells, where)
        day_first = a.is_not_null() & (b.is_null() | pl.lit(self._order != "mdy"))
        short_year = ~year_first & (pl.col("c").str.len_bytes() <= 2)
        if fields.select(short_year.any()).item():
            self._note("two-digit years were read as 1969 to 2068")
        no_zone = pl.col("hour").is_not_null() & pl.col("zone").is_null() & pl.col("sign").is_null()
        if fields.select(no_zone.any()).item():
            self._note(_NO_ZONE)
        year = pl.when(year_first).then(a).when(short_year).then((c + 31) % 100 + 1969).otherwise(c)
        month = pl.when(year_first | day_first).then(_month("b")).otherwise(_month("a"))
        day = pl.when(year_first).then(c).when(day_first).then(a).otherwise(b)
        digits = (year * 10_000 + month * 100 + day).cast(pl.String)
        date = pl.when(year >= 1000, day <= 31).then(digits).str.to_date("%Y%m%d", strict=False)
        return fields.select(date.cast(pl.Int64) * 86_400_000_000 + _clock_microseconds()).to_series()

    def _settle_order(self, doubtful: pl.DataFrame, cells: pl.Series, where: Locate) -> None:
        """Tell from dates that start with two different numbers which is the day, or refuse them."""
        if doubtful.is_empty():
            return
        telling = doubtful.filter((_number("a") > 12) != (_number("b") > 12))
        if len(telling):
            self._order = "dmy" if int(telling["a"][0]) > 12 else "mdy"
        elif (doubtful["mark"] == ".").all():
            self._order = "dmy"
        else:
            row = doubtful["index"][0]
            cause = f": the date {cells[row]!r} could have the day or the month first. "
            advice = Message("Say which with ", _ORDER, _ORDERS) if self._settings else "Write it year first"
            raise InputError(where(row), cause, advice)
        first = "day" if self._order == "dmy" else "month"
        self._note(Message(f"dates were read with the {first} first (", _ORDER, " changes that)"))


def _clock_microseconds() -> pl.Expr:
    hour, minute, second, zone_hour, zone_minute = (
        _number(name).fill_null(0) for name in ("hour", "minute", "second", "zone_hour", "zone_minute")
    )
    half = pl.col("half")
    real = (hour <= pl.when(half.is_null()).then(23).otherwise(12)) & (minute < 60) & (second <= 60)
    hour = pl.when(half.is_null()).then(hour).otherwise(hour % 12 + (half == "pm").cast(pl.Int64) * 12)
    offset = (zone_hour * 60 + zone_minute) * pl.when(pl.col("sign") == "-").then(-1).otherwise(1)
    fraction = pl.col("fraction").str.pad_end(6, "0").str.head(6).cast(pl.Int64).fill_null(0)
    seconds = (hour * 60 + minute - offset) * 60 + second
    return pl.when(real, zone_hour < 24, zone_minute < 60).then(seconds * 1_000_000 + fraction)
