"""Work on long arrays, spread over the cores. NumPy lets go of the interpreter's lock as it runs."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

_T = TypeVar("_T")

# The temporary arrays of a block stay in the processor's cache.
BLOCK_ROWS = 1 << 16
_THREADS = min(os.cpu_count() or 1, 4)


def in_blocks(rows: int, work: Callable[[slice], _T], *, size: int = BLOCK_ROWS) -> list[_T]:
    """What `work` gives for each block of the rows, in no set order."""

    def share(thread: int) -> list[_T]:
        starts = range(thread * size, rows, _THREADS * size)
        return [work(slice(start, min(start + size, rows))) for start in starts]

    if rows <= size:
        return share(0)
    # A pool that outlived the call would not survive a worker's fork.
    with ThreadPoolExecutor(_THREADS) as pool:
        return [result for results in pool.map(share, range(_THREADS)) for result in results]
