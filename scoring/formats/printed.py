"""Lists of items as programs print them: `11 12`, `[11, 12]`, `tensor([11, 12])`, `[(11, 0.9), (12, 0.5)]`."""

from collections.abc import Callable

import polars as pl

from scoring.errors import InputError
from scoring.formats.cells import shown

Where = Callable[[int], str]

PLAIN_LISTS = "Write each list as its ids alone, separated by spaces"
# What a printer leaves in a list, or what is left of a score.
RESIDUES = (r"^(\.{3}|…)$", r"^(np\.\w+|tensor|array|Row)\(", r"^\w+=[^=]", r"^-?\d+\.\d*[1-9]\d*$")

_BRACKETED = r"^([\w.]*[\[({][\s\S]*[\])}])?$"
_INTEGERS = r"^([0-9]+( *[,;|] *[0-9]+)*)?$"
_TOKEN = r"""(?:'[^']*'|"[^"]*"|[^\s,\[\](){}]+)"""
_KEYWORD = r",?\s*\b(dtype|device|grad_fn|requires_grad|name|length)=[^,)]*"
_SHAPE = r",\s*shape=\([^)]*\)"
_SCALAR = rf"\b(?:np\.\w+|tensor|array)\(({_TOKEN})\)"
_GROUP = rf"[\[({{]\s*{_TOKEN}[\s,]+{_TOKEN}"
_SCORED = r":-?[0-9.]+([eE][+-]?[0-9]+)?,?$"


def are_bracketed(cells: pl.Series) -> bool:
    """Whether every cell that holds anything is in brackets, perhaps after a name."""
    return bool(cells.str.contains(_BRACKETED).all())


def with_groups(cells: pl.Series) -> pl.Series:
    """Marks the bracketed cells whose entries are themselves groups, such as an item and its score."""
    return _bare(cells).str.slice(1).str.contains(_GROUP)


def listed_items(cells: pl.Series, where: Where, known: pl.Series | None = None) -> pl.Series:
    """Each cell as a list of ids. An id among the `known` is never taken apart."""
    cells = cells.fill_null("")
    if not _any_known(cells, known) and are_bracketed(cells):
        lists = _from_brackets(_bare(cells), where)
    elif (
        not _any_known(cells.filter(cells.str.contains("[;|]")), known)
        and cells.str.contains(_INTEGERS).all()
    ):
        lists = cells.str.extract_all("[0-9]+")
    else:
        lists = _without_attached_scores(cells.str.extract_all(r"\S+"), where, known)
    shortened = lists.list.contains("...") | lists.list.contains("…")
    if shortened.any() and not _any_known(pl.Series(["...", "…"]), known):
        raise InputError(
            f"{where(shortened.arg_true()[0])}: this list was shortened with '...' when it was printed, so "
            f"items are missing. {PLAIN_LISTS}"
        )
    return lists


def _any_known(ids: pl.Series, known: pl.Series | None) -> bool:
    return known is not None and bool(ids.is_in(known.implode()).any())


def _bare(cells: pl.Series) -> pl.Series:
    """Bracketed cells without the names of types, and without the brackets of a batch of one."""
    if cells.str.contains(r"\w\(").any():
        cells = cells.str.replace_all(_SHAPE, "").str.replace_all(_KEYWORD, "")
        cells = cells.str.replace(r"^[\w.]+\(\s*(\[[\s\S]*\])\s*\)$", "$1")
        cells = cells.str.replace(r"^[\w.]+\(", "(").str.replace_all(_SCALAR, "$1")
    if cells.str.contains(r"^(\[\[[^\[\]]*\]\]|\[\]|)$").all():
        cells = cells.str.replace(r"(?s)^\[(\[.*\])\]$", "$1")
    return cells


def _from_brackets(cells: pl.Series, where: Where) -> pl.Series:
    unquoted = cells.str.replace_all(r"""'[^']*'|"[^"]*\"""", "x")
    if unquoted.str.contains(r"^\{[^:]*:").any():
        pairs = unquoted.str.count_matches(":")
        cells = cells.str.replace_all(r":\s*([-+.\w]+\s*[,}])", " $1")
    elif unquoted.str.slice(1).str.contains(_GROUP).any():
        pairs = unquoted.str.slice(1).str.count_matches(r"[\[({]")
    else:
        return _tokens(cells)
    tokens = _tokens(cells)
    if (odd := tokens.list.len() != 2 * pairs).any():
        raise _not_pairs(where(odd.arg_true()[0]))
    return _by_falling_score(tokens.list.gather_every(2), tokens.list.gather_every(2, 1), where)


def _tokens(cells: pl.Series) -> pl.Series:
    tokens = cells.str.extract_all(_TOKEN)
    if cells.str.contains("""['"]""").any():
        return tokens.list.eval(pl.element().str.replace(r"""^['"](.*)['"]$""", "$1"))
    return tokens


def _without_attached_scores(lists: pl.Series, where: Where, known: pl.Series | None) -> pl.Series:
    """`11:0.9` is an item and its score only if 11 is an item, since ids may hold colons too."""
    tokens = lists.explode(empty_as_null=False)
    if not tokens.str.contains(_SCORED).all() or _any_known(tokens, known):
        return lists
    if not _any_known(tokens.str.replace(_SCORED, ""), known):
        return lists
    scores = lists.list.eval(pl.element().str.extract(r":([^:,]*),?$"))
    return _by_falling_score(lists.list.eval(pl.element().str.replace(_SCORED, "")), scores, where)


def _by_falling_score(items: pl.Series, scores: pl.Series, where: Where) -> pl.Series:
    """The items, if their scores confirm their order."""
    numbers = scores.cast(pl.List(pl.Float64), strict=False)
    if (odd := numbers.list.drop_nulls().list.len() != scores.list.len()).any():
        raise _not_pairs(where(odd.arg_true()[0]))
    if (rising := (numbers.list.diff().list.max() > 0).fill_null(False)).any():
        row = rising.arg_true()[0]
        raise InputError(
            f"{where(row)}: each item has a number beside it, such as {shown(scores[row][0])}, and these do not "
            "fall along the list as scores would. Write one row for each item, as user,item,score or user,item,rank"
        )
    return items


def _not_pairs(place: str) -> InputError:
    return InputError(f"{place}: this list holds groups that are not an item and its score. {PLAIN_LISTS}")
