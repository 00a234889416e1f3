"""Reads separated text and Netflix blocks."""

import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice

import polars as pl

from scoring.data.numbers import plain_integers
from scoring.tables.cells import Origin, Table, shown
from scoring.tables.comments import Comments, is_comment, names_columns
from scoring.tables.layout import (
    SAMPLE_ROWS,
    SEPARATORS,
    Layout,
    commented_header,
    find_layout,
    find_separator,
    split_line,
)
from scoring.tables.lines import Piece
from scoring.tables.parsing import Parser

_BLOCK_LINE = re.compile(r'"?\w+:"?[\s,;]*')


def read_delimited(pieces: Iterator[Piece], origin: Origin, separator: str | None) -> Iterator[Table]:
    first = next(pieces)
    sample, comments = _sample(first, origin)
    if not sample and all(re.search(r"[,;\t|]\S", text) for _, text in comments[-1:]):
        # Every id may start as a comment does.
        sample, comments = comments, []
    if not sample:
        return
    if stated := re.fullmatch(r'"?sep=([,;\t| ])"?', sample[0][1]):
        separator, sample = stated[1], sample[1:]
    blocks = _has_blocks([text for _, text in sample])
    texts = [text for _, text in sample if not (blocks and _BLOCK_LINE.fullmatch(text))]
    if not texts:
        return
    commented = None if blocks else commented_header(texts, separator)
    if separator is None:
        separator = find_separator(texts[1:] if commented else texts)
    rows = [split_line(text, separator) or [text] for text in texts]
    rows[0] = commented or rows[0]
    if blocks:
        layout, start = Layout(None, find_layout(rows).width, 0), sample[0][0]
    else:
        layout = find_layout(rows, row_names=texts[-1].startswith('"'))
        start = sample[layout.titles][0] + (layout.header is not None)
    marked = Comments(separator, layout.width, texts[layout.data_start :])
    if not blocks and layout.header is None and not layout.titles:
        start = min([start, *(line for line, text in comments if not marked.include(text))])
    titles = sorted([*sample[: layout.titles], *(comment for comment in comments if comment[0] < start)])
    if titles:
        origin.note(f"skipped {len(titles)} title line(s) above the table, from {shown(titles[0][1])}")
    origin.ragged = not blocks and layout.header is None and _are_lists(texts[layout.titles :])
    origin.format = "Netflix blocks" if blocks else SEPARATORS[separator]
    origin.separator = separator
    tables = Parser(separator, layout, origin, marked).tables(chain([_from_line(first, start)], pieces))
    yield from _with_blocks(tables) if blocks else tables


def _sample(piece: Piece, origin: Origin) -> tuple[list[tuple[int, str]], list[tuple[int, str]]]:
    """The first lines that hold something, and the comments among them, each with its number."""
    sample: list[tuple[int, str]] = []
    comments: list[tuple[int, str]] = []
    line, done, size = piece.first_line, 0, 0
    while len(sample) < SAMPLE_ROWS and size < 100_000:
        found = re.compile(rb"[^\s,;]").search(piece.data, done)
        if not found:
            break
        start, end = piece.data.rfind(b"\n", 0, found.start()) + 1, piece.data.index(b"\n", found.start())
        line += piece.data.count(b"\n", done, start)
        text = piece.data[start:end].decode().rstrip("\r")
        done = end
        could_be_header = (
            (not sample or is_comment(sample[-1][1])) and is_comment(text) and names_columns(text)
        )
        if is_comment(text) and not could_be_header:
            if origin.literal is None:
                comments.append((line, text))
                continue
            origin.literal.differs = True
        if text.strip(' \t\xa0,;"') and not text.startswith("```"):
            sample.append((line, text))
        size += end - start
    return sample, comments


def _are_lists(texts: list[str]) -> bool:
    """Whether each line starts with an id of its own, and goes on with ids in no fixed number."""
    if not all(re.fullmatch(r"[\w\s,]+", text) and re.search(r"\d", text) for text in texts):
        return False
    rows = [re.findall(r"\w+", text) for text in texts]
    if any(word.isalpha() for row in rows for word in row):
        return False
    lengths = Counter(map(len, rows))
    varied = len(lengths) > 2 and 2 * max(lengths.values()) <= len(rows)
    return varied and len({row[0] for row in rows}) == len(rows)


def _has_blocks(texts: list[str]) -> bool:
    return bool(texts and _BLOCK_LINE.fullmatch(texts[0]) and re.search(r"\d", texts[0]))


def _from_line(piece: Piece, line: int) -> Piece:
    skipped = line - piece.first_line
    start = sum(map(len, islice(io.BytesIO(piece.data), skipped)))
    return Piece(piece.data[start:], line, piece.line_count - skipped)


def _with_blocks(tables: Iterator[Table]) -> Iterator[Table]:
    current = None
    for table in tables:
        heads = table.text(0).str.ends_with(":").fill_null(False)
        for column in table.columns[1:]:
            heads &= column.is_null()
        ids = pl.concat([pl.Series([current], dtype=pl.String), table.text(0).filter(heads).str.head(-1)])
        current = ids[-1]
        if table.origin.types and (integers := plain_integers(ids)) is not None:
            ids = integers
        yield replace(table, block=ids.gather(heads.cum_sum())).keep(~heads)
