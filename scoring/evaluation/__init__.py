"""Scoring without a split folder: any two files, and cross-validation."""
