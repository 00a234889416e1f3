"""Reference models, on NumPy and SciPy. A new one is a subclass of `Model` and a line in the registry."""

from scoring.baselines.registry import MODELS
from scoring.baselines.submission import write_baseline

__all__ = ["MODELS", "write_baseline"]
