"""Matching pairs of text ids by one hash a pair, which takes a tenth of the time of looking each id up."""

import secrets
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from scoring.data.arrays import Floats, Integers
from scoring.data.chunks import gather
from scoring.data.pair_keys import sort_keys

_Hashes = NDArray[np.uint64]


class TextPairs:
    """Distinct pairs. A hash has 64 bits and a secret seed, so another pair passes for one of them once in 2⁶⁴."""

    def __init__(self, user: pl.Series, item: pl.Series) -> None:
        self._seeds = secrets.randbits(63), secrets.randbits(63)
        self._hashes = self._hash(user, item)

    def values_in_order(self, user: pl.Series, item: pl.Series, values: Floats) -> Floats | None:
        """Return the values in the order of these pairs, or None unless the given pairs are just these."""
        if len(values) != len(self._hashes) or self._sorted is None:
            return None
        if np.array_equal(hashes := self._hash(user, item), self._hashes):
            return values
        (due, places), (given, order) = self._sorted, _sort(hashes)
        return gather(values, gather(order, places)) if np.array_equal(given, due) else None

    def _hash(self, user: pl.Series, item: pl.Series) -> _Hashes:
        return user.hash(self._seeds[0]).to_numpy() + 3 * item.hash(self._seeds[1]).to_numpy()

    @cached_property
    def _sorted(self) -> tuple[_Hashes, Integers] | None:
        """The hashes in order, and each pair's place among them. None if two pairs share one."""
        hashes, order = _sort(self._hashes)
        places = np.empty(len(order), np.int32)
        places[order] = np.arange(len(order))
        return None if (hashes[1:] == hashes[:-1]).any() else (hashes, places)


def _sort(hashes: _Hashes) -> tuple[_Hashes, Integers]:
    """Sort by as many top bits as `sort_keys` is quick for, and then the few that tie on those."""
    tops, order = sort_keys((hashes >> (len(hashes).bit_length() + 1)).view(np.int64))
    order = np.arange(len(hashes)) if order is None else order
    tied = np.flatnonzero(tops[1:] == tops[:-1])
    tied = np.union1d(tied, tied + 1)
    order[tied] = order[tied][np.argsort(hashes[order[tied]])]
    return gather(hashes, order), order
