"""Accounts for the columns of a ratings table that have no role."""

import re
from collections.abc import Mapping

import polars as pl

from scoring.data.messages import Message, Setting
from scoring.data.numbers import plain_integers
from scoring.data.phrases import shown, shown_names
from scoring.tables.names import measure_of, names_a_response, names_events, names_row_numbers, plain_name

_YES, _NO = ("1", "1.0", "true", "yes", "t", "y"), ("0", "0.0", "false", "no", "f", "n")
_MEANINGS = dict.fromkeys(_YES, 1) | dict.fromkeys(_NO, 0)
_SELECTING_NAME = re.compile(r"usage|split|set|subset|fold|partition|status|action|behaviou?r|event|.*type")
_SET_NAME = r"(?i)^(train(ing)?|test|val(id(ation)?)?|dev|probe|quiz|public|private)$"
_MOST_KINDS = 8


def yes_or_no(cells: pl.Series) -> pl.Series:
    """Return 1 for a cell that says yes, 0 for one that says no, and null for any other."""
    return cells.cast(pl.String).str.to_lowercase().replace_strict(_MEANINGS, default=None).cast(pl.Int8)


def is_yes_or_no(cells: pl.Series) -> bool:
    """Say whether a column says yes or no in every cell."""
    return bool(len(cells)) and not any(yes_or_no(part).null_count() for part in (cells.head(10), cells))


def is_response(name: str, cells: pl.Series) -> bool:
    """Say whether a column, such as `clicked`, tells positive rows from negative ones."""
    return names_a_response(name) and is_yes_or_no(cells) and yes_or_no(cells).n_unique() == 2


def _could_select_rows(name: str, cells: pl.Series) -> bool:
    """Say whether a column could say which rows count: it is yes or no, has a few kinds, or is named so."""
    if cells.is_empty():
        return False
    if _SELECTING_NAME.fullmatch(plain_name(name)) or is_yes_or_no(cells):
        return True
    if cells.dtype == pl.String and cells.str.contains(_SET_NAME).all():
        return True
    return 1 < cells.n_unique() <= min(_MOST_KINDS, len(cells) // 4)


def are_row_numbers(name: str, cells: pl.Series) -> bool:
    """Say whether a column is named as an index, and holds integers that say nothing of their rows."""
    if not names_row_numbers(name):
        return False
    numbers = plain_integers(cells.drop_nulls().cast(pl.String).str.strip_suffix(".0"))
    return numbers is not None and (numbers.is_unique().all() or not _could_select_rows(name, numbers))


def account_for(skipped: Mapping[str, pl.Series]) -> tuple[list[str], list[str]]:
    """Return the assumptions and the warnings that between them name every skipped column."""
    others, binary, warnings = [], [], []
    for name, cells in skipped.items():
        cells = cells.drop_nulls()
        if measure_of(name) in ("rank", "distance"):
            warnings.append(
                f"the column {shown(name)} was skipped, so the order that it gives counts for nothing"
            )
        elif is_yes_or_no(cells):
            binary.append(shown(name))
        elif _could_select_rows(name, cells):
            values = shown_names(cells.unique().sort().head(3).to_list())
            advice = Message("remove the others first")
            if names_events(name):
                advice = Message(advice, " or, for a Top-N list, name those events with ", Setting("target"))
            warnings.append(
                Message(
                    f"the column {shown(name)}, with values such as {values}, was skipped, so every row counts "
                    "whatever it says. If only some rows should, ",
                    advice,
                )
            )
        else:
            others.append(name)
    if binary:
        subject = f"the column {binary[0]}, which says yes or no, was"
        if len(binary) > 1:
            subject = f"the columns {', '.join(binary)}, which say yes or no, were"
        warnings.append(
            f"{subject} skipped, so every row counts. If only some rows should, remove the others first"
        )
    assumptions = [f"skipped the column(s) {shown_names(others)}"] if others else []
    return assumptions, warnings


def holds_only_words(cells: pl.Series) -> bool:
    """Say whether a column that is named as the time holds something else, such as `Weekend`."""
    return cells.dtype == pl.String and cells.count() > 0 and not cells.str.contains(r"\d").any()


def words_for_times(name: str) -> str:
    """Return the warning for a time column that holds only words."""
    return f"the column {shown(name)} holds words and no times, so it was skipped"
