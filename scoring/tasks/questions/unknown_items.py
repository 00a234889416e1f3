"""Judging the listed items that are in neither the truth nor the training ratings."""

import numpy as np
import polars as pl

from scoring.data.id_lookup import Ids
from scoring.data.ids import WORDS_FOR_NOTHING, whole_numbers
from scoring.data.phrases import shown
from scoring.readers.submissions import Rows
from scoring.tables.printed import RESIDUES

_QUOTED_ENTRIES = r"""[\[({]\s*b?['"]"""


def check_unknown_items(rows: Rows, unknown: pl.Series, known: Ids) -> None:
    """Refuse what is plainly no item, and note what may be none. Without a catalogue, either counts as wrong."""
    assert rows.item is not None
    unknown = unknown.cast(pl.String).sort()
    printed = rows.printed_lists()
    cut_out = unknown.clear() if printed is None else rows.item.filter(printed.is_not_null()).unique()
    cut_out = cut_out.filter(cut_out.is_in(unknown.implode()))
    for pattern in RESIDUES:
        residue = cut_out.filter(cut_out.str.contains(pattern))
        if printed is not None and len(residue) and not known.text.str.contains(pattern).any():
            places = np.flatnonzero(
                rows.item.is_in(residue.implode()).fill_null(False) & printed.is_not_null()
            )
            raise rows.fault(
                places,
                f"{shown(rows.item[int(places[0])])} is not an item",
                "It looks like a score, or like what a program prints around an id. Write the ids alone",
            )
    odd = unknown.is_in(WORDS_FOR_NOTHING)
    if known.are_integers:
        odd |= ~whole_numbers(unknown).str.contains(r"^-?[0-9]+\.?$")
    if odd.any():
        rows.note(
            f"{odd.sum():,} listed id(s), such as {shown(unknown.filter(odd)[0])}, are unlike the truth's items, "
            "and count as wrong"
        )
    if printed is None or cut_out.is_empty() or not (spaced := known.text.str.contains(" ")).any():
        return
    if not printed.str.contains(_QUOTED_ENTRIES).all():
        rows.note(
            f"items such as {shown(known.text.filter(spaced)[0])} hold a space, which in a list parts two ids. "
            "Write one row for each item, as user,item,rank"
        )
