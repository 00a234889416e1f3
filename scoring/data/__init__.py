"""Ids, numbers, times, settings and errors: what every other layer is written in."""
