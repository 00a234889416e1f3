"""Splits, metrics and reference models for recommender systems: files and arrays in, numbers out.

The names in `__all__` are the Python API, on pandas frames. They load on first use, so that the command
line and the server never import pandas.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from scoring.data.errors import InputError

if TYPE_CHECKING:
    from scoring.api.cross_validating import cross_validate
    from scoring.api.evaluating import compare, curves, evaluate
    from scoring.api.models import ReferenceModel
    from scoring.api.reading import read_negatives, read_ratings
    from scoring.api.splitting import Fold, Split, k_folds, sample_negatives, split

__all__ = [
    "Fold",
    "InputError",
    "ReferenceModel",
    "Split",
    "compare",
    "cross_validate",
    "curves",
    "evaluate",
    "k_folds",
    "read_negatives",
    "read_ratings",
    "sample_negatives",
    "split",
]

_HOMES = {
    "Fold": "splitting",
    "ReferenceModel": "models",
    "Split": "splitting",
    "compare": "evaluating",
    "cross_validate": "cross_validating",
    "curves": "evaluating",
    "evaluate": "evaluating",
    "k_folds": "splitting",
    "read_negatives": "reading",
    "read_ratings": "reading",
    "sample_negatives": "splitting",
    "split": "splitting",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'scoring' has no attribute {name!r}")
    return getattr(import_module(f"scoring.api.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
