"""Judges the listed items that are in neither the truth nor the training ratings."""

import numpy as np
import polars as pl

from scoring.formats.cells import shown
from scoring.formats.ids import WORDS_FOR_NOTHING, whole_numbers
from scoring.formats.printed import RESIDUES
from scoring.formats.submissions import Rows
from scoring.tasks.ids import Ids


def check_unknown_items(rows: Rows, unknown: pl.Series, known: Ids) -> None:
    """Refuse what is plainly no item, and note what may be none. Without a catalogue, either counts as wrong."""
    assert rows.item is not None
    unknown = unknown.cast(pl.String).sort()
    for pattern in RESIDUES:
        residue = unknown.filter(unknown.str.contains(pattern))
        if len(residue) and not known.text.str.contains(pattern).any():
            places = np.flatnonzero(rows.item.cast(pl.String).is_in(residue.implode()).fill_null(False))
            raise rows.fault(
                places,
                f"{shown(rows.item[int(places[0])])} is not an item",
                "It looks like a score, or like what a program prints around an id. Write the ids alone",
            )
    odd = unknown.is_in(WORDS_FOR_NOTHING)
    if known.are_integers:
        odd |= ~whole_numbers(unknown).str.contains(r"^-?[0-9]+$")
    if odd.any():
        rows.note(
            f"{odd.sum():,} listed id(s), such as {shown(unknown.filter(odd)[0])}, are unlike the truth's items, "
            "and count as wrong"
        )
    if rows.source is not None and len(unknown) and (spaced := known.text.str.contains(" ")).any():
        rows.note(
            f"items such as {shown(known.text.filter(spaced)[0])} hold a space, which in a list parts two ids. "
            "Write one row for each item, as user,item,rank"
        )
