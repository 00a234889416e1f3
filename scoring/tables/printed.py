"""Lists of items as programs print them: `11 12`, `[11, 12]`, `tensor([11, 12])`, `[(11, 0.9), (12, 0.5)]`."""

import numpy as np
import polars as pl

from scoring.data.errors import InputError
from scoring.data.phrases import shown
from scoring.tables.cells import ENTRY_MARK, Table

PLAIN_LISTS = "Write each list as its ids alone, separated by spaces"
# What a printer leaves in a list, or what is left of a score.
RESIDUES = (r"^(\.{3}|…)$", r"^(np\.\w+|tensor|array|Row)\(", r"^\w+=[^=]", r"^-?\d+\.\d*[1-9]\d*$")

BRACKETED = r"^[\w.]*[\[({][\s\S]*[\])}]$"
_SET = r"^(frozenset\()?\{[^:]*,[^:]*\}\)?$"
_INTEGERS = r"^([0-9]+( *[,;|] *[0-9]+)*)?$"
_TOKEN = r"""(?:b?'[^']*'|b?"[^"]*"|[^\s,\[\](){}]+)"""
_KEYWORD = r",?\s*\b(dtype|device|grad_fn|requires_grad|name|length)=[^,)]*"
_SHAPE = r",\s*shape=\([^)]*\)"
_SCALAR = rf"\b(?:np\.\w+|tensor|array)\(({_TOKEN})\)"
_GROUP = rf"[\[({{]\s*{_TOKEN}[\s,]+{_TOKEN}"
_SCORED = r":-?[0-9.]+([eE][+-]?[0-9]+)?,?$"
_SHORTENED = f"this list was shortened with '...' when it was printed, so items are missing. {PLAIN_LISTS}"
_ROW_EACH = "Write one row for each item, as user,item,rating"
_NOT_PAIRS = f"this list holds groups that are not an item and its score. {PLAIN_LISTS}"


def with_groups(cells: pl.Series) -> pl.Series:
    """Mark the bracketed cells whose entries are themselves groups, such as an item and its score."""
    return _bare(cells).str.slice(1).str.contains(_GROUP)


def refuse_sets(table: Table, cells: pl.Series) -> None:
    """Refuse a ranking that is printed as a set."""
    table.refuse_rows(
        cells.str.contains(_SET), f"this is a set, which has no order. {PLAIN_LISTS}, best first"
    )


def listed_items(table: Table, column: int, known: pl.Series | None = None) -> pl.Series:
    """Return each cell as a list of ids. Neither an entry of a real list nor a `known` id is taken apart.

    Only predictions have `known` ids, and only they may give a score beside each item.
    """
    cells = table.text(column).fill_null("")
    real = table.lists.get(column, cells.clear(len(cells)))
    printed, entry = real.is_null(), pl.element().str.strip_chars()
    whole, bracketed = printed & False, printed & cells.str.contains(BRACKETED)
    if known is not None:
        whole = printed & cells.is_in(known.implode())
        bracketed &= ~whole & ~cells.str.extract(r"^(\S*)").is_in(known.implode())
    parts = [
        (~printed, real.drop_nulls().str.split(ENTRY_MARK).list.eval(entry.filter(entry != ""))),
        (whole, cells.filter(whole).str.extract_all(r"(?s).+")),
    ]
    for chosen, read in ((bracketed, _from_brackets), (printed & ~whole & ~bracketed, _from_plain)):
        if chosen.any():
            rows = table.filter(chosen)
            parts.append((chosen, lists := read(cells.filter(chosen), rows, known)))
            if not _any_known(pl.Series(["...", "…"]), known):
                rows.refuse_rows(lists.list.contains("...") | lists.list.contains("…"), _SHORTENED)
    order = np.argsort(np.concatenate([chosen.arg_true().to_numpy() for chosen, _ in parts]))
    return pl.concat([lists for _, lists in parts]).gather(order)


def _from_plain(cells: pl.Series, table: Table, known: pl.Series | None) -> pl.Series:
    if cells.str.contains(_INTEGERS).all():
        return cells.str.extract_all("[0-9]+")
    return _without_attached_scores(cells.str.extract_all(r"\S+"), table, known)


def _any_known(ids: pl.Series, known: pl.Series | None) -> bool:
    return known is not None and ids.is_in(known.implode()).any()


def _bare(cells: pl.Series) -> pl.Series:
    """Strip bracketed cells of the names of types, and of the brackets of a batch of one."""
    if cells.str.contains(r"\w\(").any():
        cells = cells.str.replace_all(_SHAPE, "").str.replace_all(_KEYWORD, "")
        cells = cells.str.replace(r"^[\w.]+\(\s*(\[[\s\S]*\])\s*\)$", "$1")
        cells = cells.str.replace(r"^[\w.]+\(", "(").str.replace_all(_SCALAR, "$1")
    if cells.str.contains(r"^(\[\[[^\[\]]*\]\]|\[\]|)$").all():
        cells = cells.str.replace(r"(?s)^\[(\[.*\])\]$", "$1")
    return cells


def _from_brackets(cells: pl.Series, table: Table, known: pl.Series | None) -> pl.Series:
    cells = _bare(cells)
    unquoted = cells.str.replace_all(r"""'[^']*'|"[^"]*\"""", "x")
    if unquoted.str.contains(r"^\{[^:]*:").any():
        pairs = unquoted.str.count_matches(":")
        cells = cells.str.replace_all(r":\s*([-+.\w]+\s*[,}])", " $1")
    elif unquoted.str.slice(1).str.contains(_GROUP).any():
        pairs = unquoted.str.slice(1).str.count_matches(r"[\[({]")
    else:
        return _without_attached_scores(_tokens(cells), table, known)
    if known is None:
        table.refuse_rows(
            pairs > 0,
            "this list holds pairs, such as items with their ratings. " + _ROW_EACH,
        )
    tokens = _tokens(cells)
    table.refuse_rows(tokens.list.len() != 2 * pairs, _NOT_PAIRS)
    return _by_falling_score(tokens.list.gather_every(2), tokens.list.gather_every(2, 1), table)


def _tokens(cells: pl.Series) -> pl.Series:
    tokens = cells.str.extract_all(_TOKEN)
    if cells.str.contains("""['"]""").any():
        return tokens.list.eval(pl.element().str.replace(r"""^b?['"](.*)['"]$""", "$1"))
    return tokens


def _without_attached_scores(lists: pl.Series, table: Table, known: pl.Series | None) -> pl.Series:
    """Read `11:0.9` as an item and its score, but only if 11 is an item, since ids may hold colons too."""
    tokens = lists.explode(empty_as_null=False)
    if known is None:
        _warn_of_attached_numbers(tokens, table)
        return lists
    if not tokens.str.contains(_SCORED).all() or _any_known(tokens, known):
        return lists
    if not _any_known(tokens.str.replace(_SCORED, ""), known):
        return lists
    scores = lists.list.eval(pl.element().str.extract(r":([^:,]*),?$"))
    return _by_falling_score(lists.list.eval(pl.element().str.replace(_SCORED, "")), scores, table)


def _warn_of_attached_numbers(tokens: pl.Series, table: Table) -> None:
    """Warn of items with their ratings. Unlike those, ids such as `ml:5` share what precedes the colon."""
    numbered = tokens.filter(tokens.str.contains(_SCORED))
    stems = numbered.str.replace(_SCORED, "")
    if stems.n_unique() > 1 or stems.str.contains(r"^\d+$").any():
        table.origin.warn(
            "listed items have a number after a colon, which was read as part of the id. "
            "If it is a rating, write one row for each item, as user,item,rating"
        )


def _by_falling_score(items: pl.Series, scores: pl.Series, table: Table) -> pl.Series:
    """Return the items, if their scores confirm their order."""
    numbers = scores.cast(pl.List(pl.Float64), strict=False)
    table.refuse_rows(numbers.list.drop_nulls().list.len() != scores.list.len(), _NOT_PAIRS)
    if (rising := (numbers.list.diff().list.max() > 0).fill_null(False)).any():
        row = rising.arg_true()[0]
        raise InputError(
            table.where(row),
            f": each item has a number beside it, such as {shown(scores[row][0])}, and "
            "these do not fall along the list as scores would. Write one row for each item, as user,item,score "
            "or user,item,rank",
        )
    values, lengths = numbers.explode(empty_as_null=False), numbers.list.len()
    are_distinct = (numbers.list.n_unique() == lengths).all()
    if (values == values.round()).all() and are_distinct and (lengths > 1).any():
        table.origin.note(
            "the whole numbers beside the items were taken as scores, so each list counts in its written order. "
            "If they are ranks, write one row for each item, as user,item,rank"
        )
    return items
