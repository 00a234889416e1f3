"""Dividing ratings into training, probe, quiz and test. `scoring.folder` writes the result to disk."""

from scoring.splits.protocols.registry import PROTOCOLS

__all__ = ["PROTOCOLS"]
