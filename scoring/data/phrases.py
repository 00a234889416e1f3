"""How messages write cells, names, ids and counts."""

from collections.abc import Sequence

_LONGEST = 40
_MOST_NAMES = 12


def shown(cell: object) -> str:
    """Quote a cell, shortened if it is long."""
    text = str(cell)
    if len(text) > _LONGEST:
        text = text[:_LONGEST] + "…"
    return repr(text)


def shown_names(names: Sequence[object]) -> str:
    """Quote the first few names, and count the others."""
    listed = ", ".join(map(shown, names[:_MOST_NAMES]))
    if len(names) > _MOST_NAMES:
        listed += f" and {len(names) - _MOST_NAMES:,} more"
    return listed


def id_text(cell: object) -> str:
    """Write an id bare, unless that would hide something."""
    if cell is None:
        return "(empty)"
    text = str(cell)
    return text if len(text) <= _LONGEST and text.isprintable() and " " not in text else shown(text)


def zeros_restored(ids: str) -> str:
    """Note that some `ids`, such as "user ids", were found by putting their leading zeros back."""
    return f"some {ids} had lost their leading zeros; each fits only one published id"


def zeros_lost(ids: str, alike: Sequence[str]) -> str:
    """Say that `ids`, such as "user ids", can no longer tell some published ones apart."""
    return (
        f"The {ids} have lost their leading zeros, so {' and '.join(map(id_text, alike))} "
        "cannot be told apart. Read ids as text (in pandas, dtype=str)"
    )


def counted(count: int, noun: str) -> str:
    """Write `1 row`, `2,000 rows` or `3 queries`."""
    plural = f"{noun[:-1]}ies" if noun.endswith("ry") else f"{noun}s"
    return f"1 {noun}" if count == 1 else f"{count:,} {plural}"
