"""Reads separated text and Netflix blocks."""

import io
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice

import polars as pl

from scoring.formats.cells import Origin, Table, shown
from scoring.formats.layout import (
    SAMPLE_ROWS,
    SEPARATORS,
    Layout,
    commented_header,
    find_layout,
    find_separator,
    split_line,
)
from scoring.formats.lines import Piece
from scoring.formats.numbers import plain_integers
from scoring.formats.parsing import Parser

_BLOCK_LINE = re.compile(r'"?\w+:"?[\s,;]*')


def read_delimited(pieces: Iterator[Piece], origin: Origin, separator: str | None) -> Iterator[Table]:
    first = next(pieces)
    sample = _sample(first)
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
    if layout.titles:
        origin.note(f"skipped {layout.titles} title line(s) above the table, from {shown(texts[0])}")
    origin.format = "Netflix blocks" if blocks else SEPARATORS[separator]
    origin.separator = separator
    tables = Parser(separator, layout, origin).tables(chain([_from_line(first, start)], pieces))
    yield from _with_blocks(tables) if blocks else tables


def _sample(piece: Piece) -> list[tuple[int, str]]:
    """The first lines that hold something, with their numbers."""
    sample: list[tuple[int, str]] = []
    line, done, size = piece.first_line, 0, 0
    while len(sample) < SAMPLE_ROWS and size < 100_000:
        found = re.compile(rb"[^\s,;]").search(piece.data, done)
        if not found:
            break
        start, end = piece.data.rfind(b"\n", 0, found.start()) + 1, piece.data.index(b"\n", found.start())
        line += piece.data.count(b"\n", done, start)
        text = piece.data[start:end].decode().rstrip("\r")
        if text.strip(' \t\xa0,;"') and not text.startswith("```"):
            sample.append((line, text))
        done, size = end, size + end - start
    return sample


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
