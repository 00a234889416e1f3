"""How large a file may be. Every limit sits well above real use, and every refusal states its limit."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

from scoring.data.errors import InputError
from scoring.data.messages import Place

MIB = 1 << 20
MAX_BYTES = 32 << 30
MAX_ROWS = 1_000_000_000
MAX_ITEMS_BYTES = 2 << 30
MAX_LINE_BYTES = MIB
MAX_COLUMNS = 2_000
MAX_MEMBERS = 50_000
MAX_NESTING = 5
MAX_JSON_ARRAY_BYTES = 32 * MIB
DECODER_BYTES = 768 * MIB  # and 16 times the size of the Parquet file or workbook
DECODER_SECONDS = 120
# Ratings compress 3 to 20 times. A constant column compresses far better, so small files are exempt.
MAX_EXPANSION = 200
EXPANSION_EXEMPT_BYTES = 128 * MIB
# Lists compress without end if they are the same for every user, so each item that may be listed is exempt too.
EXEMPT_BYTES_PER_ITEM = 50


def size_text(size: int) -> str:
    """Write a number of bytes in the largest unit that fits."""
    for unit, name in ((1 << 30, "GiB"), (MIB, "MiB"), (1 << 10, "KiB")):
        if size >= unit:
            return f"{size / unit:.4g} {name}"
    return f"{size} bytes"


def check_columns(count: int) -> None:
    if count > MAX_COLUMNS:
        raise InputError(
            f"the table has {count:,} columns, and the limit is {MAX_COLUMNS:,}. "
            "Write one row for each user and item, not a matrix"
        )


def check_members(count: int) -> None:
    if count > MAX_MEMBERS:
        raise InputError(f"the archive or folder holds more than the limit of {MAX_MEMBERS:,} files")


def check_rows(count: int, limit: int = MAX_ROWS) -> None:
    if count > limit:
        raise InputError(f"the file has more than the limit of {limit:,} rows")


def long_line(place: Place | str) -> InputError:
    return InputError(
        place, f" is longer than the limit of {size_text(MAX_LINE_BYTES)}. Write one row on each line"
    )


@dataclass
class Allowance:
    """Counts the files, and the bytes, that come out of each layer of packing."""

    max_bytes: int
    stored_bytes: int = 0
    due_bytes: int = 0  # exempt from the limit on expansion, as small files are
    # A compressed stream is judged by the share of it that has been read, so that a bomb is met early.
    share_read: Callable[[], float] = lambda: 1.0
    _spent: Counter[int] = field(default_factory=Counter)
    _members: int = 0

    def check(self, size: int) -> None:
        """Refuse a size that is too large, in itself or for what is stored."""
        if size > self.max_bytes:
            unpacked = " once unpacked" if size > self.stored_bytes else ""
            raise InputError(f"the file is larger than the limit of {size_text(self.max_bytes)}{unpacked}")
        exempt = max(EXPANSION_EXEMPT_BYTES, self.due_bytes)
        if size > max(exempt, MAX_EXPANSION * self.stored_bytes * self.share_read()):
            raise InputError(
                f"the file unpacks to more than the limit of {MAX_EXPANSION} times its size. "
                "If it really is a table, give it as uncompressed CSV"
            )

    def spend(self, layer: int, size: int) -> None:
        self._spent[layer] += size
        self.check(self._spent[layer])

    def count_members(self, count: int) -> None:
        self._members += count
        check_members(self._members)
