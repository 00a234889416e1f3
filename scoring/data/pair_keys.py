"""Pairs of a user and an item as single integers, which sort and compare far faster than two columns."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from scoring.data.arrays import Integers
from scoring.data.chunks import CHUNK_ROWS, chunks, in_parallel

Keys = NDArray[np.int64]


def pair_keys(user: NDArray[Any], item: NDArray[Any], items: int) -> Keys:
    """Return keys that sort as the pairs do, and are negative where the user or the item is."""
    keys = np.multiply(user, items, dtype=np.int64)
    keys += item
    if item.min(initial=0) < 0:
        keys[item < 0] = -1
    return keys


def values_in_order(
    ordered: Keys, user: NDArray[Any], item: NDArray[Any], items: int, values: NDArray[np.float64]
) -> NDArray[np.float64] | None:
    """Return the pairs' values in the order of the sorted keys, or None unless the pairs are the same."""
    rows = len(ordered)
    if len(values) != rows or user.min() < 0 or item.min() < 0:
        return None
    bits = rows.bit_length()
    if ((int(user.max()) + 1) * items).bit_length() + bits > 63:
        keys, order = sort_keys(pair_keys(user, item, items))
        if not np.array_equal(keys, ordered):
            return None
        return values if order is None else values[order]
    packed = np.empty(rows, np.int64)

    def pack(block: slice) -> None:
        keys = pair_keys(user[block], item[block], items) << bits
        np.bitwise_or(keys, np.arange(block.start, block.stop), out=packed[block])

    def unpack(block: slice) -> bool:
        same = np.array_equal(packed[block] >> bits, ordered[block])
        # The values take the place of the keys, which saves a column.
        packed.view(np.float64)[block] = values.take(packed[block] & ((1 << bits) - 1), mode="wrap")
        return same

    in_parallel(pack, chunks(rows))
    _sort(packed)
    return packed.view(np.float64) if all(in_parallel(unpack, chunks(rows))) else None


def _sort(keys: Keys) -> None:
    half = max(len(keys) // 2 + 1, CHUNK_ROWS)
    if half < len(keys):
        keys.partition(half)
    in_parallel(lambda block: keys[block].sort(), chunks(len(keys), half))


def sort_keys(keys: Keys) -> tuple[Keys, NDArray[Any] | None]:
    """Return the keys in order, and the row that each came from, or None if they were in order already."""
    if (keys[1:] >= keys[:-1]).all():
        return keys, None
    bits = len(keys).bit_length()
    if int(keys.min()) < 0 or int(keys.max()).bit_length() + bits > 63:
        order = np.argsort(keys)
        return keys[order], order
    # NumPy sorts values several times faster than it sorts indices, so the row rides in the low bits.
    packed = keys << bits
    packed |= np.arange(len(keys))
    _sort(packed)
    order = packed & ((1 << bits) - 1)
    packed >>= bits
    return packed, order


def search(ordered: Integers, wanted: Integers) -> NDArray[np.intp]:
    """Return where each wanted key stands among sorted keys, or -1."""
    if not len(ordered):
        return np.full(len(wanted), -1)
    # A search for keys in order stays in the processor's cache.
    wanted, order = sort_keys(np.asarray(wanted, np.int64))
    places = np.searchsorted(ordered, wanted).clip(max=len(ordered) - 1)
    places[(ordered[places] != wanted) | (wanted < 0)] = -1
    if order is not None:
        places[order] = places.copy()
    return places
