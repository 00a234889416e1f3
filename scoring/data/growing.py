"""An array that is filled piece by piece without ever being held twice."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray


class GrowingArray:
    """Takes values at its end, and a wider type when they need one."""

    def __init__(self, dtype: DTypeLike) -> None:
        self._array: NDArray[Any] = np.empty(0, dtype)
        self._size = 0

    def view(self) -> NDArray[Any]:
        """Return the values so far, valid until the next change."""
        return self._array[: self._size]

    def extend(self, values: NDArray[Any]) -> None:
        end = self._size + len(values)
        if end > len(self._array):
            # The allocator moves a large block by remapping it, so growing copies nothing.
            self._array.resize(end + self._size // 16, refcheck=False)
        self._array[self._size : end] = values
        self._size = end

    def widen(self, dtype: DTypeLike) -> None:
        self._array = self._array.astype(dtype, copy=False)

    def finish(self) -> NDArray[Any]:
        """Give back the spare room, and return the values."""
        self._array.resize(self._size, refcheck=False)
        return self._array
