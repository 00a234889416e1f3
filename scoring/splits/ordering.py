"""Sorting and gathering for 100 million rows, with no temporary array wider than it has to be."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.integer[Any]]
_Value = TypeVar("_Value", bound=np.generic)

# Few enough rows for the temporaries of one step to stay in the processor's cache.
CHUNK_ROWS = 1 << 16
# Beyond this many, threads mostly wait for the interpreter's lock.
_MOST_THREADS = 4


class _Digit(NamedTuple):
    """Some of the bits of a column, counted from its least value."""

    column: Integers
    least: int
    shift: int
    bits: int


def chunks(length: int, size: int | None = None) -> Iterator[slice]:
    """Consecutive slices that cover `length` rows."""
    size = size or CHUNK_ROWS
    return (slice(start, min(start + size, length)) for start in range(0, length, size))


def side_by_side(work: Callable[[slice], None], pieces: Iterable[slice]) -> None:
    """Do work on pieces that share no row, on several cores if there is enough of it."""
    waiting = list(pieces)
    threads = min(os.cpu_count() or 1, _MOST_THREADS, len(waiting) // 4)
    if threads < 2:
        for piece in waiting:
            work(piece)
    else:
        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(work, waiting))


def gather(values: NDArray[_Value], rows: Integers) -> NDArray[_Value]:
    """`values[rows]`, without NumPy's 64-bit copy of all the row numbers."""
    gathered = np.empty(len(rows), values.dtype)

    def fill(chunk: slice) -> None:
        gathered[chunk] = values.take(rows[chunk])

    side_by_side(fill, chunks(len(rows), 4 * CHUNK_ROWS))
    return gathered


def tally(codes: Integers, size: int, where: NDArray[np.bool_] | None = None) -> NDArray[np.int64]:
    """How often each of `size` codes occurs, in all rows or in the marked ones."""
    counts = np.zeros(size, np.int64)
    for chunk in chunks(len(codes), max(CHUNK_ROWS, 4 * size)):
        counts += np.bincount(codes[chunk] if where is None else codes[chunk][where[chunk]], minlength=size)
    return counts


def sort_order(*columns: Integers) -> Integers:
    """The stable order of the rows by the columns, the first counting most.

    It equals `np.lexsort(columns[::-1])` and is many times faster: columns and row number are packed into one
    64-bit word, and NumPy sorts plain words with vector instructions. What does not fit takes further passes.
    """
    length = len(columns[0])
    row_bits = max(length - 1, 0).bit_length()
    order = None
    for digits in _passes(columns, 64 - row_bits) if length else []:
        order = _sort_pass(digits, order, row_bits)
    return np.arange(length) if order is None else order


def _passes(columns: tuple[Integers, ...], room: int) -> list[list[_Digit]]:
    """The columns' bits, least significant first, in groups of at most `room` bits."""
    passes: list[list[_Digit]] = []
    free = 0
    for column in reversed(columns):
        least = int(column.min())
        bits, shift = (int(column.max()) - least).bit_length(), 0
        while shift < bits:
            if not free:
                passes.append([])
                free = room
            taken = min(free, bits - shift)
            passes[-1].append(_Digit(column, least, shift, taken))
            shift, free = shift + taken, free - taken
    return passes


def _sort_pass(digits: list[_Digit], order: Integers | None, row_bits: int) -> Integers:
    length = len(digits[0].column)
    words = np.empty(length, np.uint64)

    def pack(chunk: slice) -> None:
        words[chunk] = np.arange(chunk.start, chunk.stop, dtype=np.uint64)
        position = row_bits
        for column, least, shift, bits in digits:
            values = (column[chunk] if order is None else column.take(order[chunk])).astype(np.uint64)
            values -= np.uint64(least % 2**64)
            values >>= np.uint64(shift)
            values &= np.uint64(2**bits - 1)
            values <<= np.uint64(position)
            words[chunk] |= values
            position += bits

    side_by_side(pack, chunks(length, 2 * CHUNK_ROWS))
    words.sort()
    words &= np.uint64(2**row_bits - 1)
    rows = words.view(np.int64)
    return rows.astype(np.int32 if row_bits < 32 else np.int64) if order is None else gather(order, rows)


def places_in_runs(sorted_codes: Integers) -> NDArray[np.int64]:
    """For codes in which equal ones stand together, each row's place among its equals, from 0."""
    rows = np.arange(len(sorted_codes))
    firsts = np.flatnonzero(np.diff(sorted_codes, prepend=-1))
    return rows - np.repeat(firsts, np.diff(firsts, append=len(rows)))
