"""Work on long arrays a chunk at a time, so that temporary arrays stay small and every core has a share."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from scoring.data.arrays import Flags, Integers

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
_Value = TypeVar("_Value", bound=np.generic)

# Few enough rows for the temporaries of one step to stay in the processor's cache.
CHUNK_ROWS = 1 << 16
# Beyond this many, threads mostly wait for the interpreter's lock.
_MOST_THREADS = 4


def chunks(length: int, size: int | None = None, *, times: float = 1) -> Iterator[slice]:
    """Yield consecutive slices that cover `length` rows, each of `size` rows or of `times` the usual chunk."""
    step = max(int(CHUNK_ROWS * times) if size is None else size, 1)
    return (slice(start, min(start + step, length)) for start in range(0, length, step))


@cache
def _threads() -> int:
    return min(os.cpu_count() or 1, _MOST_THREADS)


def in_parallel(work: Callable[[slice], _Result], pieces: Iterable[slice]) -> list[_Result]:
    """Return what `work` gives for each piece. NumPy lets go of the interpreter's lock, so threads serve."""
    waiting = list(pieces)
    threads = min(_threads(), len(waiting))
    if threads < 2:
        return list(map(work, waiting))
    # A pool that outlived the call would not survive a worker's fork.
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, waiting))


def ahead(work: Callable[[_Item], _Result], items: Iterator[_Item]) -> Generator[_Result, None, None]:
    """Yield what `work` gives for each item, in order, while other threads work on the next ones.

    If the items fail, that is raised only after the results of those before.
    """
    threads = _threads()
    begun: deque[Future[_Result]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        while True:
            try:
                begun.append(pool.submit(work, next(items)))
            except Exception as end:
                yield from (future.result() for future in begun)
                if isinstance(end, StopIteration):
                    return
                raise
            if len(begun) > threads:
                yield begun.popleft().result()


def gather(values: NDArray[_Value], rows: Integers) -> NDArray[_Value]:
    """Return `values[rows]`, without NumPy's 64-bit copy of all the row numbers."""
    gathered = np.empty(len(rows), values.dtype)

    def fill(chunk: slice) -> None:
        gathered[chunk] = values.take(rows[chunk])

    in_parallel(fill, chunks(len(rows), times=4))
    return gathered


def tally(
    codes: Integers, size: int, where: Flags | None = None, *, weights: NDArray[Any] | None = None
) -> NDArray[Any]:
    """Count each of `size` codes, in all rows or in the marked ones, or else add up its rows' weights."""
    totals = np.zeros(size, np.int64 if weights is None else np.float64)
    # bincount widens what it is given: 100 million rows at once would take 1.6 GB.
    for chunk in chunks(len(codes), max(CHUNK_ROWS, 4 * size)):
        counted = codes[chunk] if where is None else codes[chunk][where[chunk]]
        chunk_weights = None if weights is None else weights[chunk]
        totals += np.bincount(counted, chunk_weights, size)
    return totals
