"""The memory that this process uses."""

import sys


def peak_memory_mib() -> float | None:
    """Return the most that this process has ever held, libraries included. Windows does not tell."""
    if sys.platform == "win32":
        return None
    import resource

    units_per_mib = 2**20 if sys.platform == "darwin" else 2**10
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / units_per_mib
