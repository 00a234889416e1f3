"""Sorting 100 million rows, with no temporary array wider than it has to be."""

from typing import NamedTuple

import numpy as np

from scoring.data.arrays import Integers
from scoring.data.chunks import chunks, gather, in_parallel


class _Digit(NamedTuple):
    """Some of the bits of a column, counted from its least value."""

    column: Integers
    least: int
    shift: int
    bits: int


def sort_order(*columns: Integers) -> Integers:
    """Return the stable order of the rows by the columns, the first counting most.

    It equals `np.lexsort(columns[::-1])` and is many times faster: columns and row number are packed into one
    64-bit word, and NumPy sorts plain words with vector instructions. What does not fit takes further passes.
    """
    length = len(columns[0])
    if not length:
        return np.arange(0)
    row_bits, order = (length - 1).bit_length(), None
    for digits in _passes(columns, 64 - row_bits):
        order = _sort_pass(digits, order, row_bits)
    return np.arange(length) if order is None else order


def _passes(columns: tuple[Integers, ...], room: int) -> list[list[_Digit]]:
    """Divide the columns' bits, least significant first, into groups of at most `room` bits."""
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
            rows = column[chunk] if order is None else column.take(order[chunk])
            values = rows.astype(np.uint64)
            values -= np.uint64(least % 2**64)
            values >>= np.uint64(shift)
            values &= np.uint64(2**bits - 1)
            values <<= np.uint64(position)
            words[chunk] |= values
            position += bits

    in_parallel(pack, chunks(length, times=2))
    words.sort()
    words &= np.uint64(2**row_bits - 1)
    rows = words.view(np.int64)
    if order is not None:
        return gather(order, rows)
    return rows.astype(np.int32) if row_bits < 32 else rows
