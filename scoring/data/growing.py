"""An array that is filled piece by piece without ever being held twice."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray


class GrowingArray:
    """Keeps its values in a bytearray, which the allocator grows by remapping and not by copying."""

    def __init__(self, dtype: DTypeLike) -> None:
        self._bytes, self._dtype = bytearray(), np.dtype(dtype)

    def view(self) -> NDArray[Any]:
        """Return the values so far. The array cannot grow while this view is held."""
        return np.frombuffer(self._bytes, self._dtype)

    def extend(self, values: NDArray[Any]) -> None:
        self._bytes += np.ascontiguousarray(values, self._dtype).data

    def widen(self, dtype: DTypeLike) -> None:
        if (narrow := self.view()).dtype != (wide := np.dtype(dtype)):
            self._bytes, self._dtype = bytearray(len(narrow) * wide.itemsize), wide
            self.view()[:] = narrow
