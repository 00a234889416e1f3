"""Pairs of a user and an item as single integers, which sort and compare far faster than two columns."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Keys = NDArray[np.int64]


def pair_keys(user: NDArray[Any], item: NDArray[Any], items: int) -> Keys:
    """Keys that sort as the pairs do, and are negative where the user or the item is."""
    keys = np.multiply(user, items, dtype=np.int64)
    keys += item
    if item.min(initial=0) < 0:
        keys[item < 0] = -1
    return keys


def sort_keys(keys: Keys) -> tuple[Keys, NDArray[Any] | None]:
    """The keys in order, and the row that each came from, or None if they were in order already."""
    if (keys[1:] >= keys[:-1]).all():
        return keys, None
    bits = len(keys).bit_length()
    if int(keys.min()) < 0 or int(keys.max()).bit_length() + bits > 63:
        order = np.argsort(keys)
        return keys[order], order
    # NumPy sorts values several times faster than it sorts indices, so the row rides in the low bits.
    packed = keys << bits
    packed |= np.arange(len(keys))
    packed.sort()
    order = packed & ((1 << bits) - 1)
    packed >>= bits
    return packed, order


def search(ordered: Keys, wanted: Keys) -> NDArray[np.intp]:
    """Where each wanted key stands among sorted keys, or -1."""
    if not len(ordered):
        return np.full(len(wanted), -1)
    # A search for keys in order stays in the processor's cache.
    wanted, order = sort_keys(wanted)
    places = np.searchsorted(ordered, wanted).clip(max=len(ordered) - 1)
    places[(ordered[places] != wanted) | (wanted < 0)] = -1
    if order is not None:
        places[order] = places.copy()
    return places
