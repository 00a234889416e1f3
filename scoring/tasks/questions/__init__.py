"""Lining a submission up with what was asked, and saying what is wrong where it does not fit."""
