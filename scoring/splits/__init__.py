"""Divide ratings into training, probe, quiz and test. `scoring.folder.making` writes the result to disk."""

from scoring.splits.memory import Fold, Split, k_folds, split_ratings, take_rows
from scoring.splits.protocols.registry import PROTOCOLS

__all__ = ["PROTOCOLS", "Fold", "Split", "k_folds", "split_ratings", "take_rows"]
