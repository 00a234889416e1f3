"""Reference models, on NumPy and SciPy. A new one is a subclass of `Model` and a line in the registry."""

from scoring.baselines.baseline_file import write_baseline
from scoring.baselines.registry import MODELS, models_for

__all__ = ["MODELS", "models_for", "write_baseline"]
