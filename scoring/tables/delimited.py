"""Reads separated text and Netflix blocks."""

import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice

import polars as pl

from scoring.data.numbers import plain_integers
from scoring.data.phrases import shown
from scoring.tables.cells import Origin, Table, all_of
from scoring.tables.comments import Comments, is_comment, names_columns
from scoring.tables.layout import (
    SAMPLE_ROWS,
    SEPARATORS,
    Layout,
    commented_header,
    find_layout,
    find_separator,
    headed_layout,
    separator_of_header,
    split_line,
)
from scoring.tables.lines import Piece
from scoring.tables.parsing import Parser

_BLOCK_LINE = re.compile(r'"?\w+:"?[\s,;]*')


_FILLED = re.compile(rb"[^\s,;]")
_Numbered = list[tuple[int, str]]


def read_delimited(first: Piece, rest: Iterator[Piece], origin: Origin) -> Iterator[Table]:
    """Tell the separator, the titles and the header from the first piece, and parse all by them."""
    sample, comments = _sample(first, origin)
    separator = origin.separator
    if not sample and all(re.search(r"[,;\t|]\S", text) for _, text in comments[-1:]):
        # Every id may start as a comment does.
        sample, comments = comments, []
    if sample and (stated := re.fullmatch(r'"?sep=([,;\t| ])"?', sample[0][1])):
        separator, sample = stated[1], sample[1:]
    blocks = bool(sample and _BLOCK_LINE.fullmatch(sample[0][1]) and re.search(r"\d", sample[0][1]))
    texts = [text for _, text in sample if not (blocks and _BLOCK_LINE.fullmatch(text))]
    if not texts:
        return iter(())
    commented = None if blocks else commented_header(texts, separator)
    if separator is None:
        lines = texts[1:] if commented else texts
        separator = separator_of_header(lines, origin.is_header) if origin.headed else find_separator(lines)
    rows = [split_line(text, separator) or [text] for text in texts]
    rows[0] = commented or rows[0]
    if blocks:
        layout = Layout(None, find_layout(rows).width, 0)
    elif origin.headed:
        layout = headed_layout(rows, origin.is_header)
    else:
        layout = find_layout(rows, row_names=texts[-1].startswith('"'))
    start = sample[layout.titles][0] + (layout.header is not None)
    marked = Comments(separator, layout.width, texts[layout.data_start :], origin)
    if not blocks and not layout.data_start:
        start = min([start, *(line for line, text in comments if not marked.includes(text))])
    titles = sorted([*sample[: layout.titles], *(comment for comment in comments if comment[0] < start)])
    if titles:
        origin.note(f"skipped {len(titles)} title line(s) above the table, from {shown(titles[0][1])}")
    origin.ragged = not blocks and layout.header is None and _are_lists(texts[layout.titles :])
    origin.format = "Netflix blocks" if blocks else SEPARATORS[separator]
    origin.separator = separator
    tables = Parser(separator, layout, origin, marked).tables(chain([_from_line(first, start)], rest))
    return _with_blocks(tables) if blocks else tables


def _sample(piece: Piece, origin: Origin) -> tuple[_Numbered, _Numbered]:
    """Return the first lines that hold something, and the comments among them."""
    sample: _Numbered = []
    comments: _Numbered = []
    line, done, size = piece.first_line, 0, 0
    while len(sample) < SAMPLE_ROWS and size < 100_000 and (found := _FILLED.search(piece.data, done)):
        start, end = piece.data.rfind(b"\n", 0, found.start()) + 1, piece.data.index(b"\n", found.start())
        line += piece.data.count(b"\n", done, start)
        text, done = piece.data[start:end].decode().rstrip("\r"), end
        is_at_top = not sample or is_comment(sample[-1][1])
        if is_comment(text) and not (is_at_top and names_columns(text)):
            if origin.literal is None:
                comments.append((line, text))
                continue
            origin.literal.differs = True
        if text.strip(' \t\xa0,;"') and not text.startswith("```"):
            sample.append((line, text))
        size += end - start
    return sample, comments


def _are_lists(texts: list[str]) -> bool:
    """Say whether each line starts with an id of its own, and goes on with ids in no fixed number."""
    if not all(re.fullmatch(r"[\w\s,]+", text) and re.search(r"\d", text) for text in texts):
        return False
    rows = [re.findall(r"\w+", text) for text in texts]
    if any(word.isalpha() for row in rows for word in row):
        return False
    lengths = Counter(map(len, rows))
    varied = len(lengths) > 2 and 2 * max(lengths.values()) <= len(rows)
    return varied and len({row[0] for row in rows}) == len(rows)


def _from_line(piece: Piece, line: int) -> Piece:
    skipped = line - piece.first_line
    start = sum(map(len, islice(io.BytesIO(piece.data), skipped)))
    return Piece(piece.data[start:], line, piece.line_count - skipped)


def _with_blocks(tables: Iterator[Table]) -> Iterator[Table]:
    """Turn each line such as `12:` into the `block` of the rows below it."""
    current = None
    for table in tables:
        heads = table.text(0).str.ends_with(":").fill_null(False)
        heads = all_of([heads, *(column.is_null() for column in table.columns[1:])])
        ids = pl.concat([pl.Series([current], dtype=pl.String), table.text(0).filter(heads).str.head(-1)])
        current = ids[-1]
        if table.origin.types and (integers := plain_integers(ids)) is not None:
            ids = integers
        yield replace(table, block=ids.gather(heads.cum_sum())).filter(~heads)
