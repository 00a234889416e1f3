"""Splits, metrics and reference models for recommender systems: files and arrays in, numbers out."""
