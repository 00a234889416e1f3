"""Work on long arrays, spread over the cores. NumPy lets go of the interpreter's lock as it runs."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

# The temporary arrays of a block stay in the processor's cache.
BLOCK_ROWS = 1 << 16
_THREADS = min(os.cpu_count() or 1, 4)


def in_blocks(rows: int, work: Callable[[slice], object], *, size: int = BLOCK_ROWS) -> None:
    """Call `work` for each block of the rows, in no set order."""

    def share(thread: int) -> None:
        for start in range(thread * size, rows, _THREADS * size):
            work(slice(start, min(start + size, rows)))

    if rows <= size:
        share(0)
        return
    # A pool that outlived the call would not survive a worker's fork.
    with ThreadPoolExecutor(_THREADS) as pool:
        list(pool.map(share, range(_THREADS)))
