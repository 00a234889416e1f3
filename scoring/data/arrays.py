"""Types of arrays, and operations on runs of rows that stand in for loops over users."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]


def run_starts(*columns: NDArray[Any]) -> Flags:
    """Mark each row that differs from the one before it in any column."""
    starts = np.zeros(len(columns[0]), dtype=bool)
    starts[:1] = True
    for column in columns:
        starts[1:] |= column[1:] != column[:-1]
    return starts


def runs(*columns: NDArray[Any]) -> tuple[Integers, Integers]:
    """Return the first row and the length of each run of equal rows."""
    first = np.flatnonzero(run_starts(*columns))
    return first, np.diff(first, append=len(columns[0]))


def places(group: Integers) -> Integers:
    """Return each row's place in its run, from 0."""
    first, length = runs(group)
    return np.arange(len(group)) - np.repeat(first, length)


def dense_ranks(values: NDArray[Any]) -> Integers:
    """Number the distinct values from 0, in ascending order."""
    return np.unique(values, return_inverse=True)[1]


def pack(major: Integers, minor: Integers) -> Integers:
    """Return one key that sorts as the pair does. Both parts are from 0 to 2³¹."""
    return major.astype(np.int64) << 32 | minor.astype(np.int64, copy=False)


def rank_within(group: Integers, values: NDArray[Any]) -> tuple[Integers, Integers]:
    """Count for each row those of its group with a smaller value, and those with the same (itself too)."""
    key = pack(group, dense_ranks(values))
    order = np.argsort(key)
    key = key[order]
    first, length = runs(key)
    smaller, same = np.empty_like(order), np.empty_like(order)
    smaller[order] = np.repeat(places(key >> 32)[first], length)
    same[order] = np.repeat(length, length)
    return smaller, same


def find(keys: Integers, wanted: Integers) -> Integers:
    """Return the row of `keys` that holds each wanted key, or -1."""
    if not len(keys):
        return np.full(len(wanted), -1)
    order = np.argsort(keys)
    rows = order[np.searchsorted(keys[order], wanted).clip(max=len(keys) - 1)]
    return np.where(keys[rows] == wanted, rows, -1)


def sums(group: Integers, values: NDArray[Any], size: int) -> Floats:
    """Add up the values of each of `size` groups."""
    return np.bincount(group, weights=values, minlength=size).astype(np.float64, copy=False)


def divide(numerator: NDArray[Any], denominator: NDArray[Any]) -> Floats:
    """Divide, giving 0 where the denominator is 0."""
    return np.divide(numerator, denominator, out=np.zeros(len(numerator)), where=denominator != 0)
